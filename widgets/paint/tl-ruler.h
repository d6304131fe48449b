/* Where the ruler's ticks fall and what they say. Times are offsets from the trace's start. */
#pragma once

#include "tl-time.h"

typedef struct {
    int64_t step_ns;   /* 1, 2 or 5 times a power of ten */
    int64_t first_ns;  /* the last tick at or before the view's start, but not before 0 */
    int64_t origin_ns; /* the round time at or before the view's start, or 0 while whole times are short */
    int64_t round_ns;  /* from one round time to the next, or 0. Offsets stay below it, so they need no carrying */
    int64_t unit_ns, resolution_ns;
} TlRuler;

/* Ticks lie at least @min_step_ns apart. */
TlRuler tl_ruler_plan(TlRange view, double min_step_ns);

/* "3.015 s" while whole times are short. Else "12.345 s" at a round time, and "+20 µs" after it. */
TlTimeText tl_ruler_format_tick(const TlRuler *self, int64_t tick_ns);
