/* Where the ruler's ticks fall and what they say. Times are offsets from the trace's start. */
#pragma once

#include "tl-time.h"

typedef struct {
    int64_t step_ns;   /* 1, 2 or 5 times a power of ten */
    int64_t first_ns;  /* the last tick at or before the view's start, but not before 0 */
    int64_t origin_ns; /* written once; the labels count from it */
    int64_t unit_ns, resolution_ns;
} TlRuler;

/* Ticks lie at least @min_step_ns apart. */
TlRuler tl_ruler_plan(TlRange view, double min_step_ns);

/* "20 ms" if the origin is 0, else "+20 µs". */
TlTimeText tl_ruler_format_tick(const TlRuler *self, int64_t tick_ns);
