/* One picture in progress, shared by the files that draw its parts. */
#pragma once

#include "tl-evidence.h"
#include "tl-labels.h"
#include "tl-memo.h"
#include "tl-painter.h"

#include <math.h>

struct TlPainter {
    TlPalette palette;
    TlLabels *labels;
    double unit;
    TlMemo memo;
};

typedef struct {
    TlCanvas canvas;
    const TlPalette *palette;
    TlLabels *labels;
    TlMemo *memo;
    const TlScene *scene;
    const TlSnapshot *snapshot;
    TlGeometry geometry;
    TlRange shown;       /* the part of the trace that is in view */
    TlCoverage coverage; /* of that */
    double px_per_ns;
    bool has_thinned_flows;
} TlPaint;

/* Without a @cr, the picture can be measured but not drawn. */
void tl_paint_begin(TlPaint *self, TlPainter *painter, cairo_t *cr, const TlScene *scene, TlGeometry geometry);

/* A length of the layout in whole device pixels, at least 1. */
static inline int tl_paint_px(const TlPaint *self, double length)
{
    return MAX((int)(length * self->geometry.unit + 0.5), 1);
}

/* Not clamped: cairo's coordinates wrap beyond 2^23, so only tl_paint_get_column() may reach it. */
static inline double tl_paint_get_x(const TlPaint *self, int64_t time_ns)
{
    const TlViewport *viewport = &self->scene->viewport;
    return self->geometry.lanes.left +
           ((double)(time_ns - viewport->start_ns) - viewport->fraction_ns) * self->px_per_ns;
}

/* The nearest pixel edge, at most a little outside the lanes. */
static inline int tl_paint_get_column(const TlPaint *self, int64_t time_ns)
{
    enum {
        OUTSIDE = 16
    };
    double x = tl_paint_get_x(self, time_ns);
    return (int)(CLAMP(x, self->geometry.lanes.left - OUTSIDE, self->geometry.lanes.right + OUTSIDE) + OUTSIDE + 0.5) -
           OUTSIDE;
}

/* The nanosecond in which the left edge of a column lies, within the part that is shown. */
static inline int64_t tl_paint_get_time(const TlPaint *self, int x)
{
    const TlViewport *viewport = &self->scene->viewport;
    double offset_ns = viewport->fraction_ns + (x - self->geometry.lanes.left) / self->px_per_ns;
    if (offset_ns >= (double)(self->shown.end_ns - viewport->start_ns))
        return self->shown.end_ns;
    return MAX(viewport->start_ns + (int64_t)offset_ns, self->shown.start_ns);
}

/* A row across the lanes. */
TlBox tl_paint_get_row_box(const TlPaint *self, const TlRow *row);

/* @box, cut to the columns of @range but at least one pixel wide. */
TlBox tl_paint_get_range_box(const TlPaint *self, TlBox box, TlRange range);

TlColor tl_paint_get_row_color(const TlPaint *self, const TlRow *row);

/* The part of a row that a full bar takes. */
TlBox tl_paint_get_bar_box(const TlPaint *self, TlBox row);

/* Calls @func for the spans in view, leaving out those that would end in a pixel that is already drawn. */
void tl_paint_each_span(TlPaint *self, const TlSpans *spans, void (*func)(TlPaint *, const TlSpan *, const void *),
                        const void *data);

/* tl-paint-shapes.c: a state's shape across the columns of @row, and a text within a bar. */
void tl_paint_shape(const TlPaint *self, const TlCanvas *canvas, TlBox row, TlState state, TlColor color,
                    TlColor behind);
void tl_paint_bar_label(const TlPaint *self, TlBox bar, const char *text, TlLabelStyle style, TlColor behind);
void tl_paint_lock_wait_shape(const TlPaint *self, TlBox row);

void tl_paint_states(TlPaint *self, const TlRow *row);
/* On each run in those rows that has got no other label since. */
void tl_paint_run_lengths(TlPaint *self);
void tl_paint_counter(TlPaint *self, const TlRow *row);
void tl_paint_spans(TlPaint *self, const TlRow *row);

void tl_paint_events(TlPaint *self);
TlItem tl_paint_find_event(const TlPaint *self, const TlRow *row, double x, double y);
void tl_paint_matches(TlPaint *self);
/* Their notes are on the ruler. A picture without one needs flags in their place. */
void tl_paint_bookmarks(TlPaint *self, bool has_flags);
/* tl-paint-findings.c: findings and missed rules on their lanes, or along the top of the overview. */
void tl_paint_findings(TlPaint *self, bool is_overview);
void tl_paint_finding_shape(const TlPaint *self, TlBox row, bool is_missed_rule);

/* tl-paint-trail.c: the steps of the scene's trail, which it must have; and how one looks. */
void tl_paint_trail_steps(const TlPaint *self);
void tl_paint_step_shape(const TlPaint *self, TlBox row);

/* tl-paint-flows.c: all messages and the trail; and an arrow across @box, in the accent colour or that of messages. */
void tl_paint_flows(TlPaint *self);
void tl_paint_arrow_shape(const TlPaint *self, TlBox box, TlArrowKind kind, bool is_of_trail);
TlItem tl_paint_find_flow(TlPaint *self, double x, double y);

void tl_paint_name(TlPaint *self, const TlRow *row);
int tl_paint_measure_names(TlPainter *painter, const TlScene *scene);
void tl_paint_grid(TlPaint *self, TlBox box);
void tl_paint_ruler(TlPaint *self);

/* Returns the legend's height. Without a cairo_t it only measures. */
int tl_paint_legend(TlPaint *self);
