/* Lanes that are no sequence of states: counters as step plots, and intervals that may overlap. */
#include "tl-paint.h"

#include "tl-levels.h"

#include <glib/gi18n.h>

#define FILL_STRENGTH 0.18
#define SPREAD_STRENGTH 0.45 /* of the stretch from the least to the greatest value in one column */

typedef struct {
    const TlEntity *counter;
    TlLevels levels;
    TlBox box;
    double low, high;
    int64_t capacity; /* 0 unless the scale reaches it */
    TlColor behind;
    int spike_x, spike_top; /* of the last column in which the level changed */
} Plot;

static double to_number(const Plot *plot, int64_t value)
{
    value = tl_levels_convert(&plot->levels, value);
    double number = plot->counter->flags & TL_ENTITY_IS_REAL ? tl_real_unpack(value) : (double)value;
    return isnan(number) ? 0 : CLAMP(number, -1e300, 1e300);
}

static int get_y(const Plot *plot, double number)
{
    double part = plot->high > plot->low ? (number - plot->low) / (plot->high - plot->low) : 0;
    return plot->box.bottom - (int)lround(part * (plot->box.bottom - plot->box.top));
}

static bool label_plot(TlPaint *self, const Plot *plot, TlBox box, int64_t value)
{
    int y = get_y(plot, to_number(plot, value));
    int height = tl_paint_px(self, 14);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_snapshot_describe_value(plot->counter, tl_levels_convert(&plot->levels, value), text);
    if (plot->capacity > 0 && plot->counter->kind != TL_ENTITY_HEAP)
        g_string_append_printf(text, " / %" G_GINT64_FORMAT, plot->capacity);
    box.left += tl_paint_px(self, 5);
    box.top = y - plot->box.top >= height ? y - height - tl_paint_px(self, 1) : y + tl_paint_px(self, 1);
    box.bottom = box.top + height;
    return tl_labels_draw(self->labels, &self->canvas, text->str, TL_LABEL_SMALL | TL_LABEL_WHOLE, box,
                          self->palette->text) > 0;
}

/* The items of @times begin with their time. */
static void mark_failures(TlPaint *self, const TlColumn *times, size_t item_size, TlBox box)
{
    for (size_t i = tl_column_count_until(times, item_size, 0, self->shown.start_ns - 1); i < times->length;) {
        int64_t time_ns = *(const int64_t *)tl_column_get_item(times, item_size, i);
        if (time_ns > self->shown.end_ns)
            break;
        int x = tl_paint_get_column(self, time_ns);
        tl_canvas_fill(&self->canvas, (TlBox){ x - 1, box.top, x - 1 + tl_paint_px(self, 3), box.bottom },
                       self->palette->warning);
        i = tl_column_count_until(times, item_size, i, MAX(tl_paint_get_time(self, x + 1), time_ns));
    }
}

static void mark_peak(TlPaint *self, const Plot *plot)
{
    const TlTally *tally = &plot->levels.source->tally;
    if (tally->peak_ns < self->shown.start_ns || tally->peak_ns > self->shown.end_ns)
        return;
    int x = tl_paint_get_column(self, tally->peak_ns);
    int y = get_y(plot, to_number(plot, tally->peak));
    int radius = tl_paint_px(self, 3);
    tl_canvas_fill(&self->canvas, (TlBox){ x - radius, y - radius, x + radius, y + radius }, self->palette->text);
}

/* The scale takes in the whole trace, so that heights keep their meaning while the view moves. It begins at 0, unless
 * that would flatten a signal. It reaches a queue's capacity always, and a heap's if that leaves the curve readable. */
static Plot plan(const TlPaint *self, const TlRow *row)
{
    const TlEntity *counter = &self->snapshot->entities[row->lane];
    TlBox box = tl_paint_get_row_box(self, row);
    Plot plot = { counter, tl_levels_of(self->snapshot, row->lane),
                  tl_box_center(box, box.bottom - box.top - tl_paint_px(self, 10)),
                  .behind = tl_paint_get_row_color(self, row), .spike_x = INT_MIN / 2 };
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    tl_series_cursor_init(&cursor, &plot.levels.source->series, TL_TIME_MIN);
    tl_series_cursor_summarize(&cursor, (TlRange){ TL_TIME_MIN, TL_TIME_MAX }, &summary);
    if (summary.min > summary.max)
        summary.min = summary.max = 0;
    double least = to_number(&plot, summary.min);
    plot.high = MAX(to_number(&plot, summary.max), (double)plot.levels.base);
    bool is_far_from_zero = counter->kind == TL_ENTITY_COUNTER && least > plot.high / 2 && least < plot.high;
    plot.low = is_far_from_zero ? least : MIN(least, 0);
    bool is_level = counter->kind == TL_ENTITY_QUEUE ||
                    ((counter->kind == TL_ENTITY_HEAP || counter->kind == TL_ENTITY_SEMAPHORE) &&
                     plot.high * 2 >= (double)counter->capacity);
    plot.capacity = is_level ? MAX(counter->capacity, 0) : 0;
    plot.high = MAX(plot.high, (double)plot.capacity);
    return plot;
}

static void label_scale(TlPaint *self, const Plot *plot, const char *text, int top)
{
    int padding = tl_paint_px(self, 3);
    TlBox box = { 0, top, plot->box.right - padding, top + tl_paint_px(self, 14) };
    box.left = box.right - tl_labels_measure(self->labels, text, TL_LABEL_SMALL) - 2 * padding;
    tl_canvas_wash(&self->canvas, box, plot->behind, 0.75);
    tl_labels_draw(self->labels, &self->canvas, text, TL_LABEL_SMALL | TL_LABEL_CENTER, box, self->palette->dim_text);
}

/* A heap's scale is beside its name. */
static void draw_scale(TlPaint *self, const Plot *plot)
{
    int hair = tl_paint_px(self, 1);
    int top = plot->box.top - tl_paint_px(self, 4);
    if (plot->capacity > 0) {
        int y = get_y(plot, (double)plot->capacity);
        tl_canvas_stripe(&self->canvas, (TlBox){ plot->box.left, y - hair, plot->box.right, y }, 3 * hair, 6 * hair,
                         tl_color_mix(plot->behind, self->palette->dim_text, 0.6));
    }
    if (plot->counter->kind == TL_ENTITY_HEAP || plot->high <= plot->low)
        return;
    bool is_queue = plot->counter->kind == TL_ENTITY_QUEUE;
    /* Translators: the most items that a queue can hold, and the most that it did hold. */
    g_autofree char *high = plot->capacity > 0 ? g_strdup_printf(_("full at %ld"), (long)plot->capacity)
                            : is_queue         ? g_strdup_printf(_("peak %.0f"), plot->high)
                                               : g_strdup_printf("%.6g", plot->high);
    g_autofree char *low = g_strdup_printf("%.6g", plot->low);
    label_scale(self, plot, high, top);
    if (plot->low != 0)
        label_scale(self, plot, low, plot->box.bottom - tl_paint_px(self, 10));
}

/* A level that holds across @box, or all that lie between the least and the greatest of one column. Returns the top. */
static int draw_level(TlPaint *self, Plot *plot, TlBox box, const TlSeriesSummary *summary, int last_y)
{
    int line = tl_paint_px(self, 1.5);
    int zero = get_y(plot, CLAMP(0, plot->low, plot->high));
    int top = get_y(plot, to_number(plot, summary->max));
    int bottom = get_y(plot, to_number(plot, summary->min));
    bool is_full = plot->counter->kind == TL_ENTITY_QUEUE && plot->capacity > 0 &&
                   to_number(plot, summary->max) >= (double)plot->capacity;
    TlColor color = is_full ? self->palette->states[TL_STATE_READY] : self->palette->plot;
    /* Spikes that keep coming make a quiet band, from which a higher one stands out. */
    bool is_spike = bottom - top > 2 * line;
    bool is_routine = is_spike && box.left - plot->spike_x < 3 * line && top >= plot->spike_top;
    plot->spike_x = is_spike ? box.left : plot->spike_x;
    plot->spike_top = is_spike ? top : plot->spike_top;
    TlColor spread = tl_color_mix(plot->behind, color, is_routine ? FILL_STRENGTH : SPREAD_STRENGTH);
    const TlCanvas *canvas = &self->canvas;
    tl_canvas_fill(canvas, (TlBox){ box.left, MIN(top, zero), box.right, MAX(bottom, zero) },
                   tl_color_mix(plot->behind, color, FILL_STRENGTH));
    if (last_y != INT_MIN)
        tl_canvas_fill(canvas, (TlBox){ box.left, MIN(top, last_y), box.left + 1, MAX(bottom, last_y) },
                       top == bottom ? color : spread);
    tl_canvas_fill(canvas, (TlBox){ box.left, top, box.right, bottom - line / 2 + line }, spread);
    tl_canvas_fill(canvas, (TlBox){ box.left, top - line / 2, box.right, top - line / 2 + line },
                   is_routine ? tl_color_mix(plot->behind, color, SPREAD_STRENGTH) : color);
    return top;
}

static void draw_curve(TlPaint *self, Plot *plot)
{
    TlSeriesCursor cursor;
    const TlInterval *interval = &cursor.interval;
    int last_y = INT_MIN;
    bool has_label = false; /* whether the run of equal samples so far has one */
    int64_t labelled = 0;
    int end = MIN(tl_paint_get_column(self, self->shown.end_ns) + 1, plot->box.right);
    tl_series_cursor_init_before(&cursor, &plot->levels.source->series, self->shown.start_ns);
    int64_t done_ns = self->shown.start_ns;
    for (int x = MAX(tl_paint_get_column(self, done_ns), plot->box.left), right; x < end; x = right) {
        right = MIN(tl_paint_get_column(self, interval->end_ns), end);
        TlRange range = { done_ns, interval->end_ns };
        if (right <= x) { /* narrower than a pixel: draw it together with the rest of its column */
            right = x + 1;
            range.end_ns = MAX(right < end ? tl_paint_get_time(self, right) : self->shown.end_ns + 1, done_ns + 1);
        }
        TlSeriesSummary summary = { .min = interval->value, .max = interval->value };
        if (range.end_ns != interval->end_ns)
            tl_series_cursor_summarize(&cursor, range, &summary);
        if (summary.min > summary.max)
            summary.min = summary.max = 0;
        if (interval->state != TL_STATE_NONE || plot->levels.base > 0) {
            TlBox box = { x, 0, right, 0 };
            int top = draw_level(self, plot, box, &summary, last_y);
            bool is_repeat = has_label && labelled == interval->value && last_y == top;
            bool is_empty = plot->counter->kind == TL_ENTITY_QUEUE && to_number(plot, interval->value) == 0;
            has_label = is_repeat || (right - x > tl_paint_px(self, 20) && !is_empty &&
                                      label_plot(self, plot, box, interval->value));
            labelled = interval->value;
            last_y = get_y(plot, to_number(plot, interval->value));
        }
        done_ns = range.end_ns;
        if (interval->end_ns <= done_ns && tl_paint_get_column(self, done_ns) <= right)
            tl_series_cursor_next(&cursor);
    }
}

void tl_paint_counter(TlPaint *self, const TlRow *row)
{
    Plot plot = plan(self, row);
    TlBox box = tl_paint_get_row_box(self, row);
    draw_curve(self, &plot);
    draw_scale(self, &plot);
    mark_failures(self, &plot.counter->entries, sizeof(int64_t), box); /* of a heap */
    box.bottom = box.top + tl_paint_px(self, 4); /* a full queue may refuse thousands, and its level must still show */
    mark_failures(self, &plot.counter->counterparts, sizeof(TlCounterpart), box);
    if (plot.counter->kind == TL_ENTITY_HEAP)
        mark_peak(self, &plot);
}

static void draw_span(TlPaint *self, const TlSpan *span, const void *data)
{
    const TlRow *row = data;
    TlColor tint = tl_palette_get_tint(self->palette, &self->snapshot->entities[row->lane]);
    TlBox box = tl_paint_get_range_box(self, tl_paint_get_bar_box(self, tl_paint_get_row_box(self, row)),
                                       (TlRange){ span->start_ns, span->end_ns });
    if (box.right - box.left < tl_paint_px(self, 4)) {
        tl_canvas_fill(&self->canvas, box, tint);
        return;
    }
    /* Translucent, so that an interval which overlaps another leaves it visible. */
    tl_canvas_wash(&self->canvas, box, tint, 0.75);
    tl_canvas_outline(&self->canvas, box, tl_paint_px(self, 1), tl_color_mix(tint, self->palette->text, 0.25));
    tl_paint_bar_label(self, box, tl_duration_format(span->end_ns - span->start_ns).text, TL_LABEL_WHOLE,
                       tl_color_mix(tl_paint_get_row_color(self, row), tint, 0.75));
}

void tl_paint_spans(TlPaint *self, const TlRow *row)
{
    tl_paint_each_span(self, &self->snapshot->entities[row->lane].spans, draw_span, row);
}
