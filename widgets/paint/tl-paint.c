#include "tl-paint.h"

enum {
    BAR_INSET = 3,
};

void tl_paint_begin(TlPaint *self, TlPainter *painter, cairo_t *cr, const TlScene *scene, TlGeometry geometry)
{
    tl_memo_update(&painter->memo, &painter->palette, scene->snapshot);
    *self = (TlPaint){
        .palette = &painter->palette,
        .labels = painter->labels,
        .memo = &painter->memo,
        .scene = scene,
        .snapshot = scene->snapshot,
        .geometry = geometry,
        .shown = tl_range_clip(tl_viewport_get_range(&scene->viewport), scene->snapshot->range),
        .coverage = tl_coverage_measure(scene->snapshot, tl_viewport_get_range(&scene->viewport)),
        .px_per_ns = MAX(geometry.lanes.right - geometry.lanes.left, 1) / scene->viewport.span_ns,
    };
    if (cr != NULL)
        tl_canvas_begin(&self->canvas, cr, scene->width, scene->height);
}

TlBox tl_paint_get_row_box(const TlPaint *self, const TlRow *row)
{
    enum {
        FAR = 1 << 20
    };
    TlBox box = self->geometry.lanes;
    double unit = self->geometry.unit;
    double origin = box.top - round(self->scene->scroll_y * unit);
    box.top = (int)CLAMP(origin + round(row->top * unit), -FAR, FAR);
    box.bottom = (int)CLAMP(origin + round((row->top + row->height) * unit), -FAR, FAR);
    return box;
}

TlBox tl_paint_get_range_box(const TlPaint *self, TlBox box, TlRange range)
{
    box.left = tl_paint_get_column(self, range.start_ns);
    box.right = MAX(tl_paint_get_column(self, range.end_ns), box.left + 1);
    return box;
}

TlBox tl_paint_get_bar_box(const TlPaint *self, TlBox row)
{
    int inset = tl_paint_px(self, BAR_INSET);
    return (TlBox){ row.left, row.top + inset, row.right, row.bottom - inset };
}

TlColor tl_paint_get_row_color(const TlPaint *self, const TlRow *row)
{
    return row->kind == TL_ROW_HEADING ? self->palette->heading
           : row->is_shaded            ? self->palette->shaded
                                       : self->palette->background;
}

void tl_paint_each_span(TlPaint *self, const TlSpans *spans, void (*func)(TlPaint *, const TlSpan *, const void *),
                        const void *data)
{
    enum {
        MOST_PER_COLUMN = 4
    };
    TlRange rest = self->shown;
    int column = INT_MIN;
    int n_in_column = 0;
    for (size_t i = 0; (i = tl_spans_find(spans, i, rest)) < tl_spans_get_length(spans); i++) {
        const TlSpan *span = tl_spans_get(spans, i);
        func(self, span, data);
        int end = MAX(column, tl_paint_get_column(self, span->end_ns));
        n_in_column = end == column ? n_in_column + 1 : 1;
        column = end;
        if (span->end_ns >= self->shown.end_ns && n_in_column >= 16 * MOST_PER_COLUMN)
            break;
        if (span->end_ns < self->shown.end_ns && n_in_column >= MOST_PER_COLUMN)
            rest.start_ns = MAX(tl_paint_get_time(self, column + 1), MAX(rest.start_ns, span->end_ns + 1));
    }
}
