/* The strip that always shows the whole trace. */
#include "tl-paint.h"

#include "tl-stats.h"

enum {
    MOST_LANES = 16, /* with more, an even sample of them stands for all, so that the strip stays quick */
};

static void add_load(const TlPaint *self, const TlSeries *series, double *loads, int step)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, series, self->shown.start_ns);
    for (int x = 0; x < self->scene->width; x += step) {
        TlRange range = { tl_paint_get_time(self, x), tl_paint_get_time(self, x + step) };
        if (range.start_ns == self->shown.end_ns || tl_paint_get_column(self, self->shown.start_ns) >= x + step)
            continue;
        range.end_ns = MAX(range.end_ns, range.start_ns + 1);
        TlSeriesSummary summary;
        tl_series_cursor_advance(&cursor, range.start_ns);
        tl_series_cursor_summarize(&cursor, range, &summary);
        loads[x] += (double)tl_state_times_get_busy(&summary.times) / (double)tl_range_length(range);
    }
}

static void draw_load(TlPaint *self, TlBox box)
{
    /* Without CPU lanes, the load is the share of the tasks that are at work. */
    g_autoptr(GArray) ids =
        tl_snapshot_list(self->snapshot, self->snapshot->n_cpus > 0 ? TL_ENTITY_CPU : TL_ENTITY_TASK);
    g_autofree double *loads = g_new0(double, self->scene->width + 1);
    size_t n_lanes = MIN(ids->len, MOST_LANES);
    int step = tl_paint_px(self, 2);
    for (size_t i = 0; i < n_lanes; i++)
        add_load(self, &self->snapshot->entities[g_array_index(ids, TlEntityId, i * ids->len / n_lanes)].series, loads,
                 step);

    TlColor color = tl_color_mix(self->palette->background, self->palette->states[TL_STATE_RUNNING], 0.55);
    for (int x = 0; x < self->scene->width; x += step) {
        int height = loads[x] > 0 ? (int)ceil(MIN(loads[x] / (double)n_lanes, 1) * (box.bottom - box.top)) : 0;
        tl_canvas_fill(&self->canvas, (TlBox){ x, box.bottom - height, x + step, box.bottom }, color);
    }
}

static void draw_loss(TlPaint *self, const TlSpan *loss, const void *data G_GNUC_UNUSED)
{
    TlBox box = tl_paint_get_range_box(self, self->geometry.lanes, (TlRange){ loss->start_ns, loss->end_ns });
    box.bottom = box.top + tl_paint_px(self, 4);
    box.right = MAX(box.right, box.left + tl_paint_px(self, 2));
    tl_canvas_fill(&self->canvas, box, self->palette->warning);
}

static void draw_window(TlPaint *self, TlRange view)
{
    TlBox all = self->geometry.lanes;
    TlBox box = tl_paint_get_range_box(self, all, view);
    int spare = MAX(tl_paint_px(self, 5) - (box.right - box.left), 0);
    box = tl_box_intersect((TlBox){ box.left - spare / 2, box.top, box.right + (spare + 1) / 2, box.bottom }, all);
    tl_canvas_wash(&self->canvas, (TlBox){ all.left, all.top, box.left, all.bottom }, self->palette->background, 0.5);
    tl_canvas_wash(&self->canvas, (TlBox){ box.right, all.top, all.right, all.bottom }, self->palette->background, 0.5);
    tl_canvas_wash(&self->canvas, box, self->palette->accent, 0.12);
    tl_canvas_outline(&self->canvas, box, tl_paint_px(self, 1.5), self->palette->accent);
}

void tl_painter_draw_overview(TlPainter *self, cairo_t *cr, const TlScene *scene)
{
    TlScene whole = *scene;
    whole.viewport = tl_viewport_whole(scene->snapshot->range);
    whole.layout = &(TlLayout){ 0 }; /* so that nothing is drawn for a lane */
    TlBox all = { 0, 0, scene->width, scene->height };
    TlPaint paint;
    tl_paint_begin(&paint, self, cr, &whole, (TlGeometry){ .unit = self->unit, .lanes = all });
    tl_canvas_fill(&paint.canvas, all, paint.palette->background);
    draw_load(&paint, (TlBox){ 0, tl_paint_px(&paint, 5), all.right, all.bottom });
    tl_paint_each_span(&paint, &scene->snapshot->losses, draw_loss, NULL);
    tl_paint_bookmarks(&paint, false);
    tl_paint_matches(&paint);
    if (!tl_viewport_shows_whole(&scene->viewport, scene->snapshot->range))
        draw_window(&paint, tl_viewport_get_range(&scene->viewport));
    tl_paint_findings(&paint, true);
    tl_canvas_end(&paint.canvas);
}
