/* Sums up the deltas of one stream, counts what the target dropped, and notices when it has booted again. */
#pragma once

#include "tl-sv-record.h"

/* What a seam must carry. */
typedef struct {
    int64_t origin_ns, ticks; /* the sum begins anew at each change of frequency */
    int64_t now_ns;
    uint32_t n_dropped; /* by the latest `overflow` */

    /* The system time that followed the latest `start`, and when that was. The code is 0 if there was none. */
    uint32_t uptime_code;
    uint64_t uptime;
    int64_t uptime_ns;
} TlSvClockState;

/* All zeroes but for `chosen_hz` is one that has seen nothing. */
typedef struct {
    uint64_t chosen_hz; /* the user's, or 0 */
    uint64_t frequency_hz;
    int64_t tick_ns, most_whole_ticks; /* 0 unless a tick is whole nanoseconds, which spares each packet a division */
    TlSvClockState state;
    bool awaits_uptime, has_broken_at_start;
} TlSvClock;

/* Sets the record's time, and its break if it shows one. */
void tl_sv_clock_advance(TlSvClock *self, TlSvRecord *record);

/* Goes on from a seam, at the frequency that it has. Time never goes back, even for a seam of another capture. */
void tl_sv_clock_resume(TlSvClock *self, const TlSvClockState *state);
