/* The lanes of CPUs: a named bar for each run, and where runs are too small for that, the load stacked by task. */
#include "tl-lane.h"

#include "tl-load-stack.h"

#include <glib/gi18n.h>

enum {
    SAMPLED_WIDTH = 8,  /* crowded columns share their samples, over so many pixels */
    SAMPLE_BUDGET = 12, /* for that width, among all CPUs */
    FAR_APART = 4096,   /* intervals in a column, beyond which each sample waits for memory, so that fewer are taken */
};

typedef struct {
    TlLane lane;
    TlSeriesCursor cursor; /* follows the columns, to read who is in them */
    TlLoadStack sample;
    int sampled_right;
} CpuLane;

static const TlEntity *get_holder(const TlLane *self, const TlInterval *interval)
{
    return tl_snapshot_get_entity(self->paint->snapshot, interval->value);
}

static TlColor get_color(const TlLane *self, const TlInterval *interval)
{
    const TlPalette *palette = self->paint->palette;
    return tl_state_is_busy(interval->state) && interval->value != TL_NO_ENTITY
               ? tl_palette_get_tint(palette, get_holder(self, interval))
               : palette->states[interval->state];
}

static void label_run(TlLane *self, TlBox box, const TlInterval *piece)
{
    TlPaint *paint = self->paint;
    if (piece->state != TL_STATE_IDLE)
        tl_paint_bar_label(paint, box, get_holder(self, piece)->name, 0, get_color(self, piece));
    else if (box.right - box.left >= tl_paint_px(paint, 90))
        tl_labels_draw(paint->labels, &paint->canvas, _("idle"), TL_LABEL_SMALL | TL_LABEL_CENTER, box,
                       paint->palette->dim_text);
}

static void draw_bar(TlLane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    TlState state = interval->state;
    tl_paint_shape(paint, &paint->canvas, box, state, get_color(self, interval), self->behind);
    if (tl_state_is_busy(state))
        self->last_work_x = box.right;
    if (state == TL_STATE_IRQ || state == TL_STATE_SOFTIRQ) {
        label_run(self, box, interval);
        return;
    }
    if (interval->value != self->run_piece.value || tl_state_is_busy(state) != tl_state_is_busy(self->run_piece.state))
        tl_lane_end_run(self);
    if (tl_state_is_busy(state) || state == TL_STATE_IDLE)
        tl_lane_add_to_run(self, box, interval);
}

static void take_sample(CpuLane *self, const TlLaneColumn *column)
{
    const TlPaint *paint = self->lane.paint;
    TlRange range = column->range;
    int n_samples = 1;
    if (column->summary.n_intervals > TL_LOAD_STACK_SAMPLE) {
        if (column->x < self->sampled_right)
            return;
        int width = SAMPLED_WIDTH * (column->summary.n_intervals > FAR_APART ? 3 : 1);
        self->sampled_right = column->x + width * self->lane.hair;
        range.end_ns = MAX(tl_paint_get_time(paint, self->sampled_right), range.end_ns);
        n_samples = CLAMP(SAMPLE_BUDGET / (int)MAX(paint->snapshot->cpus->len, 1), 2, SAMPLED_WIDTH);
    } else {
        self->sampled_right = 0;
    }
    if (self->cursor.interval.start_ns > range.start_ns)
        tl_series_cursor_init(&self->cursor, self->lane.series, range.start_ns);
    self->sample = tl_load_stack_sample(paint->snapshot, paint->palette, &self->cursor, range, n_samples);
}

static TlColor get_main_color(const TlLane *self, const TlLoadStack *stack)
{
    return self->paint->palette->tints[tl_load_stack_find_greatest(stack)];
}

static void draw_column(TlLane *self, const TlLaneColumn *column)
{
    CpuLane *cpu = (CpuLane *)self;
    const TlPalette *palette = self->paint->palette;
    const TlSeriesSummary *summary = &column->summary;
    TlLoadStack stack = { 0 };
    take_sample(cpu, column);
    tl_load_stack_add_cpu(&stack, self->paint->snapshot, palette, summary, &cpu->sample);
    tl_lane_note_unknown(self, column);

    bool was_idle = self->run_piece.state == TL_STATE_IDLE;
    uint64_t tasks = stack.used & TL_LOAD_STACK_TASKS;
    if (was_idle ? tasks != 0
                 : summary->times.ns[TL_STATE_IDLE] > 0 || (tasks & (tasks - 1)) != 0 ||
                       (tasks != 0 && summary->longest_label != self->run_piece.value))
        tl_lane_end_run(self);
    if (stack.used == 0)
        return;

    TlBox bar = tl_lane_get_column_box(self, column);
    double tick = tl_lane_take_tick(self, column);
    if (tick > 0)
        tl_canvas_fill(&self->columns, bar, tl_color_mix(self->behind, get_main_color(self, &stack), tick));
    double due = tl_load_stack_draw(&stack, &self->columns, palette, bar, (double)tl_range_length(column->range));
    bar.top = bar.bottom - self->hair;
    if (due < self->hair)
        tl_canvas_fill(&self->columns, bar, tl_lane_fade(self, get_main_color(self, &stack), due, tick));
}

static void draw_raised_bar(TlLane *self, TlBox box, const TlInterval *interval)
{
    box.bottom = box.top + tl_paint_px(self->paint, 2);
    if (interval->state != TL_STATE_NONE)
        tl_canvas_fill(&self->paint->canvas, box, self->paint->palette->states[TL_STATE_SOFTIRQ]);
}

static void draw_raised_column(TlLane *self, const TlLaneColumn *column)
{
    TlBox box = { column->x, self->box.top, column->x + self->width, self->box.top + tl_paint_px(self->paint, 2) };
    double share = (double)column->summary.times.ns[TL_STATE_SOFTIRQ] * column->per_ns;
    if (share > 0)
        tl_bands_add(&self->bands, 0, box,
                     tl_lane_fade(self, self->paint->palette->states[TL_STATE_SOFTIRQ], share * self->hair, 0));
}

void tl_lane_draw_cpu(TlPaint *paint, const TlRow *row)
{
    static const TlLaneFuncs funcs = { draw_bar, draw_column, label_run };
    static const TlLaneFuncs raised_funcs = { draw_raised_bar, draw_raised_column };
    CpuLane self = { 0 };
    tl_lane_init(&self.lane, paint, row);
    tl_series_cursor_init(&self.cursor, &paint->snapshot->entities[row->lane].series, paint->shown.start_ns);
    tl_lane_draw(&self.lane, row->lane, &funcs);
    tl_lane_draw(&self.lane, tl_snapshot_next_lane(paint->snapshot, row->lane, TL_ENTITY_RAISED_LANE, TL_NO_ENTITY),
                 &raised_funcs);
}
