/* The stretch of time in view. A place is a fraction of its width: 0 at the left edge, 1 at the right.
 *
 * Only differences from `start_ns` ever become a double, so a view of ten nanoseconds is exact at any time. */
#pragma once

#include "tl-time.h"

typedef struct {
    int64_t start_ns;
    double fraction_ns; /* of the left edge, from 0 up to 1: lets a view of a few nanoseconds move smoothly */
    double span_ns;
} TlViewport;

#define TL_VIEWPORT_MIN_SPAN_NS 10.0

/* Shows @range with @margin of its length free on each side. */
TlViewport tl_viewport_around(TlRange range, double margin);

/* The widest view of a trace. */
TlViewport tl_viewport_whole(TlRange trace);

static inline double tl_viewport_get_place(const TlViewport *self, int64_t time_ns)
{
    return ((double)(time_ns - self->start_ns) - self->fraction_ns) / self->span_ns;
}

/* The nanosecond in which @place lies. */
int64_t tl_viewport_get_time(const TlViewport *self, double place);

/* Every nanosecond that is at least partly in view. */
TlRange tl_viewport_get_range(const TlViewport *self);

/* These keep the view within the whole of @trace. A @factor above 1 zooms in, and @place stays where it is. */
TlViewport tl_viewport_zoom(TlViewport self, TlRange trace, double factor, double place);
TlViewport tl_viewport_pan(TlViewport self, TlRange trace, double widths);
TlViewport tl_viewport_limit(TlViewport self, TlRange trace);

bool tl_viewport_shows_whole(const TlViewport *self, TlRange trace);
