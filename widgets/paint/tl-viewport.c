#include "tl-viewport.h"

#include <math.h>

#define WHOLE_MARGIN 0.008

static int64_t add_whole_ns(int64_t time_ns, double ns)
{
    __int128 sum = (__int128)time_ns + (__int128)CLAMP(ns, -1e30, 1e30);
    return (int64_t)CLAMP(sum, TL_TIME_MIN + 1, TL_TIME_MAX - 1);
}

static TlViewport shift(TlViewport self, double ns)
{
    double whole = floor(self.fraction_ns + ns);
    return (TlViewport){ add_whole_ns(self.start_ns, whole), self.fraction_ns + ns - whole, self.span_ns };
}

TlViewport tl_viewport_around(TlRange range, double margin)
{
    double length = (double)tl_range_length(range);
    double span = MAX(length * (1 + 2 * margin), TL_VIEWPORT_MIN_SPAN_NS);
    return shift((TlViewport){ range.start_ns, 0, span }, (length - span) / 2);
}

TlViewport tl_viewport_whole(TlRange trace)
{
    return tl_viewport_around(trace, WHOLE_MARGIN);
}

int64_t tl_viewport_get_time(const TlViewport *self, double place)
{
    return add_whole_ns(self->start_ns, floor(self->fraction_ns + place * self->span_ns));
}

TlRange tl_viewport_get_range(const TlViewport *self)
{
    return (TlRange){ self->start_ns, add_whole_ns(self->start_ns, ceil(self->fraction_ns + self->span_ns)) };
}

bool tl_viewport_shows_whole(const TlViewport *self, TlRange trace)
{
    return self->span_ns >= tl_viewport_whole(trace).span_ns;
}

TlViewport tl_viewport_limit(TlViewport self, TlRange trace)
{
    if (tl_viewport_shows_whole(&self, trace))
        return tl_viewport_whole(trace);
    /* The margin shrinks with the view, so that no view is empty. */
    double margin = WHOLE_MARGIN / (1 + 2 * WHOLE_MARGIN);
    if (tl_viewport_get_place(&self, trace.start_ns) > margin)
        return shift((TlViewport){ trace.start_ns, 0, self.span_ns }, -margin * self.span_ns);
    if (tl_viewport_get_place(&self, trace.end_ns) < 1 - margin)
        return shift((TlViewport){ trace.end_ns, 0, self.span_ns }, -(1 - margin) * self.span_ns);
    return self;
}

TlViewport tl_viewport_zoom(TlViewport self, TlRange trace, double factor, double place)
{
    double span = MAX(self.span_ns / factor, TL_VIEWPORT_MIN_SPAN_NS);
    self = shift(self, place * (self.span_ns - span));
    self.span_ns = span;
    return tl_viewport_limit(self, trace);
}

TlViewport tl_viewport_pan(TlViewport self, TlRange trace, double widths)
{
    return tl_viewport_limit(shift(self, widths * self.span_ns), trace);
}
