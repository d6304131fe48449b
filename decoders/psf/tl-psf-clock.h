/* Unfolds 32-bit timestamps, which wrap and may count down, into ticks that only grow on each core. */
#pragma once

#include "tl-psf-header.h"

typedef struct {
    int64_t ticks;
    int64_t os_tick_start; /* for timers that follow the OS tick: when the latest one began */
    uint8_t os_tick;
} TlPsfInstant;

/* A zeroed one has seen no event. */
typedef struct {
    TlPsfTimer timer;
    int64_t cycle;          /* ticks until the timestamp repeats */
    int64_t os_tick_length; /* in ticks */

    bool has_events;
    uint16_t seen_cores; /* since the header */
    int64_t first_ticks; /* of the first record after the header */
    TlPsfInstant cores[TL_PSF_MAX_CORES];
} TlPsfClock;

/* Fails, with @error set, if the timer follows the OS tick and the rate of that does not suit @frequency_hz. */
bool tl_psf_clock_check(const TlPsfHeader *header, uint64_t frequency_hz, GError **error);

/* Call it for every header, once that has passed the check. Time goes on from the latest event before it. */
void tl_psf_clock_start(TlPsfClock *self, const TlPsfHeader *header, uint64_t frequency_hz);

/* The first events of further cores can come out negative, by less than half a cycle. */
int64_t tl_psf_clock_unfold(TlPsfClock *self, unsigned core, uint32_t timestamp);
