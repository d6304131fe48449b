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

static void add_time(TlSheet *sheet, const char *title, const TlSpread *spread, int64_t ns, const TlSample *sample)
{
    TlCell *cell = tl_sheet_add(sheet, title, TL_CELL_DURATION, ns);
    cell->is_blank = spread->count == 0;
    if (sample != NULL && spread->count > 0)
        cell->target = tl_item_for_sample(sample);
}

static void add_worst(TlSheet *sheet, const TlSnapshot *snapshot, const TlSpread *spread)
{
    const TlSample *worst = tl_spread_get_worst(spread);
    TlCell *cell = tl_sheet_add(sheet, _("Maximum"), TL_CELL_DURATION, worst != NULL ? worst->ns : 0);
    cell->is_blank = worst == NULL;
    cell->is_bound = tl_spread_is_bound(spread, snapshot);
    if (worst != NULL)
        cell->target = tl_item_for_sample(worst);
}

static void add_row(TlSheet *sheet, const TlSnapshot *snapshot, const TlTiming *timing, TlMetric metric)
{
    const TlSpread *spread = &timing->spreads[metric];
    tl_sheet_add_entity(sheet, _("Name"), snapshot, timing->subject);
    tl_sheet_add(sheet, _("Count"), TL_CELL_NUMBER, (int64_t)spread->count);
    add_time(sheet, _("Minimum"), spread, spread->min.ns, &spread->min);
    add_time(sheet, _("Mean"), spread, spread->mean_ns, NULL);
    add_time(sheet, C_("percentile", "99th"), spread, spread->p99_ns, NULL);
    add_worst(sheet, snapshot, spread);
    tl_sheet_add_unless_zero(sheet, _("Left Out"), TL_CELL_NUMBER, (int64_t)timing->n_left_out);
    tl_sheet_end_row(sheet);
}

static const char *explain_emptiness(const TlSnapshot *snapshot, TlMetric metric)
{
    if (tl_metric_get_subject_kind(metric) == TL_ENTITY_INTERRUPT && !(snapshot->facts & TL_FACT_INTERRUPTS))
        return _("Interrupts are not recorded in this trace.");
    if (tl_jobs_explain_absence(snapshot) != NULL)
        return tl_jobs_explain_absence(snapshot);
    return snapshot->facts & TL_FACT_WAKE_UPS
               ? _("The trace holds no whole sample of this.")
               : _("This is not recorded: the trace does not say when tasks become ready.");
}

/* Rows without samples are left out, unless losses are to blame. */
static TlSheet *make_sheet(const TlAnalysis *analysis, TlMetric metric)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    TlSheet *sheet = tl_sheet_new(snapshot, explain_emptiness(snapshot, metric));
    bool has_left_out = false;
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        if (snapshot->entities[timing->subject].kind != tl_metric_get_subject_kind(metric) ||
            (tl_spread_get_worst(&timing->spreads[metric]) == NULL && timing->n_left_out == 0))
            continue;
        add_row(sheet, snapshot, timing, metric);
        has_left_out |= timing->n_left_out > 0;
    }
    tl_sheet_take_remark(
        sheet, g_strjoin(" ", tl_metric_get_definition(metric),
                         has_left_out ? _("What crosses a loss counts only towards the maximum.") : NULL, NULL));
    return tl_sheet_finish(sheet);
}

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
    const TlAnalysis *analysis = tl_panel_require_analysis(panel);
    if (analysis != NULL)
        tl_panel_take_sheet(panel, make_sheet(analysis, gtk_drop_down_get_selected(TL_TIMING_PANEL(panel)->metrics)),
                            false);
    update_chart(panel);
}

static void on_metric_chosen(TlPanel *panel)
{
    tl_panel_take_sheet(panel, NULL, true);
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
    gtk_widget_set_size_request(GTK_WIDGET(tl_panel_get_table(panel)), LEAST_TABLE_WIDTH, -1);
    tl_panel_set_side(panel, GTK_WIDGET(self->chart));
    return GTK_WIDGET(self);
}
