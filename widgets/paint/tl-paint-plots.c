/* Lanes that are no sequence of states: counters as step plots, and intervals that may overlap. */
#include "tl-paint.h"

#include "tl-levels.h"

typedef struct {
    const TlEntity *counter;
    TlLevels levels;
    TlBox box;
    double low, high;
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

void tl_paint_counter(TlPaint *self, const TlRow *row)
{
    const TlEntity *counter = &self->snapshot->entities[row->lane];
    TlBox box = tl_paint_get_row_box(self, row);
    TlLevels levels = tl_levels_of(self->snapshot, row->lane);
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    /* The scale takes in 0 and the whole trace, so that heights keep their meaning while the view moves. */
    tl_series_cursor_init(&cursor, &levels.source->series, TL_TIME_MIN);
    tl_series_cursor_summarize(&cursor, (TlRange){ TL_TIME_MIN, TL_TIME_MAX }, &summary);
    Plot plot = { counter, levels, tl_box_center(box, box.bottom - box.top - tl_paint_px(self, 10)), 0, 0 };
    plot.low = MIN(to_number(&plot, summary.min), 0);
    plot.high = MAX(to_number(&plot, summary.max), (double)levels.base);

    TlColor line_color = self->palette->accent;
    TlColor fill_color = tl_color_mix(tl_paint_get_row_color(self, row), line_color, 0.2);
    int line = tl_paint_px(self, 1.5);
    int zero = get_y(&plot, 0);
    int last_y = INT_MIN;
    bool has_label = false; /* whether the run of equal samples so far has one */
    int64_t labelled = 0;
    int end = MIN(tl_paint_get_column(self, self->shown.end_ns) + 1, box.right);
    tl_series_cursor_init_before(&cursor, &levels.source->series, self->shown.start_ns);
    int64_t done_ns = self->shown.start_ns;
    for (int x = MAX(tl_paint_get_column(self, done_ns), box.left), right; x < end; x = right) {
        right = MIN(tl_paint_get_column(self, cursor.interval.end_ns), end);
        TlRange range = { done_ns, cursor.interval.end_ns };
        if (right <= x) { /* narrower than a pixel: draw it together with the rest of its column */
            right = x + 1;
            range.end_ns = MAX(right < end ? tl_paint_get_time(self, right) : self->shown.end_ns + 1, done_ns + 1);
        }
        summary = (TlSeriesSummary){ .min = cursor.interval.value, .max = cursor.interval.value };
        if (range.end_ns != cursor.interval.end_ns)
            tl_series_cursor_summarize(&cursor, range, &summary);
        if (summary.min > summary.max)
            summary.min = summary.max = 0;
        if (cursor.interval.state != TL_STATE_NONE || levels.base > 0) {
            int top = get_y(&plot, to_number(&plot, summary.max));
            int bottom = get_y(&plot, to_number(&plot, summary.min));
            tl_canvas_fill(&self->canvas, (TlBox){ x, MIN(top, zero), right, MAX(bottom, zero) }, fill_color);
            tl_canvas_fill(&self->canvas, (TlBox){ x, top - line / 2, right, bottom - line / 2 + line }, line_color);
            if (last_y != INT_MIN)
                tl_canvas_fill(&self->canvas, (TlBox){ x, MIN(top, last_y), x + 1, MAX(bottom, last_y) }, line_color);
            bool is_repeat = has_label && labelled == cursor.interval.value && last_y == top;
            has_label = is_repeat || (right - x > tl_paint_px(self, 20) &&
                                      label_plot(self, &plot, (TlBox){ x, 0, right, 0 }, cursor.interval.value));
            labelled = cursor.interval.value;
            last_y = get_y(&plot, to_number(&plot, cursor.interval.value));
        }
        done_ns = range.end_ns;
        if (cursor.interval.end_ns <= done_ns && tl_paint_get_column(self, done_ns) <= right)
            tl_series_cursor_next(&cursor);
    }
    mark_failures(self, &counter->entries, sizeof(int64_t), box);            /* of a heap */
    mark_failures(self, &counter->counterparts, sizeof(TlCounterpart), box); /* of a queue */
    if (counter->kind == TL_ENTITY_HEAP)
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
