#include "tl-chart.h"

#include "tl-paint.h"

#include <glib/gi18n.h>

enum {
    MARGIN = 8,
    LINE_HEIGHT = 18,
    DOT = 4,
    REACH = 10,
    HISTOGRAM_PARTS = 5, /* of the width */
    LEVEL_SPACING = 26,  /* the least between two labels of the upright axis, and of the time axis */
    TIME_SPACING = 64,
};

typedef struct {
    TlPaint paint;
    const TlChart *chart;
    const TlDistribution *data;
    TlBox plot, histogram;
    int64_t low_ns, high_ns, step_ns; /* of the upright axis */
} Frame;

/* 1, 2 or 5 times a power of ten, and large enough to cut @extent_ns into at most @n_steps. */
static int64_t find_step(int64_t extent_ns, int n_steps)
{
    int64_t least_ns = extent_ns / MAX(n_steps, 1);
    int64_t power = 1;
    while (power <= least_ns / 10)
        power *= 10;
    int multiple = least_ns <= power ? 1 : least_ns / 2 <= power ? 2 : least_ns / 5 <= power ? 5 : 10;
    return power <= INT64_MAX / 10 ? power * multiple : power;
}

static TlTimeText format_tick(int64_t ns, int64_t greatest_ns, int64_t step_ns)
{
    int64_t resolution_ns = 1;
    while (resolution_ns <= step_ns / 10)
        resolution_ns *= 10;
    return tl_duration_format_in(ns, tl_duration_get_unit(greatest_ns), resolution_ns);
}

/* The axis takes in the limits, since the room that is left is what they are there to show. */
static void plan_levels(Frame *self, int height)
{
    const TlChart *chart = self->chart;
    int64_t low_ns = self->data->spread.min.ns;
    int64_t high_ns = self->data->spread.max.ns;
    const int64_t limits_ns[] = { chart->least_ns, chart->most_ns };
    for (size_t i = 0; i < G_N_ELEMENTS(limits_ns); i++) {
        low_ns = limits_ns[i] > 0 ? MIN(low_ns, limits_ns[i]) : low_ns;
        high_ns = MAX(high_ns, limits_ns[i]);
    }
    int64_t room_ns = MAX((high_ns > low_ns ? high_ns - low_ns : high_ns) / 16, 1);
    self->low_ns = low_ns < (high_ns - low_ns) / 4 ? MIN(low_ns, 0) : MAX(low_ns - room_ns, 0);
    self->high_ns = high_ns + MIN(room_ns, INT64_MAX - high_ns);
    self->step_ns = find_step(self->high_ns - self->low_ns, height / tl_paint_px(&self->paint, LEVEL_SPACING));
}

static void frame_init(Frame *self, TlPainter *painter, const TlChart *chart)
{
    *self = (Frame){
        .paint = { .palette = &painter->palette, .labels = painter->labels, .geometry.unit = painter->unit },
        .chart = chart,
        .data = chart->distribution,
    };
    int margin = tl_paint_px(&self->paint, MARGIN);
    int line = tl_paint_px(&self->paint, LINE_HEIGHT);
    int top = margin + line * ((chart->title[0] != '\0') + (chart->subtitle != NULL));
    int bottom = chart->height - 2 * line;
    plan_levels(self, bottom - top);
    int left =
        2 * margin + tl_labels_measure(painter->labels, format_tick(self->high_ns, self->high_ns, self->step_ns).text,
                                       TL_LABEL_SMALL);
    int split = chart->width - (chart->width - left) / HISTOGRAM_PARTS;
    self->plot = (TlBox){ left, top, split - margin, bottom };
    self->histogram = (TlBox){ split, top, chart->width - margin, bottom };
}

static int get_x(const Frame *self, int64_t time_ns)
{
    double place = (double)(time_ns - self->data->range.start_ns) / (double)MAX(tl_range_length(self->data->range), 1);
    return self->plot.left + (int)(CLAMP(place, 0, 1) * (self->plot.right - self->plot.left));
}

static int get_y(const Frame *self, int64_t ns)
{
    double place = (double)(ns - self->low_ns) / (double)MAX(self->high_ns - self->low_ns, 1);
    return self->plot.bottom - (int)lround(MIN(place, 1) * (self->plot.bottom - self->plot.top));
}

static TlBox get_dot(const Frame *self, const TlSample *sample, double size)
{
    int side = tl_paint_px(&self->paint, size);
    int left = get_x(self, sample->range.start_ns) - side / 2;
    int top = get_y(self, sample->ns) - side / 2;
    return (TlBox){ left, top, left + side, top + side };
}

/* As wide as the histogram. */
static TlBox get_bin_box(const Frame *self, const TlBucket *bin)
{
    const TlSpread *spread = &self->data->spread;
    int height = MAX((get_y(self, spread->min.ns) - get_y(self, spread->max.ns)) / TL_DISTRIBUTION_N_BINS,
                     tl_paint_px(&self->paint, 2));
    int64_t low_ns = spread->min.ns + (bin - self->data->bins) * self->data->bin_ns;
    int top = get_y(self, MIN(low_ns + self->data->bin_ns / 2, spread->max.ns)) - height / 2;
    return (TlBox){ self->histogram.left, top, self->histogram.right, top + height };
}

static void write_label(const Frame *self, const char *text, TlLabelStyle style, int left, int right, int y)
{
    int half = tl_paint_px(&self->paint, LINE_HEIGHT) / 2;
    tl_labels_draw(self->paint.labels, &self->paint.canvas, text, style | TL_LABEL_SMALL,
                   (TlBox){ left, y - half, right, y + half },
                   style & TL_LABEL_BOLD ? self->paint.palette->text : self->paint.palette->dim_text);
}

static void rule_across(const Frame *self, int y, TlColor color)
{
    tl_canvas_fill(&self->paint.canvas,
                   (TlBox){ self->plot.left, y, self->histogram.right, y + tl_paint_px(&self->paint, 1) }, color);
}

static void draw_levels(const Frame *self)
{
    int64_t first = self->low_ns / self->step_ns + (self->low_ns % self->step_ns > 0);
    for (int64_t i = first; i <= self->high_ns / self->step_ns; i++) {
        int y = get_y(self, i * self->step_ns);
        rule_across(self, y, self->paint.palette->grid);
        write_label(self, format_tick(i * self->step_ns, self->high_ns, self->step_ns).text, TL_LABEL_RIGHT, 0,
                    self->plot.left - tl_paint_px(&self->paint, MARGIN), y);
    }
}

static void draw_times(const Frame *self)
{
    const TlPaint *paint = &self->paint;
    int line = tl_paint_px(paint, LINE_HEIGHT);
    int spacing = tl_paint_px(paint, TIME_SPACING);
    int hair = tl_paint_px(paint, 1);
    int bottom = self->plot.bottom;
    int64_t length_ns = tl_range_length(self->data->range);
    int64_t step_ns = find_step(length_ns, (self->plot.right - self->plot.left) / spacing);
    for (int64_t i = 0; i <= length_ns / step_ns; i++) {
        int x = get_x(self, self->data->range.start_ns + i * step_ns);
        tl_canvas_fill(&paint->canvas, (TlBox){ x, bottom, x + hair, bottom + 3 * hair }, paint->palette->border);
        if (x + spacing / 4 < self->histogram.left)
            write_label(self, format_tick(i * step_ns, length_ns, step_ns).text, TL_LABEL_CENTER | TL_LABEL_WHOLE,
                        x - spacing / 2, x + spacing / 2, bottom + line * 2 / 3);
    }
    write_label(self, _("Time in the trace"), TL_LABEL_CENTER, self->plot.left, self->plot.right,
                bottom + line * 3 / 2);
    write_label(self, _("How often"), TL_LABEL_CENTER | TL_LABEL_WHOLE, self->plot.right, self->chart->width,
                bottom + line * 3 / 2);
}

static void draw_axes(const Frame *self, const TlChart *chart)
{
    const TlPaint *paint = &self->paint;
    int margin = tl_paint_px(paint, MARGIN);
    int line = tl_paint_px(paint, LINE_HEIGHT);
    int hair = tl_paint_px(paint, 1);
    if (tl_range_length(chart->view) < tl_range_length(self->data->range))
        tl_canvas_wash(&paint->canvas,
                       (TlBox){ get_x(self, chart->view.start_ns), self->plot.top,
                                get_x(self, chart->view.end_ns) + hair, self->plot.bottom },
                       paint->palette->accent, 0.13);
    draw_levels(self);
    draw_times(self);
    rule_across(self, self->plot.bottom, paint->palette->border);
    tl_canvas_fill(&paint->canvas,
                   (TlBox){ self->histogram.left - hair, self->plot.top, self->histogram.left, self->plot.bottom },
                   paint->palette->border);
    write_label(self, chart->title, TL_LABEL_BOLD, margin, chart->width - margin, (margin + line) / 2);
    if (chart->subtitle != NULL)
        write_label(self, chart->subtitle, 0, margin, chart->width - margin, (margin + 3 * line) / 2 - hair);
}

/* Its label goes above it where there is room. */
static void draw_limit(const Frame *self, int64_t limit_ns)
{
    if (limit_ns <= 0)
        return;
    const TlPaint *paint = &self->paint;
    int hair = tl_paint_px(paint, 1);
    int line = tl_paint_px(paint, LINE_HEIGHT);
    int y = get_y(self, limit_ns);
    TlColor color = paint->palette->states[TL_STATE_POLLING];
    tl_canvas_stripe(&paint->canvas, (TlBox){ self->plot.left, y - hair, self->histogram.right, y + hair }, 6 * hair,
                     10 * hair, color);
    g_autofree char *text = g_strdup_printf(_("Limit %s"), tl_duration_format_exact(limit_ns).text);
    int top = y - self->plot.top >= line ? y - line : y;
    tl_labels_draw(paint->labels, &paint->canvas, text, TL_LABEL_SMALL | TL_LABEL_BOLD,
                   (TlBox){ self->plot.left + 2 * hair, top, self->plot.right, top + line }, color);
}

static TlColor get_color(const Frame *self, int64_t ns)
{
    bool is_beyond = ns < self->chart->least_ns || (self->chart->most_ns > 0 && ns > self->chart->most_ns);
    return self->paint.palette->states[is_beyond ? TL_STATE_POLLING : TL_STATE_RUNNING];
}

/* A slice keeps its least and its greatest sample; a faint line between them stands for any others. */
static void draw_plot(const Frame *self, const TlItem *selection)
{
    const TlPalette *palette = self->paint.palette;
    const TlCanvas *canvas = &self->paint.canvas;
    const TlBucket *end = self->data->slices + TL_DISTRIBUTION_N_SLICES;
    double size = self->data->spread.count > (uint64_t)(self->plot.right - self->plot.left) ? DOT / 2.0 : DOT;
    for (const TlBucket *slice = self->data->slices; slice < end; slice++) {
        int x = get_x(self, slice->max.range.start_ns);
        if (slice->count > 2)
            tl_canvas_fill(canvas, (TlBox){ x, get_y(self, slice->max.ns), x + 1, get_y(self, slice->min.ns) },
                           tl_color_mix(palette->background, palette->states[TL_STATE_RUNNING], 0.25));
    }
    for (const TlBucket *slice = self->data->slices; slice < end; slice++) {
        const TlSample *samples[] = { &slice->min, &slice->max };
        for (size_t i = 0; i < G_N_ELEMENTS(samples) && slice->count > 0; i++) {
            bool is_rare = samples[i]->ns > self->data->spread.p99_ns;
            tl_canvas_fill(canvas, get_dot(self, samples[i], is_rare ? DOT : size), get_color(self, samples[i]->ns));
            if (selection->kind == TL_ITEM_SAMPLE && selection->range.start_ns == samples[i]->range.start_ns)
                tl_canvas_outline(canvas, get_dot(self, samples[i], 3 * DOT), tl_paint_px(&self->paint, 2),
                                  palette->accent);
        }
    }
}

static void draw_histogram(const Frame *self)
{
    const TlBucket *end = self->data->bins + TL_DISTRIBUTION_N_BINS;
    uint64_t most = 1;
    for (const TlBucket *bin = self->data->bins; bin < end; bin++)
        most = MAX(most, bin->count);
    for (const TlBucket *bin = self->data->bins; bin < end; bin++) {
        TlBox box = get_bin_box(self, bin);
        int width = (int)((double)bin->count / (double)most * (box.right - box.left));
        box.right = box.left + (bin->count > 0 ? MAX(width, tl_paint_px(&self->paint, 2)) : 0);
        tl_canvas_fill(&self->paint.canvas, box, get_color(self, bin->max.ns));
    }
    g_autofree char *digits = g_strdup_printf("%'lu", (unsigned long)most);
    write_label(self, digits, TL_LABEL_RIGHT, self->histogram.left, self->histogram.right,
                self->plot.bottom + tl_paint_px(&self->paint, LINE_HEIGHT) * 2 / 3);
}

void tl_painter_draw_chart(TlPainter *self, cairo_t *cr, const TlChart *chart)
{
    Frame frame;
    frame_init(&frame, self, chart);
    tl_canvas_begin(&frame.paint.canvas, cr, chart->width, chart->height);
    tl_canvas_fill(&frame.paint.canvas, frame.paint.canvas.bounds, self->palette.background);
    if (!tl_box_is_empty(frame.plot)) {
        draw_axes(&frame, chart);
        draw_plot(&frame, &chart->selection);
        draw_histogram(&frame);
        draw_limit(&frame, chart->least_ns);
        draw_limit(&frame, chart->most_ns);
    }
    tl_canvas_end(&frame.paint.canvas);
}

const TlSample *tl_painter_find_sample(TlPainter *self, const TlChart *chart, double x, double y, const TlBucket **bin)
{
    Frame frame;
    frame_init(&frame, self, chart);
    bool is_in_histogram = x >= frame.histogram.left;
    const TlBucket *buckets = is_in_histogram ? frame.data->bins : frame.data->slices;
    size_t n_buckets = is_in_histogram ? TL_DISTRIBUTION_N_BINS : TL_DISTRIBUTION_N_SLICES;
    double nearest = REACH * self->unit;
    const TlSample *found = NULL;
    *bin = NULL;
    for (const TlBucket *bucket = buckets; bucket < buckets + n_buckets; bucket++) {
        const TlSample *samples[] = { &bucket->max, &bucket->min };
        for (size_t i = 0; i < G_N_ELEMENTS(samples) && bucket->count > 0; i++) {
            TlBox box = is_in_histogram ? get_bin_box(&frame, bucket) : get_dot(&frame, samples[i], DOT);
            double distance =
                hypot(is_in_histogram ? 0 : x - (box.left + box.right) / 2.0, y - (box.top + box.bottom) / 2.0);
            if (distance >= nearest)
                continue;
            nearest = distance;
            found = samples[i];
            *bin = is_in_histogram ? bucket : NULL;
        }
    }
    return found;
}
