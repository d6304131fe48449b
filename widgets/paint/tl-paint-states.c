/* Lanes of states and of names: CPUs, interrupts, tasks, regions and state machines.
 *
 * An interval of a pixel or more is a bar with snapped edges. Shorter ones share a column, which shows the true share
 * of each state as its height, over a pale full-height tick so that even one nanosecond of work can be seen.
 * In a crowded stretch, a column is two pixels wide. */
#include "tl-paint.h"

#include "tl-bands.h"
#include "tl-waits.h"

#include <glib/gi18n.h>
#include <string.h>

#define IDLE_STRENGTH 0.35 /* an idle task is drawn pale, so that real work stands out */
#define PAUSED_STRENGTH 0.35

enum {
    N_PAIRS = TL_BANDS_WIDTH / 2,
    CROWD = 3,        /* intervals in a pixel */
    LEEWAY_PARTS = 4, /* of a pixel, by which the edge of a column may be off */
};

typedef struct Lane Lane;
struct Lane {
    TlPaint *paint;
    const TlRow *row;
    TlBox box, bar;
    TlColor behind;
    TlCanvas columns;
    bool has_columns;
    TlColor colors[TL_N_STATES]; /* of a task's states */
    int least;                   /* the height of the smallest share */

    /* For the columns in progress */
    TlBands bands;
    uint64_t unknown_columns;
    int64_t last_times_ns[N_PAIRS];
    size_t hints[N_PAIRS];
    int width;
    int crowd_right; /* where the last column ended, if it was crowded */

    void (*draw_bar)(Lane *self, TlBox box, const TlInterval *interval);
    void (*draw_column)(Lane *self, int x, const TlSeriesSummary *summary, double per_ns);
};

static const TlEntity *get_entity(const Lane *self, int64_t id)
{
    return tl_snapshot_get_entity(self->paint->snapshot, id);
}

static TlColor get_tint(const Lane *self, int64_t id)
{
    return tl_palette_get_tint(self->paint->palette, get_entity(self, id));
}

static inline TlBox column_of(const Lane *self, TlBox box, int x)
{
    return (TlBox){ x, box.top, x + self->width, box.bottom };
}

/* A lone tick is strong, to catch the eye. In a crowded stretch ticks merge into a band, so they are paler there. */
static inline TlColor get_tick_color(const Lane *self, const TlSeriesSummary *summary, TlColor color)
{
    return tl_color_mix(self->behind, color,
                        summary->n_intervals <= 5U * self->width    ? 0.5
                        : summary->n_intervals <= 12U * self->width ? 0.33
                                                                    : 0.2);
}

static bool is_idle_task(const Lane *self)
{
    return get_entity(self, self->row->subject)->flags & TL_ENTITY_IS_IDLE;
}

/* Tasks and interrupts */

static void label_wait(Lane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    TlEntityId object;
    if (!(paint->snapshot->facts & TL_FACT_WAIT_OBJECTS) ||
        !tl_wait_find_cause(paint->snapshot, self->row->subject, interval->start_ns, &object) ||
        object == TL_NO_ENTITY || object == self->row->subject)
        return;
    g_autofree char *text = g_strdup_printf(_("waits for %s"), get_entity(self, object)->name);
    int padding = tl_paint_px(paint, 5);
    int spare = box.right - box.left - tl_labels_measure(paint->labels, text, TL_LABEL_SMALL) - 2 * padding;
    if (spare < 2 * padding)
        return;
    box.left += spare / 2;
    box.right -= spare / 2;
    tl_canvas_fill(&paint->canvas, tl_paint_get_bar_box(paint, box), self->behind);
    tl_labels_draw(paint->labels, &paint->canvas, text, TL_LABEL_SMALL | TL_LABEL_CENTER, box, paint->palette->text);
}

static void draw_task_bar(Lane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    TlState state = interval->state;
    TlColor color = self->colors[state];
    tl_paint_shape(paint, &paint->canvas, box, state, color, self->behind);
    if (box.right - box.left < tl_paint_px(paint, 64) || is_idle_task(self))
        return;

    TlRange trace = paint->snapshot->range;
    bool is_whole = interval->start_ns >= trace.start_ns && interval->end_ns <= trace.end_ns;
    if (state == TL_STATE_BLOCKED)
        label_wait(self, box, interval);
    else if (is_whole && tl_state_is_busy(state) && state != TL_STATE_POLLING)
        tl_paint_bar_label(paint, box, tl_duration_format(interval->end_ns - interval->start_ns).text, TL_LABEL_WHOLE,
                           color);
}

static inline void note_unknown_column(Lane *self, int x, const TlSeriesSummary *summary)
{
    if (summary->times.ns[TL_STATE_UNKNOWN] > 0)
        self->unknown_columns |= (uint64_t)(2 * self->width - 1) << (x - self->bands.left);
}

/* Bands around the middle, each state outside the one before, so that a column of one state is that state's bar. */
static void draw_task_column(Lane *self, int x, const TlSeriesSummary *summary, double per_ns)
{
    static const struct {
        TlState state;
        double height;
    } bands[] = {
        { TL_STATE_IRQ, 1 },     { TL_STATE_SOFTIRQ, 1 },     { TL_STATE_RUNNING, 1 },   { TL_STATE_SYSCALL, 1 },
        { TL_STATE_POLLING, 1 }, { TL_STATE_INTERRUPTED, 1 }, { TL_STATE_PARKING, 0.5 }, { TL_STATE_READY, 0.5 },
    };
    const int64_t *ns = summary->times.ns;
    TlBox bar = column_of(self, self->bar, x);
    int full = bar.bottom - bar.top;
    int height = 0;
    int layer = 0;
    size_t first = 0;
    double share = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < G_N_ELEMENTS(bands); i++) {
        if (ns[bands[i].state] == 0)
            continue;
        first = layer == 0 ? i : first;
        share += (double)ns[bands[i].state] * per_ns * bands[i].height;
        height = MIN(MAX((int)(share * full + 0.5), height + self->least), full);
        tl_bands_add(&self->bands, layer++, tl_box_center(bar, height), self->colors[bands[i].state]);
    }
    if (layer > 0)
        tl_bands_add(&self->bands, layer, tl_box_center(bar, (int)(full * bands[first].height)),
                     get_tick_color(self, summary, self->colors[bands[first].state]));
    else if (ns[TL_STATE_BLOCKED] + ns[TL_STATE_WAITING] + ns[TL_STATE_SUSPENDED] > 0)
        tl_bands_add(&self->bands, 0, tl_box_center(bar, tl_paint_px(self->paint, 3)),
                     tl_color_mix(self->behind, self->paint->palette->states[TL_STATE_BLOCKED], 0.6));
    note_unknown_column(self, x, summary);
}

/* CPUs */

static void draw_cpu_bar(Lane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    TlState state = interval->state;
    bool is_task = state == TL_STATE_RUNNING || state == TL_STATE_SYSCALL;
    TlColor color = is_task && interval->value != 0 ? get_tint(self, interval->value) : paint->palette->states[state];
    tl_paint_shape(paint, &paint->canvas, box, state, color, self->behind);
    if (tl_state_is_busy(state))
        tl_paint_bar_label(paint, box, get_entity(self, interval->value)->name, 0, color);
    else if (state == TL_STATE_IDLE && box.right - box.left >= tl_paint_px(paint, 90))
        tl_labels_draw(paint->labels, &paint->canvas, _("idle"), TL_LABEL_SMALL | TL_LABEL_CENTER, box,
                       paint->palette->dim_text);
}

/* Stacks @share of @bar's height on @floor, and returns the new floor. */
static int stack(Lane *self, int layer, TlBox bar, int floor, double share, TlColor color)
{
    int least = self->least;
    int top = MAX(MIN(bar.bottom - (int)(share * (bar.bottom - bar.top) + 0.5), floor - least), bar.top);
    tl_bands_add(&self->bands, layer, (TlBox){ bar.left, top, bar.right, MAX(floor, top + least) }, color);
    return top;
}

/* The load as a height, in the colour of the task that ran longest there, with interrupts on top. */
static void draw_cpu_column(Lane *self, int x, const TlSeriesSummary *summary, double per_ns)
{
    const int64_t *ns = summary->times.ns;
    const TlColor *colors = self->paint->palette->states;
    const struct {
        int64_t ns;
        TlColor color;
    } parts[] = {
        { ns[TL_STATE_RUNNING] + ns[TL_STATE_SYSCALL], get_tint(self, summary->longest_label) },
        { ns[TL_STATE_SOFTIRQ], colors[TL_STATE_SOFTIRQ] },
        { ns[TL_STATE_IRQ], colors[TL_STATE_IRQ] },
    };
    TlBox bar = column_of(self, self->bar, x);
    int floor = bar.bottom;
    int64_t sum_ns = 0;
    TlColor tick_color = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].ns == 0)
            continue;
        tick_color = sum_ns == 0 ? parts[i].color : tick_color;
        sum_ns += parts[i].ns;
        floor = stack(self, (int)(G_N_ELEMENTS(parts) - 1 - i), bar, floor, (double)sum_ns * per_ns, parts[i].color);
    }
    if (sum_ns > 0)
        tl_bands_add(&self->bands, G_N_ELEMENTS(parts), (TlBox){ x, bar.top, bar.right, floor },
                     get_tick_color(self, summary, tick_color));
    note_unknown_column(self, x, summary);
}

static void draw_raised_bar(Lane *self, TlBox box, const TlInterval *interval)
{
    box.bottom = box.top + tl_paint_px(self->paint, 2);
    if (interval->state != TL_STATE_NONE)
        tl_canvas_fill(&self->paint->canvas, box, self->paint->palette->states[TL_STATE_SOFTIRQ]);
}

static void draw_raised_column(Lane *self, int x, const TlSeriesSummary *summary, double per_ns G_GNUC_UNUSED)
{
    TlBox box = { x, self->box.top, x + self->width, self->box.top + tl_paint_px(self->paint, 2) };
    if (summary->times.ns[TL_STATE_SOFTIRQ] > 0)
        tl_bands_add(&self->bands, 0, box, self->paint->palette->states[TL_STATE_SOFTIRQ]);
}

/* Regions and state machines */

/* Related regions share their first word, so a name that does not fit loses that word first. */
static void label_named_bar(Lane *self, TlBox box, const char *name, TlColor behind)
{
    TlPaint *paint = self->paint;
    int room = box.right - box.left - tl_paint_px(paint, 6);
    const char *space = strpbrk(name, " _");
    bool is_cut =
        space != NULL && room > tl_paint_px(paint, 14) && tl_labels_measure(paint->labels, name, TL_LABEL_SMALL) > room;
    g_autofree char *rest = is_cut ? g_strconcat("…", space + 1, NULL) : NULL;
    tl_paint_bar_label(paint, box, is_cut ? rest : name, 0, behind);
}

static void draw_named_bar(Lane *self, TlBox box, const TlInterval *interval)
{
    TlPaint *paint = self->paint;
    if (interval->state == TL_REGION_NONE)
        return;
    TlColor tint = get_tint(self, interval->value);
    bool counts = interval->state == TL_REGION_ENTERED || interval->state == TL_REGION_CONTINUED;
    TlColor color = counts ? tint : tl_color_mix(self->behind, tint, PAUSED_STRENGTH);
    box.top = self->bar.top;
    box.bottom = self->bar.bottom;
    if (interval->state != TL_REGION_CONTINUED && interval->state != TL_REGION_PAUSED &&
        box.right - box.left > tl_paint_px(paint, 4) && box.left > self->box.left)
        box.left += tl_paint_px(paint, 1); /* a gap between it and the call before */
    tl_canvas_fill(&paint->canvas, box, color);
    if (interval->state == TL_REGION_UNFINISHED)
        tl_canvas_hatch(&paint->canvas, box, tl_paint_px(paint, 1), tl_paint_px(paint, 6), tint);
    if (interval->state != TL_REGION_PAUSED || box.right - box.left > tl_paint_px(paint, 120))
        label_named_bar(self, box, get_entity(self, interval->value)->name, color);
}

static void draw_named_column(Lane *self, int x, const TlSeriesSummary *summary, double per_ns)
{
    if (summary->longest_label == TL_NO_ENTITY ||
        ((double)summary->times.ns[TL_REGION_NONE] * per_ns > 0.999999 && self->row->kind == TL_ROW_MACHINE))
        return;
    const int64_t *ns = summary->times.ns;
    TlColor tint = get_tint(self, summary->longest_label);
    TlBox bar = column_of(self, self->bar, x);
    double share = (double)(ns[TL_REGION_ENTERED] + ns[TL_REGION_CONTINUED]) * per_ns;
    bar.bottom = stack(self, 0, bar, bar.bottom, share, tint);
    tl_bands_add(&self->bands, 1, bar, get_tick_color(self, summary, tint));
}

/* The walk along a series */

static void flush_columns(Lane *self)
{
    tl_bands_flush(&self->bands, &self->columns);
    for (; self->unknown_columns != 0; self->unknown_columns &= self->unknown_columns - 1) {
        int x = self->bands.left + __builtin_ctzll(self->unknown_columns);
        tl_paint_shape(self->paint, &self->columns, (TlBox){ x, self->box.top, x + 1, self->box.bottom },
                       TL_STATE_UNKNOWN, self->paint->palette->states[TL_STATE_UNKNOWN], self->behind);
    }
}

static void begin_columns(Lane *self, int x, const TlSeriesCursor *cursor)
{
    if (self->has_columns)
        flush_columns(self);
    else
        tl_canvas_begin_layer(&self->paint->canvas, &self->columns, self->box);
    self->has_columns = true;
    self->bands.left = x - x % 2;
    for (int i = 0; i < N_PAIRS; i++)
        self->last_times_ns[i] = tl_paint_get_time(self->paint, self->bands.left + 2 * i + 2) - 1;
    /* Up to the end of what is shown there is no leeway, or the last columns would never reach it. */
    bool is_last = self->last_times_ns[N_PAIRS - 1] + 1 >= self->paint->shown.end_ns;
    tl_series_cursor_foresee(cursor, self->last_times_ns, N_PAIRS,
                             is_last ? 0 : (int64_t)(1 / self->paint->px_per_ns / LEEWAY_PARTS), self->hints);
}

/* Moves @x past the column, and returns where its time ends. */
static int64_t add_column(Lane *self, int *x, TlSeriesCursor *cursor, int64_t start_ns)
{
    if (!self->has_columns || *x >= self->bands.left + TL_BANDS_WIDTH)
        begin_columns(self, *x, cursor);
    self->width = *x % 2 == 0 && *x == self->crowd_right && *x + 1 < self->box.right ? 2 : 1;
    int right = *x + self->width;
    int pair = (*x - self->bands.left) / 2;
    int64_t last_ns = right % 2 == 0 ? self->last_times_ns[pair] : tl_paint_get_time(self->paint, right) - 1;
    TlRange range = { start_ns, MAX(last_ns, start_ns) + 1 };
    TlSeriesSummary summary;
    tl_series_cursor_take_hint(cursor, right % 2 == 0 ? self->hints[pair] : 0);
    tl_series_cursor_summarize(cursor, range, &summary);
    self->draw_column(self, *x, &summary, 1.0 / (double)tl_range_length(range));
    self->crowd_right = summary.n_intervals > (uint64_t)CROWD * self->width ? right : -1;
    *x = right;
    return range.end_ns;
}

static void draw_series(Lane *self, const TlSeries *series)
{
    TlPaint *paint = self->paint;
    TlRange shown = paint->shown;
    double pixel_ns = 1 / paint->px_per_ns;
    TlSeriesCursor cursor;
    const TlInterval *interval = &cursor.interval;
    tl_series_cursor_init_before(&cursor, series, shown.start_ns);

    self->has_columns = false;
    self->crowd_right = -1;
    int x = MAX(tl_paint_get_column(paint, shown.start_ns), self->box.left);
    for (int64_t done_ns = shown.start_ns; x < self->box.right && interval->start_ns < shown.end_ns;) {
        bool is_wide = (double)(interval->end_ns - interval->start_ns) >= pixel_ns;
        if (is_wide) {
            done_ns = MIN(interval->end_ns, shown.end_ns);
            int right = MIN(tl_paint_get_column(paint, done_ns), self->box.right);
            if (right > x)
                self->draw_bar(self, (TlBox){ x, self->box.top, right, self->box.bottom }, interval);
            x = MAX(x, right);
        } else if (done_ns < shown.end_ns && (interval->end_ns > done_ns || interval->start_ns == done_ns)) {
            done_ns = add_column(self, &x, &cursor, done_ns);
            continue;
        }
        if (!tl_series_cursor_next(&cursor))
            break;
    }
    if (!self->has_columns)
        return;
    flush_columns(self);
    tl_canvas_end_layer(&paint->canvas, &self->columns);
}

void tl_paint_states(TlPaint *self, const TlRow *row)
{
    Lane lane = {
        .paint = self, .row = row, .box = tl_paint_get_row_box(self, row), .behind = tl_paint_get_row_color(self, row)
    };
    lane.least = tl_paint_px(self, 2);
    for (TlState state = 0; state < TL_N_STATES; state++)
        lane.colors[state] =
            tl_color_mix(lane.behind, self->palette->states[state], is_idle_task(&lane) ? IDLE_STRENGTH : 1);
    lane.bar = tl_paint_get_bar_box(self, lane.box);
    if (row->kind == TL_ROW_REGIONS)
        lane.bar = (TlBox){ lane.box.left, lane.box.top, lane.box.right, lane.box.bottom - tl_paint_px(self, 1) };
    bool is_named = row->kind == TL_ROW_REGIONS || row->kind == TL_ROW_MACHINE;
    lane.draw_bar = is_named ? draw_named_bar : row->kind == TL_ROW_CPU ? draw_cpu_bar : draw_task_bar;
    lane.draw_column = is_named ? draw_named_column : row->kind == TL_ROW_CPU ? draw_cpu_column : draw_task_column;
    draw_series(&lane, &self->snapshot->entities[row->lane].series);

    if (row->kind != TL_ROW_CPU)
        return;
    TlEntityId raised = tl_snapshot_next_lane(self->snapshot, row->lane, TL_ENTITY_RAISED_LANE, TL_NO_ENTITY);
    lane.draw_bar = draw_raised_bar;
    lane.draw_column = draw_raised_column;
    draw_series(&lane, &self->snapshot->entities[raised].series);
}
