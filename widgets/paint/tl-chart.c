#include "tl-chart.h"

#include "tl-paint.h"

#include <glib/gi18n.h>

enum {
    MARGIN = 8,
    LINE_HEIGHT = 20,
    DOT = 4,
    REACH = 10,
    HISTOGRAM_PARTS = 4, /* of the width */
};

typedef struct {
    TlPaint paint;
    const TlDistribution *data;
    TlBox plot, histogram;
    TlTimeText low, high;
} Frame;

static void frame_init(Frame *self, TlPainter *painter, const TlChart *chart)
{
    const TlSpread *spread = &chart->distribution->spread;
    *self = (Frame){
        .paint = { .palette = &painter->palette, .labels = painter->labels, .geometry.unit = painter->unit },
        .data = chart->distribution,
        .low = tl_duration_format(spread->min.ns),
        .high = tl_duration_format(spread->max.ns),
    };
    if (g_str_equal(self->low.text, self->high.text)) {
        self->low = tl_duration_format_exact(spread->min.ns);
        self->high = tl_duration_format_exact(spread->max.ns);
    }
    int margin = tl_paint_px(&self->paint, MARGIN);
    int line = tl_paint_px(&self->paint, LINE_HEIGHT);
    int left = 2 * margin + MAX(tl_labels_measure(painter->labels, self->low.text, TL_LABEL_SMALL),
                                tl_labels_measure(painter->labels, self->high.text, TL_LABEL_SMALL));
    int split = chart->width - (chart->width - left) / HISTOGRAM_PARTS;
    self->plot = (TlBox){ left, line + margin + margin / 2, split - margin, chart->height - line - margin / 2 };
    self->histogram = (TlBox){ split, self->plot.top, chart->width - margin, self->plot.bottom };
}

static int get_x(const Frame *self, int64_t time_ns)
{
    double place = (double)(time_ns - self->data->range.start_ns) / (double)MAX(tl_range_length(self->data->range), 1);
    return self->plot.left + (int)(CLAMP(place, 0, 1) * (self->plot.right - self->plot.left));
}

static int get_y(const Frame *self, int64_t ns)
{
    const TlSpread *spread = &self->data->spread;
    int64_t extent_ns = spread->max.ns - spread->min.ns;
    double place = extent_ns > 0 ? (double)(ns - spread->min.ns) / (double)extent_ns : 0.5;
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
    int height = MAX((self->plot.bottom - self->plot.top) / TL_DISTRIBUTION_N_BINS, tl_paint_px(&self->paint, 2));
    int64_t low_ns = self->data->spread.min.ns + (bin - self->data->bins) * self->data->bin_ns;
    int top = get_y(self, low_ns + self->data->bin_ns / 2) - height / 2;
    return (TlBox){ self->histogram.left, top, self->histogram.right, top + height };
}

static void write_label(const Frame *self, const char *text, TlLabelStyle style, int left, int right, int y)
{
    int half = tl_paint_px(&self->paint, LINE_HEIGHT) / 2;
    tl_labels_draw(self->paint.labels, &self->paint.canvas, text, style | TL_LABEL_SMALL,
                   (TlBox){ left, y - half, right, y + half },
                   style & TL_LABEL_BOLD ? self->paint.palette->text : self->paint.palette->dim_text);
}

static void draw_axes(const Frame *self, const TlChart *chart)
{
    const TlPaint *paint = &self->paint;
    const TlSpread *spread = &self->data->spread;
    int margin = tl_paint_px(paint, MARGIN);
    int hair = tl_paint_px(paint, 1);
    int above = tl_paint_px(paint, LINE_HEIGHT) / 2 + margin / 4;
    int below = chart->height - tl_paint_px(paint, LINE_HEIGHT) / 2;
    if (tl_range_length(chart->view) < tl_range_length(self->data->range))
        tl_canvas_wash(&paint->canvas,
                       (TlBox){ get_x(self, chart->view.start_ns), self->plot.top,
                                get_x(self, chart->view.end_ns) + hair, self->plot.bottom },
                       paint->palette->accent, 0.13);
    const int64_t levels_ns[] = { spread->min.ns, spread->max.ns };
    for (size_t i = 0; i < G_N_ELEMENTS(levels_ns); i++) {
        int y = get_y(self, levels_ns[i]);
        tl_canvas_fill(&paint->canvas, (TlBox){ self->plot.left, y, self->histogram.right, y + hair },
                       paint->palette->grid);
        write_label(self, (i == 0 ? self->low : self->high).text, TL_LABEL_RIGHT, 0, self->plot.left - margin, y);
    }
    int mean_y = get_y(self, spread->mean_ns);
    tl_canvas_stripe(&paint->canvas, (TlBox){ self->plot.left, mean_y, self->plot.right, mean_y + hair }, 4 * hair,
                     8 * hair, paint->palette->border);
    if (MIN(mean_y - self->plot.top, self->plot.bottom - mean_y) > tl_paint_px(paint, LINE_HEIGHT) * 2 / 3 &&
        spread->max.ns > spread->min.ns)
        write_label(self, _("mean"), TL_LABEL_RIGHT, 0, self->plot.left - margin, mean_y);
    tl_canvas_fill(&paint->canvas,
                   (TlBox){ self->histogram.left - hair, self->plot.top, self->histogram.left, self->plot.bottom },
                   paint->palette->border);

    write_label(self, chart->title, TL_LABEL_BOLD, margin, self->plot.right, above);
    write_label(self, _("How often"), TL_LABEL_WHOLE, self->histogram.left, chart->width, above);
    write_label(self, "0", 0, self->plot.left, self->plot.right, below);
    write_label(self, tl_duration_format(tl_range_length(self->data->range)).text, TL_LABEL_RIGHT, self->plot.left,
                self->plot.right, below);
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
            tl_canvas_fill(canvas, get_dot(self, samples[i], size), palette->states[TL_STATE_RUNNING]);
            if (selection->kind == TL_ITEM_SAMPLE && selection->range.start_ns == samples[i]->range.start_ns)
                tl_canvas_outline(canvas, get_dot(self, samples[i], 3 * DOT), tl_paint_px(&self->paint, 2),
                                  palette->accent);
        }
    }
}

static void draw_histogram(const Frame *self, int height)
{
    const TlBucket *end = self->data->bins + TL_DISTRIBUTION_N_BINS;
    uint64_t most = 1;
    for (const TlBucket *bin = self->data->bins; bin < end; bin++)
        most = MAX(most, bin->count);
    for (const TlBucket *bin = self->data->bins; bin < end; bin++) {
        TlBox box = get_bin_box(self, bin);
        int width = (int)((double)bin->count / (double)most * (box.right - box.left));
        box.right = box.left + (bin->count > 0 ? MAX(width, tl_paint_px(&self->paint, 2)) : 0);
        tl_canvas_fill(&self->paint.canvas, box, self->paint.palette->states[TL_STATE_RUNNING]);
    }
    g_autofree char *digits = g_strdup_printf("%'lu", (unsigned long)most);
    write_label(self, digits, TL_LABEL_RIGHT, self->histogram.left, self->histogram.right,
                height - tl_paint_px(&self->paint, LINE_HEIGHT) / 2);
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
        draw_histogram(&frame, chart->height);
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
