/* Tells a board that has fallen silent from one that is only sparse or bursty. It sees only clocks, so it is tested
 * without a board.
 *
 * A pause is a silence once it lasts a second, and twice as long as any before it. If the board then goes on, its own
 * clock decides. Where that covers the pause, the trace shows what happened. Where it does not, as when the board was
 * halted or its timer wrapped, time has passed unseen. */
#pragma once

#include "tl-time.h"

/* A zeroed one is ready. */
typedef struct {
    int64_t last_byte_us;
    int64_t since_us, quiet_us; /* of the pause that is going on */
    int64_t longest_us;
    bool is_silent;

    /* From the start of a silence until it is settled. One that follows meanwhile is settled with it */
    bool is_unsettled;
    int64_t from_ns;   /* where the trace had got to */
    int64_t silent_us; /* without the pause that is going on */
    int64_t talk_us;   /* for how long the board has been sending since */
} TlPulse;

typedef struct {
    int64_t now_us, last_byte_us;
    int64_t end_ns;   /* of the trace, with all those bytes decoded */
    int64_t awake_us; /* a pause before this is the computer's, which was going to sleep or waking; or 0 */
} TlPulseInput;

typedef enum {
    TL_PULSE_NO_NEWS,
    TL_PULSE_FELL_SILENT,
    TL_PULSE_WAS_RECORDED, /* the trace covers the unsettled silences, */
    TL_PULSE_WAS_UNSEEN,   /* or it does not */
} TlPulseNews;

/* Call it a few times a second, once bytes have come. */
TlPulseNews tl_pulse_step(TlPulse *self, const TlPulseInput *input);

/* How long a pause may now last. */
int64_t tl_pulse_get_patience_us(const TlPulse *self);
