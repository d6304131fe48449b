#include "tl-timing-panel.h"

#include "tl-chart-view.h"
#include "tl-interval-dialog.h"

#include <glib/gi18n.h>

enum {
    LEAST_TABLE_WIDTH = 380,         /* with the chart's, it also gives their shares of a wider window */
    MOST_TRIED_ROWS = 200,           /* for a first chart */
    ALL_MEASURES = TL_N_ALL_METRICS, /* the choices besides the metrics */
    BY_TASK,
};

struct _TlTimingPanel {
    TlPanel parent_instance;
    TlEntityKind kind;
    GtkDropDown *measures;
    guint choices[BY_TASK + 1]; /* as the drop-down lists them */
    bool is_listing;
    bool awaits_new_rows;
    TlChartView *chart;
    TlMetric metric;    /* this and the next two: of the chart */
    TlEntityId subject; /* none until the user has selected one */
    char *region_name;  /* the same, for a metric of regions; or NULL */
};

G_DEFINE_FINAL_TYPE(TlTimingPanel, tl_timing_panel, TL_TYPE_PANEL)

static guint get_choice(TlTimingPanel *self)
{
    return self->choices[gtk_drop_down_get_selected(self->measures)];
}

static TlTarget get_target(TlTable *table, int64_t row)
{
    const TlCell *cells = table != NULL && row >= 0 ? tl_table_get_row(table, row) : NULL;
    return cells != NULL ? cells[table->shown[0].index].target : (TlTarget){ 0 };
}

static const TlRegionTiming *find_region(const TlAnalysis *analysis, const char *name)
{
    for (guint i = 0; name != NULL && i < analysis->regions->len; i++)
        if (g_str_equal(g_array_index(analysis->regions, TlRegionTiming, i).name, name))
            return &g_array_index(analysis->regions, TlRegionTiming, i);
    return NULL;
}

static const char *get_name(TlTable *table, int64_t row)
{
    const TlCell *cells = table != NULL ? tl_table_get_row(table, row) : NULL;
    return cells != NULL ? cells[table->shown[0].index].text : NULL;
}

static void update_region_chart(TlTimingPanel *self, TlAnalysis *analysis)
{
    const TlRegionTiming *region = find_region(analysis, self->region_name);
    if (region == NULL || region->duration.count == 0)
        region = find_region(analysis, get_name(tl_panel_get_table(TL_PANEL(self)), 0));
    tl_chart_view_show_region(self->chart, analysis, region != NULL && region->duration.count > 0 ? region : NULL,
                              self->metric);
}

static bool has_samples(const TlTiming *timing, TlMetric metric)
{
    return timing != NULL && tl_metric_get_subject_kind(metric) != TL_ENTITY_REGION &&
           timing->spreads[metric].count > 0;
}

/* Among all measures, the chosen one if it has samples, or else the first that has. */
static bool show_chart_of(TlTimingPanel *self, TlAnalysis *analysis, TlEntityId subject)
{
    const TlTiming *timing = tl_timing_find(analysis->timings, subject);
    TlMetric metric = self->metric;
    for (TlMetric other = 0; get_choice(self) == ALL_MEASURES && !has_samples(timing, metric) && other < TL_N_METRICS;
         other++)
        metric = tl_metric_get_subject_kind(other) == self->kind ? other : metric;
    if (has_samples(timing, metric))
        tl_chart_view_show(self->chart, analysis, subject, metric);
    return has_samples(timing, metric);
}

/* The first row that has samples of the chosen measure, or else the first of all; but never the recorder's. */
static TlEntityId find_default_subject(TlTimingPanel *self, const TlAnalysis *analysis)
{
    TlTable *table = tl_panel_get_table(TL_PANEL(self));
    TlEntityId first = TL_NO_ENTITY;
    for (int64_t row = 0; table != NULL && row < (int64_t)MIN(table->length, MOST_TRIED_ROWS); row++) {
        TlEntityId subject = get_target(table, row).entity;
        if (tl_entity_is_overhead(tl_snapshot_get_entity(analysis->snapshot, subject)))
            continue;
        if (has_samples(tl_timing_find(analysis->timings, subject), self->metric))
            return subject;
        first = first != TL_NO_ENTITY ? first : subject;
    }
    return first;
}

static void update_chart(TlPanel *panel)
{
    TlTimingPanel *self = TL_TIMING_PANEL(panel);
    TlAnalysis *analysis = tl_results_get_analysis(tl_panel_get_document(panel)->results);
    if (analysis != NULL && self->kind == TL_ENTITY_REGION)
        update_region_chart(self, analysis);
    else if (analysis == NULL || !(show_chart_of(self, analysis, self->subject) ||
                                   show_chart_of(self, analysis, find_default_subject(self, analysis))))
        tl_chart_view_show(self->chart, NULL, TL_NO_ENTITY, self->metric);
}

static bool is_row_of_chart(TlTimingPanel *self, int64_t row)
{
    TlTable *table = tl_panel_get_table(TL_PANEL(self));
    return self->kind == TL_ENTITY_REGION ? g_strcmp0(get_name(table, row), self->region_name) == 0
                                          : get_target(table, row).entity == self->subject;
}

static void select_row_of_chart(TlTimingPanel *self)
{
    TlTableView *view = tl_panel_get_view(TL_PANEL(self));
    TlTable *table = tl_panel_get_table(TL_PANEL(self));
    int64_t row = tl_table_view_get_selected(view);
    if (table != NULL && (row < 0 || !is_row_of_chart(self, row)))
        tl_table_view_select(view, tl_report_timing_find_row(table, self->subject, self->region_name));
}

/* Returns whether the selection is about something of the kind that is listed. */
static bool note_selection(TlTimingPanel *self)
{
    TlDocument *document = tl_panel_get_document(TL_PANEL(self));
    const TlAnalysis *analysis = tl_results_get_analysis(document->results);
    TlItem item = tl_selection_get_item(document->selection);
    if (analysis == NULL || item.kind == TL_ITEM_NONE)
        return false;
    if (item.kind == TL_ITEM_SAMPLE && get_choice(self) == ALL_MEASURES &&
        tl_metric_get_subject_kind(item.index) == self->kind)
        self->metric = item.index;
    if (self->kind == TL_ENTITY_REGION) {
        const TlRegionTiming *region =
            tl_regions_find_call(analysis->regions, analysis->snapshot, item.lane, item.range);
        if (region != NULL) {
            g_free(self->region_name);
            self->region_name = g_strdup(region->name);
        }
        return region != NULL;
    }
    TlEntityId subject = tl_selection_get_subject(document->selection);
    bool is_listed = document->snapshot->entities[subject].kind == self->kind;
    self->subject = is_listed ? subject : self->subject;
    return is_listed;
}

static void follow_selection(TlPanel *panel)
{
    if (note_selection(TL_TIMING_PANEL(panel)))
        select_row_of_chart(TL_TIMING_PANEL(panel));
    update_chart(panel);
}

/* Later tables keep the selected row by themselves, and must not scroll back to it. */
static void tl_timing_panel_show_table(TlPanel *panel)
{
    TlTimingPanel *self = TL_TIMING_PANEL(panel);
    if (self->awaits_new_rows && tl_panel_get_table(panel)->length > 0) {
        self->awaits_new_rows = false;
        follow_selection(panel);
    } else {
        update_chart(panel);
    }
}

static void update(TlPanel *panel)
{
    TlTimingPanel *self = TL_TIMING_PANEL(panel);
    g_autoptr(TlQuery) query = tl_panel_query_analysis(panel);
    guint choice = get_choice(self);
    if (query != NULL)
        tl_panel_queue_table(panel,
                             choice == BY_TASK        ? tl_report_regions_by_task(query)
                             : choice == ALL_MEASURES ? tl_report_timing_overview(query, self->kind)
                                                      : tl_report_timing_of_metric(query, choice),
                             false);
}

static void on_measure_chosen(TlTimingPanel *self)
{
    if (self->is_listing)
        return;
    guint choice = get_choice(self);
    self->metric = choice < ALL_MEASURES ? choice : self->choices[self->kind != TL_ENTITY_REGION];
    self->awaits_new_rows = true;
    tl_panel_take_table(TL_PANEL(self), NULL, true);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        update(TL_PANEL(self));
}

static void add_choice(TlTimingPanel *self, GtkStringList *names, guint choice, const char *name)
{
    self->choices[g_list_model_get_n_items(G_LIST_MODEL(names))] = choice;
    gtk_string_list_append(names, name);
}

void tl_timing_panel_set_kind(TlTimingPanel *self, TlEntityKind kind)
{
    if (kind == self->kind)
        return;
    self->kind = kind;
    self->subject = TL_NO_ENTITY;
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    if (kind != TL_ENTITY_REGION)
        add_choice(self, names, ALL_MEASURES, _("All Measures"));
    for (TlMetric metric = 0; metric < TL_N_ALL_METRICS; metric++)
        if (tl_metric_get_subject_kind(metric) == kind)
            add_choice(self, names, metric, tl_metric_get_label(metric));
    if (kind == TL_ENTITY_REGION)
        add_choice(self, names, BY_TASK, _("By task"));
    self->is_listing = true;
    gtk_drop_down_set_model(self->measures, G_LIST_MODEL(names));
    self->is_listing = false;
    on_measure_chosen(self);
}

static void on_interval_defined(GtkWidget *owner, const char *name, const char *from, const char *to)
{
    TlTimingPanel *self = TL_TIMING_PANEL(owner);
    gtk_widget_activate_action(owner, "view.panel", "s", "regions");
    tl_results_add_interval(tl_panel_get_document(TL_PANEL(self))->results, name, from, to);
    g_free(self->region_name);
    self->region_name = g_strdup(name);
}

static void on_add_interval(GtkWidget *self)
{
    tl_ask_for_interval(self, on_interval_defined);
}

static void tl_timing_panel_reset(TlPanel *panel)
{
    TL_TIMING_PANEL(panel)->subject = TL_NO_ENTITY;
    update_chart(panel);
}

static void tl_timing_panel_finalize(GObject *object)
{
    g_free(TL_TIMING_PANEL(object)->region_name);
    G_OBJECT_CLASS(tl_timing_panel_parent_class)->finalize(object);
}

static void tl_timing_panel_class_init(TlTimingPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_timing_panel_finalize;
    TL_PANEL_CLASS(klass)->reset = tl_timing_panel_reset;
    TL_PANEL_CLASS(klass)->show_table = tl_timing_panel_show_table;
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
    tl_panel_observe(panel, document->selection, follow_selection);
    self->measures = tl_panel_add_control(panel, gtk_drop_down_new(NULL, NULL), _("What to Measure"),
                                          "notify::selected", G_CALLBACK(on_measure_chosen));
    tl_panel_add_control(panel, gtk_button_new_from_icon_name("list-add-symbolic"), _("Add an Interval…"), "clicked",
                         G_CALLBACK(on_add_interval));
    self->chart = tl_chart_view_new(document);
    gtk_widget_set_size_request(GTK_WIDGET(tl_panel_get_view(panel)), LEAST_TABLE_WIDTH, -1);
    tl_panel_set_side(panel, GTK_WIDGET(self->chart));
    tl_timing_panel_set_kind(self, TL_ENTITY_TASK);
    return GTK_WIDGET(self);
}
