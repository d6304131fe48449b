/* Follows a kernel's count of ticks, to tell when each was due and which came late.
 *
 * Tick n is due at phase + n × period. The phase is the least of the last few ticks', since a tick can be delayed but
 * never comes early. A kernel that is held either counts the missed ticks afterwards, in a burst, or loses them. In
 * both cases the timer keeps its grid, and the ticks that were due during the hold are known by the phase from before
 * it. */
#pragma once

#include "tl-snapshot.h"

enum {
    TL_RTOS_N_PHASES = 4,
};

typedef struct {
    int64_t period_ns; /* 0 until it is known */
    bool is_trusted;   /* ticks have kept that period, so a late one is no fault of the clock */
    bool prefers_round_period;
    bool has_count;
    uint32_t count;
    int64_t number, time_ns; /* of the latest tick; the number does not wrap */
    int64_t phases_ns[TL_RTOS_N_PHASES];
    unsigned n_phases; /* ticks in a row that were on time */
    int64_t spacing_ns;

    TlRange hold; /* the latest: from when a tick was due until it came */
    int64_t hold_phase_ns;
    bool has_hold;
} TlRtosTicks;

typedef enum {
    TL_TICK_ON_TIME,
    TL_TICK_SETTLED,  /* on time, and from now on the phase can be relied on */
    TL_TICK_LATE,     /* it ends a new hold */
    TL_TICK_IN_BURST, /* right after the one before, as when a kernel catches up */
    TL_TICK_ADRIFT,   /* nothing explains its time */
} TlTickTiming;

TlTickTiming tl_rtos_ticks_count(TlRtosTicks *self, uint32_t count, int64_t time_ns);

/* The latest tick was late because the CPU slept, which holds nobody up. */
void tl_rtos_ticks_excuse(TlRtosTicks *self);

void tl_rtos_ticks_forget(TlRtosTicks *self);

/* When the tick with that number is due by the present phase, of which there must be one. */
int64_t tl_rtos_ticks_get_due(const TlRtosTicks *self, int64_t number);

/* Whether the latest tick was due during the latest hold, and when. */
bool tl_rtos_ticks_find_held(const TlRtosTicks *self, int64_t *due_ns);
