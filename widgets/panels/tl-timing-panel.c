#include "tl-timing-panel.h"

#include "tl-chart-view.h"

#include <glib/gi18n.h>

enum {
    LEAST_TABLE_WIDTH = 560,
};

struct _TlTimingPanel {
    TlPanel parent_instance;
    GtkDropDown *metrics;
    TlChartView *chart;
    TlEntityId subject; /* of the chart */
};

G_DEFINE_FINAL_TYPE(TlTimingPanel, tl_timing_panel, TL_TYPE_PANEL)

/* The chart follows the selection to any task that has samples, and else stays, or shows the first that has. */
static void update_chart(TlPanel *panel)
{
    TlTimingPanel *self = TL_TIMING_PANEL(panel);
    TlDocument *document = tl_panel_get_document(panel);
    TlAnalysis *analysis = tl_results_get_analysis(document->results);
    TlMetric metric = gtk_drop_down_get_selected(self->metrics);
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
    TlMetric metric = gtk_drop_down_get_selected(TL_TIMING_PANEL(panel)->metrics);
    if (query != NULL)
        tl_panel_take_table(panel, tl_report_timing_of_metric(query, metric), false);
    update_chart(panel);
}

static void on_metric_chosen(TlPanel *panel)
{
    tl_panel_take_table(panel, NULL, true);
    update(panel);
}

static void tl_timing_panel_class_init(TlTimingPanelClass *klass)
{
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
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        gtk_string_list_take(
            names,
            g_strdup_printf(tl_metric_get_subject_kind(metric) == TL_ENTITY_TASK ? _("Tasks: %s") : _("Interrupts: %s"),
                            tl_metric_get_label(metric)));
    self->metrics = tl_panel_add_control(panel, gtk_drop_down_new(G_LIST_MODEL(names), NULL), _("What to Measure"),
                                         "notify::selected", G_CALLBACK(on_metric_chosen));
    self->chart = tl_chart_view_new(document);
    gtk_widget_set_size_request(GTK_WIDGET(tl_panel_get_view(panel)), LEAST_TABLE_WIDTH, -1);
    tl_panel_set_side(panel, GTK_WIDGET(self->chart));
    return GTK_WIDGET(self);
}
