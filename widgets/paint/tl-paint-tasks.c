/* The lanes of tasks and interrupts. */
#include "tl-lane.h"

/* The idle task and the recorder's are drawn pale, so that real work stands out. */
#define IDLE_STRENGTH 0.18
#define OVERHEAD_STRENGTH 0.45
#define BRIEF_REST_STRENGTH 0.35

enum {
    BRIEF_REST_WIDTH = 16, /* a narrower wait is a faint hairline, or the waits would outweigh the work between them */
    LEAST_LABELLED_WIDTH = 64,
    LEAST_LABELLED_WAIT_WIDTH = 88,
    MOST_PIECES = 256, /* that are counted to either side, for the length of a run */
};

typedef struct {
    TlLane lane;
    TlColor colors[TL_N_STATES];
    TlColor rest_color;
    bool is_idle;
} TaskLane;

static void label_wait(TlLane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    g_autofree char *text = tl_wait_dup_label(paint->snapshot, self->row->subject, interval->start_ns);
    if (text == NULL)
        return;
    int padding = tl_paint_px(paint, 5);
    int spare = box.right - box.left - tl_labels_measure(paint->labels, text, TL_LABEL_SMALL) - 2 * padding;
    if (spare < 2 * padding)
        return;
    box.left += spare / 2;
    box.right -= spare / 2;
    tl_canvas_fill(&paint->canvas, tl_paint_get_bar_box(paint, box), self->behind);
    tl_labels_draw(paint->labels, &paint->canvas, text, TL_LABEL_SMALL | TL_LABEL_CENTER, box,
                   paint->palette->dim_text);
}

/* An interrupt that follows another at once is a run of its own. */
static bool is_same_run(const TlInterval *piece, const TlInterval *beside)
{
    return tl_state_is_on_cpu(beside->state) && beside->state != piece->state;
}

/* From getting the CPU to leaving it. Returns false if the trace does not show both, or they are too far. */
static bool find_run(const TlLane *self, const TlInterval *piece, TlRange *run)
{
    TlInterval first = *piece;
    TlInterval last = *piece;
    int n_pieces = 0;
    for (TlInterval before; n_pieces < MOST_PIECES && first.start_ns > TL_TIME_MIN; n_pieces++, first = before)
        if (before = tl_series_at(self->series, first.start_ns - 1), !is_same_run(&first, &before))
            break;
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, self->series, piece->start_ns);
    for (; n_pieces < MOST_PIECES && tl_series_cursor_next(&cursor) && is_same_run(&last, &cursor.interval); n_pieces++)
        last = cursor.interval;
    *run = (TlRange){ first.start_ns, last.end_ns };
    TlRange trace = self->paint->snapshot->range;
    return n_pieces < MOST_PIECES && run->start_ns >= trace.start_ns && run->end_ns <= trace.end_ns;
}

/* The label waits until those of calls and log lines are drawn, which say more. */
static void label_run(TlLane *self, TlBox box, const TlInterval *piece)
{
    TlRange run;
    if (box.right - box.left < tl_paint_px(self->paint, LEAST_LABELLED_WIDTH) || !find_run(self, piece, &run))
        return;
    TlRunLabel label = { box, tl_paint_get_range_box(self->paint, self->bar, run), tl_range_length(run),
                         ((TaskLane *)self)->colors[piece->state] };
    g_array_append_val(self->paint->memo->run_labels, label);
}

void tl_paint_run_lengths(TlPaint *self)
{
    GArray *labels = self->memo->run_labels;
    for (guint i = 0; i < labels->len; i++) {
        const TlRunLabel *label = &g_array_index(labels, TlRunLabel, i);
        if (tl_labels_find_room(self->labels, label->run, false).right == label->run.right)
            tl_paint_bar_label(self, label->piece, tl_duration_format(label->ns).text, TL_LABEL_WHOLE, label->color);
    }
    g_array_set_size(labels, 0);
}

static void draw_bar(TlLane *self, TlBox box, const TlInterval *interval)
{
    const TaskLane *task = (TaskLane *)self;
    TlPaint *paint = self->paint;
    TlState state = interval->state;
    int width = box.right - box.left;
    bool follows_own_kind = self->run_piece.end_ns == interval->start_ns && !is_same_run(&self->run_piece, interval);
    if (!tl_state_is_on_cpu(state) || follows_own_kind)
        tl_lane_end_run(self);
    if (task->is_idle && state == TL_STATE_READY) /* it always is */
        return;
    if (tl_state_is_wait(state) && width < BRIEF_REST_WIDTH * self->hair) {
        tl_canvas_fill(&paint->canvas, tl_box_center(tl_paint_get_bar_box(paint, box), self->hair), task->rest_color);
        return;
    }
    tl_paint_shape(paint, &paint->canvas, box, state, task->colors[state], self->behind);
    if (tl_state_is_busy(state))
        self->last_work_x = box.right;
    if (state == TL_STATE_BLOCKED && width >= tl_paint_px(paint, LEAST_LABELLED_WAIT_WIDTH))
        label_wait(self, box, interval);
    else if (tl_state_is_busy(state) && state != TL_STATE_POLLING && !task->is_idle)
        tl_lane_add_to_run(self, box, interval);
}

/* Bands around the middle, each state outside the one before, so that a column of one state is that state's bar. */
static void draw_column(TlLane *self, const TlLaneColumn *column)
{
    static const struct {
        TlState state;
        double height;
    } bands[] = {
        { TL_STATE_IRQ, 1 },     { TL_STATE_SOFTIRQ, 1 },     { TL_STATE_RUNNING, 1 },   { TL_STATE_SYSCALL, 1 },
        { TL_STATE_POLLING, 1 }, { TL_STATE_INTERRUPTED, 1 }, { TL_STATE_PARKING, 0.5 }, { TL_STATE_READY, 0.5 },
    };
    const TaskLane *task = (TaskLane *)self;
    const int64_t *ns = column->summary.times.ns;
    TlBox bar = tl_lane_get_column_box(self, column);
    int full = bar.bottom - bar.top;
    int height = 0;
    int layer = 0;
    size_t first = 0;
    double due = 0;
    double tick = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < G_N_ELEMENTS(bands); i++) {
        if (ns[bands[i].state] == 0 || (task->is_idle && bands[i].state == TL_STATE_READY))
            continue;
        due += (double)ns[bands[i].state] * column->per_ns * bands[i].height * full;
        TlColor color = task->colors[bands[i].state];
        if (layer == 0) {
            first = i;
            tick = task->is_idle ? 0 : tl_lane_take_tick(self, column);
            color = tl_lane_fade(self, color, due, tick);
        } else if ((int)(due + 0.5) <= height) {
            continue;
        }
        height = CLAMP((int)(due + 0.5), self->hair, full);
        tl_bands_add(&self->bands, layer++, tl_box_center(bar, height), color);
    }
    bool rests = ns[TL_STATE_BLOCKED] + ns[TL_STATE_WAITING] + ns[TL_STATE_SUSPENDED] > 0;
    if (tick > 0)
        tl_bands_add(&self->bands, layer, tl_box_center(bar, (int)(full * bands[first].height)),
                     tl_color_mix(self->behind, task->colors[bands[first].state], tick));
    else if (layer == 0 && rests)
        tl_bands_add(&self->bands, 0, tl_box_center(bar, self->hair), task->rest_color);
    if (rests || ns[TL_STATE_READY] + ns[TL_STATE_PARKING] + ns[TL_STATE_NONE] + ns[TL_STATE_UNKNOWN] > 0)
        tl_lane_end_run(self);
    tl_lane_note_unknown(self, column);
}

void tl_lane_draw_task(TlPaint *paint, const TlRow *row)
{
    static const TlLaneFuncs funcs = { draw_bar, draw_column, label_run };
    const TlEntity *subject = &paint->snapshot->entities[row->subject];
    TaskLane self = { .is_idle = subject->flags & TL_ENTITY_IS_IDLE };
    tl_lane_init(&self.lane, paint, row);
    double strength = self.is_idle ? IDLE_STRENGTH : tl_entity_is_overhead(subject) ? OVERHEAD_STRENGTH : 1;
    for (TlState state = 0; state < TL_N_STATES; state++)
        self.colors[state] = tl_color_mix(self.lane.behind, paint->palette->states[state], strength);
    self.rest_color = tl_color_mix(self.lane.behind, paint->palette->states[TL_STATE_BLOCKED], BRIEF_REST_STRENGTH);
    tl_lane_draw(&self.lane, row->lane, &funcs);
}
