#include "tl-chart-view.h"

#include "tl-allowed.h"
#include "tl-chart.h"
#include "tl-go-to.h"
#include "tl-naming.h"
#include "tl-text.h"
#include "tl-widget-painter.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

enum {
    LEAST_WIDTH = 240,
};

typedef struct {
    TlAnalysis *analysis;
    TlEntityId subject;
    TlMetric metric;
    const TlRegionTiming *region; /* in place of a subject */
} Request;

struct _TlChartView {
    GtkWidget parent_instance;
    TlDocument *document;
    TlWidgetPainter painter;
    TlWorker *worker;
    Request *asked;
    TlDistribution *distribution;
    char *title, *figures;
    TlAllowed allowed;
};

G_DEFINE_FINAL_TYPE(TlChartView, tl_chart_view, GTK_TYPE_WIDGET)

static Request *request_copy(const Request *request)
{
    tl_analysis_ref(request->analysis);
    return g_memdup2(request, sizeof *request);
}

static void request_free(void *request)
{
    tl_analysis_unref(((Request *)request)->analysis);
    g_free(request);
}

static void *distribute(const void *data, TlProgress *progress)
{
    const Request *request = data;
    if (request->region != NULL)
        return tl_distribution_new_for_region(request->analysis->snapshot, request->region, request->metric, progress);
    return tl_distribution_new(request->analysis->snapshot,
                               tl_timing_find(request->analysis->timings, request->subject), request->metric, progress);
}

static char *dup_figures(const TlSpread *spread)
{
    return g_strdup_printf(_("min %s · mean %s · 99th %s · max %s"), tl_duration_format(spread->min.ns).text,
                           tl_duration_format(spread->mean_ns).text, tl_duration_format(spread->p99_ns).text,
                           tl_duration_format(spread->max.ns).text);
}

static void describe(TlChartView *self)
{
    g_autofree char *limit = self->allowed.most_ns != TL_TIME_MAX
                                 ? g_strdup_printf(_("Limit %s"), tl_duration_format_exact(self->allowed.most_ns).text)
                                 : NULL;
    g_autofree char *text = g_strjoin(" · ", self->title, self->figures, limit, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void on_distributed(void *owner, const void *data, void *distribution)
{
    TlChartView *self = owner;
    const Request *request = data;
    g_free(self->distribution);
    g_free(self->title);
    g_free(self->figures);
    self->distribution = distribution;
    const TlSnapshot *snapshot = request->analysis->snapshot;
    const TlRegionTiming *region = request->region;
    g_autoptr(GString) name = g_string_new(NULL);
    if (region != NULL)
        tl_text_append_printable(name, region->name);
    else
        tl_snapshot_append_title(snapshot, request->subject, name);
    const TlTiming *timing = region == NULL ? tl_timing_find(request->analysis->timings, request->subject) : NULL;
    g_autofree char *note = region != NULL ? tl_region_dup_note(snapshot, region, request->metric)
                                           : tl_timing_dup_note(snapshot, timing, request->metric);
    self->title = g_strjoin(" · ", name->str, tl_metric_get_label(request->metric), note, NULL);
    self->figures = dup_figures(&self->distribution->spread);
    self->allowed = tl_allowed_find(request->analysis->rules, snapshot, timing, region, request->metric);
    describe(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static const char *get_region_name(const Request *request)
{
    return request->region != NULL ? request->region->name : NULL;
}

static void show(TlChartView *self, const Request *request)
{
    const Request *asked = self->asked;
    bool is_same_chart = asked != NULL && asked->subject == request->subject && asked->metric == request->metric &&
                         get_region_name(asked) == get_region_name(request);
    if (is_same_chart && asked->analysis == request->analysis)
        return;
    g_clear_pointer(&self->asked, request_free);
    bool has_chart = request->subject != TL_NO_ENTITY || request->region != NULL;
    gtk_widget_set_visible(GTK_WIDGET(self), has_chart);
    if (!has_chart) {
        tl_worker_cancel(self->worker);
        g_clear_pointer(&self->distribution, g_free);
        return;
    }
    self->asked = request_copy(request);
    (is_same_chart ? tl_worker_queue : tl_worker_start)(self->worker, request_copy(request));
    if (request->analysis->snapshot->is_finished)
        tl_worker_skip_rest(self->worker);
}

void tl_chart_view_show(TlChartView *self, TlAnalysis *analysis, TlEntityId subject, TlMetric metric)
{
    show(self, &(Request){ analysis, subject, metric });
}

void tl_chart_view_show_region(TlChartView *self, TlAnalysis *analysis, const TlRegionTiming *region, TlMetric metric)
{
    show(self, &(Request){ analysis, TL_NO_ENTITY, metric, region });
}

static TlChart get_chart(TlChartView *self)
{
    TlScene scene = tl_widget_painter_get_scene(&self->painter, self->document);
    return (TlChart){ self->distribution,
                      self->title,
                      scene.width,
                      scene.height,
                      tl_viewport_get_range(&scene.viewport),
                      scene.selection,
                      self->figures,
                      MAX(self->allowed.least_ns, 0),
                      self->allowed.most_ns != TL_TIME_MAX ? self->allowed.most_ns : 0 };
}

static void tl_chart_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlChartView *self = TL_CHART_VIEW(widget);
    if (self->distribution == NULL)
        return;
    TlChart chart = get_chart(self);
    cairo_t *cr = tl_widget_painter_begin(&self->painter, chart.width, chart.height);
    if (cr == NULL)
        return;
    tl_painter_draw_chart(tl_widget_painter_get_painter(&self->painter), cr, &chart);
    tl_widget_painter_end(&self->painter, cr, snapshot);
}

static const TlSample *find_sample(TlChartView *self, double x, double y, const TlBucket **bin)
{
    if (self->distribution == NULL)
        return NULL;
    TlChart chart = get_chart(self);
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    return tl_painter_find_sample(tl_widget_painter_get_painter(&self->painter), &chart, x * scale, y * scale, bin);
}

static void on_pressed(TlChartView *self, int n_presses G_GNUC_UNUSED, double x, double y)
{
    const TlBucket *bin;
    const TlSample *sample = find_sample(self, x, y, &bin);
    if (sample != NULL)
        tl_go_to_item(self->document, tl_item_for_sample(sample));
}

static gboolean tl_chart_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    TlChartView *self = TL_CHART_VIEW(widget);
    const TlBucket *bin;
    const TlSample *sample = by_keyboard ? NULL : find_sample(self, x, y, &bin);
    if (sample == NULL)
        return FALSE;
    TlTimeText value = tl_duration_format_exact(sample->ns);
    g_autofree char *text =
        bin != NULL ? g_strdup_printf(_("From %s to %s: %'lu"), tl_duration_format_exact(bin->min.ns).text, value.text,
                                      (unsigned long)bin->count)
                    : g_strdup_printf(
                          _("%s, at %s"), value.text,
                          tl_duration_format_exact(sample->range.start_ns - self->distribution->range.start_ns).text);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void tl_chart_view_finalize(GObject *object)
{
    TlChartView *self = TL_CHART_VIEW(object);
    tl_worker_free(self->worker);
    tl_widget_painter_clear(&self->painter);
    g_clear_pointer(&self->asked, request_free);
    g_free(self->distribution);
    g_free(self->title);
    g_free(self->figures);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(tl_chart_view_parent_class)->finalize(object);
}

static void tl_chart_view_class_init(TlChartViewClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_chart_view_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = tl_chart_view_snapshot;
    GTK_WIDGET_CLASS(klass)->query_tooltip = tl_chart_view_query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void tl_chart_view_init(TlChartView *self)
{
    static const TlWorkerFuncs funcs = { distribute, on_distributed, request_free, g_free };
    self->worker = tl_worker_new(&funcs, self);
    tl_widget_painter_init(&self->painter, GTK_WIDGET(self));
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Chart"), -1);
}

TlChartView *tl_chart_view_new(TlDocument *document)
{
    TlChartView *self = g_object_new(TL_TYPE_CHART_VIEW, "has-tooltip", TRUE, "width-request", LEAST_WIDTH, NULL);
    self->document = g_object_ref(document);
    tl_document_observe_scene(document, G_CALLBACK(gtk_widget_queue_draw), self);
    return self;
}
