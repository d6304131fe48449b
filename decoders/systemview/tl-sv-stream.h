/* One stream's packets in time, with the gaps between them. */
#pragma once

#include "tl-sv-cutter.h"
#include "tl-sv-framer.h"

enum {
    TL_SV_N_SUSPECTS = 4,
};

/* Set the first block, and leave the rest as zeroes. */
typedef struct {
    TlDecoding *decoding;
    TlSvFramer *framer;           /* owned, as is the next */
    TlSvCutter *cutter;           /* NULL unless seams are wanted */
    TlSvInterpreter *interpreter; /* borrowed, since cores may share one */
    TlEntityId cpu;               /* if its losses are not those of all */
    unsigned core;
    bool has_copies; /* of another stream's packets, which only count for the time */
    TlSvClock clock;

    TlSvRecord record;       /* the next to be delivered */
    TlSvClock earlier_clock; /* as it was before that, for the cutter */
    bool has_events, is_broken;
    int64_t broken_ns, before_start_ns;
    int64_t suspect_ns[TL_SV_N_SUSPECTS]; /* the times of the latest events, or the end of the latest loss */
    unsigned n_delivered;
} TlSvStream;

void tl_sv_stream_clear(TlSvStream *self);

/* Reads the next record, which borrows the window's bytes. Returns false if the window has none. */
bool tl_sv_stream_read(TlSvStream *self, const TlSvWindow *window);

/* Hands that record to the interpreter. Fails if the stream's clock is not known. */
bool tl_sv_stream_deliver(TlSvStream *self, GError **error);

/* Reports what came after the last packet. */
void tl_sv_stream_finish(TlSvStream *self);
