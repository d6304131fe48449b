/* Unfolds 32-bit timestamps, which wrap and may count down, into ticks that only grow on each core. */
#pragma once

#include "tl-psf-record.h"

typedef struct {
    int64_t ticks;
    int64_t os_tick_start; /* for timers that follow the OS tick: when the latest one began */
    uint8_t os_tick;
    uint32_t n_replayed; /* OS ticks that `os_tick_start` is ahead of `os_tick` */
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

/* The two parts of a timestamp, for timers that follow the OS tick. */
static inline uint8_t tl_psf_get_os_tick(uint32_t timestamp)
{
    return timestamp >> 24;
}

static inline uint32_t tl_psf_get_timer_count(uint32_t timestamp)
{
    return timestamp & 0xFFFFFF;
}

/* Fails, with @error set, if the timer follows the OS tick and the rate of that does not suit @frequency_hz. */
bool tl_psf_clock_check(const TlPsfHeader *header, uint64_t frequency_hz, GError **error);

/* Call it for every header, once that has passed the check. Time goes on from the latest event before it. */
void tl_psf_clock_start(TlPsfClock *self, const TlPsfHeader *header, uint64_t frequency_hz);

/* The first events of further cores can come out negative, by less than half a cycle. */
int64_t tl_psf_clock_unfold(TlPsfClock *self, unsigned core, uint32_t timestamp);

/* The time of the record that has just been unfolded, without the guess that a tick timer has reloaded before it. */
int64_t tl_psf_clock_get_plain_ticks(const TlPsfClock *self, const TlPsfRecord *record);

/* The OS tick in a timestamp stands still while FreeRTOS has its scheduler suspended, and until the first real tick
 * after that. Call this for a tick event that has just been unfolded. If it is one of those that were saved up, the
 * clock goes on by an OS tick, and this returns true. */
bool tl_psf_clock_replay_os_tick(TlPsfClock *self, const TlPsfRecord *record, uint32_t count);
