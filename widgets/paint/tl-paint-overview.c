/* The strip that always shows the whole trace. */
#include "tl-paint.h"

#include "tl-stats.h"

/* Every CPU counts. So that the strip stays quick, it has fewer and wider stacks for many of them. */
enum {
    STACK_WIDTH = 2,
    MOST_LOOK_UPS = 12000,
    MOST_SAMPLES = 16,     /* for one CPU in one stack */
    MANY_EVENTS = 4000000, /* from which each sample waits for memory, and a loading trace gets just one */
};

static TlRange get_stack_range(const TlPaint *self, const TlOverviewLoad *load, int index)
{
    TlRange range = { tl_paint_get_time(self, index * load->step), tl_paint_get_time(self, (index + 1) * load->step) };
    if (range.start_ns < self->shown.end_ns && tl_paint_get_column(self, range.start_ns) < (index + 1) * load->step)
        range.end_ns = MAX(range.end_ns, range.start_ns + 1);
    return range;
}

static void add_lane(const TlPaint *self, TlOverviewLoad *load, const TlEntity *lane, int n_samples)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &lane->series, self->shown.start_ns);
    for (int i = 0; i < load->n_stacks; i++) {
        TlRange range = get_stack_range(self, load, i);
        if (tl_range_length(range) == 0)
            continue;
        TlSeriesSummary summary;
        tl_series_cursor_advance(&cursor, range.start_ns);
        TlSeriesCursor sampler = cursor;
        tl_series_cursor_summarize(&cursor, range, &summary);
        int64_t busy_ns = tl_state_times_get_busy(&summary.times);
        if (lane->kind != TL_ENTITY_CPU) {
            tl_load_stack_add(&load->stacks[i], tl_palette_get_tint_index(self->palette, lane), (double)busy_ns);
        } else if (busy_ns > 0) {
            TlLoadStack sample = tl_load_stack_sample(self->snapshot, self->palette, &sampler, range,
                                                      summary.n_intervals > TL_LOAD_STACK_SAMPLE ? n_samples : 1);
            tl_load_stack_add_cpu(&load->stacks[i], self->snapshot, self->palette, &summary, &sample);
        }
    }
}

static void measure_load(const TlPaint *self, TlOverviewLoad *load)
{
    /* Without CPU lanes, the load is the share of the tasks that are at work. */
    g_autoptr(GArray) ids =
        tl_snapshot_list(self->snapshot, self->snapshot->n_cpus > 0 ? TL_ENTITY_CPU : TL_ENTITY_TASK);
    g_free(load->stacks);
    load->width = self->scene->width;
    load->n_lanes = (int)MAX(ids->len, 1);
    load->step = MAX(tl_paint_px(self, STACK_WIDTH), load->width / MAX(MOST_LOOK_UPS / load->n_lanes, 1));
    load->n_stacks = load->width / load->step + 1;
    load->stacks = g_new0(TlLoadStack, load->n_stacks);
    bool is_hurried = !self->snapshot->is_finished && self->snapshot->events.length > MANY_EVENTS;
    int n_samples = is_hurried ? 1 : CLAMP(MOST_LOOK_UPS / load->n_lanes / load->n_stacks, 1, MOST_SAMPLES);
    for (guint i = 0; i < ids->len; i++)
        add_lane(self, load, &self->snapshot->entities[g_array_index(ids, TlEntityId, i)], n_samples);
}

static void draw_load(TlPaint *self, TlBox box)
{
    TlOverviewLoad *load = &self->memo->overview;
    if (load->stacks == NULL || load->width != self->scene->width)
        measure_load(self, load);
    TlBox trace = tl_paint_get_range_box(self, box, self->shown);
    for (int i = 0; i < load->n_stacks; i++) {
        const TlLoadStack *stack = &load->stacks[i];
        if (stack->used == 0)
            continue;
        TlBox column = tl_box_intersect((TlBox){ i * load->step, box.top, (i + 1) * load->step, box.bottom }, trace);
        double whole_ns = (double)tl_range_length(get_stack_range(self, load, i)) * load->n_lanes;
        if (tl_load_stack_draw(stack, &self->canvas, self->palette, column, whole_ns) < 1)
            tl_canvas_fill(&self->canvas, (TlBox){ column.left, column.bottom - 1, column.right, column.bottom },
                           self->palette->tints[tl_load_stack_find_greatest(stack)]);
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
    tl_paint_bookmarks(&paint, true);
    tl_paint_matches(&paint);
    if (!tl_viewport_shows_whole(&scene->viewport, scene->snapshot->range))
        draw_window(&paint, tl_viewport_get_range(&scene->viewport));
    tl_paint_findings(&paint, true);
    tl_canvas_end(&paint.canvas);
}
