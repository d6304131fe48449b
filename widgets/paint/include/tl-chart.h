/* One metric's samples: a plot over time, and beside it a histogram on the same upright axis. */
#pragma once

#include "tl-distribution.h"
#include "tl-painter.h"

typedef struct {
    const TlDistribution *distribution;
    const char *title;
    int width, height;
    TlRange view; /* the part of the trace that the timeline shows */
    TlItem selection;
    const char *subtitle;      /* may be NULL */
    int64_t least_ns, most_ns; /* what rules allow; 0 for no limit */
} TlChart;

void tl_painter_draw_chart(TlPainter *self, cairo_t *cr, const TlChart *chart);

/* The point near that pixel, or the greatest sample of the histogram's bar there, which is then @bin. May be NULL. */
const TlSample *tl_painter_find_sample(TlPainter *self, const TlChart *chart, double x, double y, const TlBucket **bin);
