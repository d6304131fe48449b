#include "tl-timing-panel.h"

#include "tl-chart-view.h"
#include "tl-interval-dialog.h"

#include <glib/gi18n.h>

enum {
    LEAST_TABLE_WIDTH = 560,
    BY_TASK = TL_N_ALL_METRICS, /* the choice that follows the metrics */
};

struct _TlTimingPanel {
    TlPanel parent_instance;
    GtkDropDown *metrics;
    TlChartView *chart;
    TlEntityId subject; /* of the chart */
    char *region_name;  /* the same, for a metric of regions; or NULL */
};

G_DEFINE_FINAL_TYPE(TlTimingPanel, tl_timing_panel, TL_TYPE_PANEL)

static TlMetric get_metric(TlTimingPanel *self)
{
    guint choice = gtk_drop_down_get_selected(self->metrics);
    return choice < BY_TASK ? choice : TL_METRIC_CALL_DURATION;
}

static void update_region_chart(TlTimingPanel *self, TlAnalysis *analysis, TlItem item)
{
    const TlRegionTiming *chosen = tl_regions_find_call(analysis->regions, analysis->snapshot, item.lane, item.range);
    const TlRegionTiming *other = NULL;
    for (guint i = 0; i < analysis->regions->len; i++) {
        const TlRegionTiming *region = &g_array_index(analysis->regions, TlRegionTiming, i);
        if (region->duration.count > 0 && (other == NULL || g_strcmp0(region->name, self->region_name) == 0))
            other = region;
    }
    chosen = chosen != NULL && chosen->duration.count > 0 ? chosen : other;
    g_free(self->region_name);
    self->region_name = g_strdup(chosen != NULL ? chosen->name : NULL);
    tl_chart_view_show_region(self->chart, analysis, chosen, get_metric(self));
}

/* The chart follows the selection to any task that has samples, and else stays, or shows the first that has. */
static void update_chart(TlPanel *panel)
{
    TlTimingPanel *self = TL_TIMING_PANEL(panel);
    TlDocument *document = tl_panel_get_document(panel);
    TlAnalysis *analysis = tl_results_get_analysis(document->results);
    TlMetric metric = get_metric(self);
    if (analysis != NULL && tl_metric_get_subject_kind(metric) == TL_ENTITY_REGION) {
        update_region_chart(self, analysis, tl_selection_get_item(document->selection));
        return;
    }
    const TlEntityId wishes[] = { tl_selection_get_subject(document->selection), self->subject };
    const TlTiming *chosen = NULL;
    for (size_t i = 0; analysis != NULL && chosen == NULL && i < G_N_ELEMENTS(wishes) + analysis->timings->len; i++) {
        const TlTiming *timing = i < G_N_ELEMENTS(wishes)
                                     ? tl_timing_find(analysis->timings, wishes[i])
                                     : &g_array_index(analysis->timings, TlTiming, i - G_N_ELEMENTS(wishes));
        chosen = timing != NULL && timing->spreads[metric].count > 0 ? timing : NULL;
    }
    self->subject = chosen != NULL ? chosen->subject : TL_NO_ENTITY;
    tl_chart_view_show(self->chart, analysis, self->subject, metric);
}

static void update(TlPanel *panel)
{
    g_autoptr(TlQuery) query = tl_panel_query_analysis(panel);
    TlTimingPanel *self = TL_TIMING_PANEL(panel);
    bool is_by_task = gtk_drop_down_get_selected(self->metrics) == BY_TASK;
    if (query != NULL)
        tl_panel_take_table(
            panel, is_by_task ? tl_report_regions_by_task(query) : tl_report_timing_of_metric(query, get_metric(self)),
            false);
    update_chart(panel);
}

static void on_metric_chosen(TlPanel *panel)
{
    tl_panel_take_table(panel, NULL, true);
    update(panel);
}

static void on_interval_defined(GtkWidget *owner, const char *name, const char *from, const char *to)
{
    TlTimingPanel *self = TL_TIMING_PANEL(owner);
    gtk_drop_down_set_selected(self->metrics, TL_METRIC_CALL_DURATION);
    tl_results_add_interval(tl_panel_get_document(TL_PANEL(self))->results, name, from, to);
    g_clear_pointer(&self->region_name, g_free); /* so the chart goes to the first, which is one of the user's own */
}

static void on_add_interval(GtkWidget *self)
{
    tl_ask_for_interval(self, on_interval_defined);
}

static void tl_timing_panel_finalize(GObject *object)
{
    g_free(TL_TIMING_PANEL(object)->region_name);
    G_OBJECT_CLASS(tl_timing_panel_parent_class)->finalize(object);
}

static void tl_timing_panel_class_init(TlTimingPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_timing_panel_finalize;
    TL_PANEL_CLASS(klass)->reset = update_chart;
}

static void tl_timing_panel_init(TlTimingPanel *self G_GNUC_UNUSED)
{
}

GtkWidget *tl_timing_panel_new(TlDocument *document, const char *title)
{
    TlTimingPanel *self = g_object_new(TL_TYPE_TIMING_PANEL, NULL);
    TlPanel *panel = TL_PANEL(self);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->results, update);
    tl_panel_observe(panel, document->selection, update_chart);
    GtkStringList *names = gtk_string_list_new(NULL);
    for (TlMetric metric = 0; metric < TL_N_ALL_METRICS; metric++) {
        TlEntityKind kind = tl_metric_get_subject_kind(metric);
        gtk_string_list_take(names, g_strdup_printf(kind == TL_ENTITY_TASK        ? _("Tasks: %s")
                                                    : kind == TL_ENTITY_INTERRUPT ? _("Interrupts: %s")
                                                                                  : _("Regions: %s"),
                                                    tl_metric_get_label(metric)));
    }
    gtk_string_list_take(names, g_strdup_printf(_("Regions: %s"), _("By task")));
    self->metrics = tl_panel_add_control(panel, gtk_drop_down_new(G_LIST_MODEL(names), NULL), _("What to Measure"),
                                         "notify::selected", G_CALLBACK(on_metric_chosen));
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Add an Interval…")), NULL, "clicked",
                         G_CALLBACK(on_add_interval));
    self->chart = tl_chart_view_new(document);
    gtk_widget_set_size_request(GTK_WIDGET(tl_panel_get_view(panel)), LEAST_TABLE_WIDTH, -1);
    tl_panel_set_side(panel, GTK_WIDGET(self->chart));
    return GTK_WIDGET(self);
}
