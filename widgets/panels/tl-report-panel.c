#include "tl-report-panel.h"

#include "tl-graph-view.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

enum {
    PATH_CHARS = 32,
};

typedef struct {
    TlSnapshot *snapshot;
    const TlReport *report;
    TlRange range;
    char *path;
} Request;

struct _TlReportPanel {
    TlPanel parent_instance;
    const TlReport *reports, *chosen, *shown;
    GtkDropDown *scope;
    GtkDropDown *menu; /* of the reports; or NULL */
    GtkEditable *path; /* this and its button: NULL unless a report takes one */
    GtkWidget *path_button;
    TlGraphView *graph; /* this and the next: NULL unless the reports are about flows */
    GtkWidget *graph_window;
    bool shows_graph;
    char *caption; /* of the graph */
    TlRange last_measure;
    TlWorker *worker;
    uint64_t n_events; /* at the last request */
};

G_DEFINE_FINAL_TYPE(TlReportPanel, tl_report_panel, TL_TYPE_PANEL)

static const TlReport messages = { "messages", N_("Messages"), tl_report_messages };

static void request_free(void *data)
{
    tl_snapshot_unref(((Request *)data)->snapshot);
    g_free(((Request *)data)->path);
    g_free(data);
}

static void *make(const void *data, TlProgress *progress)
{
    const Request *request = data;
    g_autoptr(TlQuery) query = tl_query_new(request->snapshot, request->range);
    query->progress = progress;
    query->path = g_strdup(request->path);
    TlTable *table = request->report->make(query);
    if (!tl_progress_is_cancelled(progress))
        tl_table_arrange(table);
    return table;
}

static void on_made(void *owner, const void *data, void *result)
{
    TlReportPanel *self = owner;
    const TlReport *report = ((const Request *)data)->report;
    TlTable *table = result;
    TlRange range = table->query->range;
    g_autofree char *own_remark = g_steal_pointer(&table->remark);
    const char *remark = own_remark != NULL ? own_remark : report->hint != NULL ? _(report->hint) : "";
    if (table->length > 0)
        table->remark = g_strdup_printf(_("Over %s. %s"), tl_duration_format(tl_range_length(range)).text, remark);
    tl_panel_queue_table(owner, table, report != self->shown);
    self->shown = report;
    if (self->shows_graph)
        tl_graph_view_show(self->graph, range);
}

static void show_caption(TlPanel *panel)
{
    TlReportPanel *self = TL_REPORT_PANEL(panel);
    if (self->shows_graph)
        tl_panel_set_remark(panel, self->caption != NULL ? self->caption : _("Counting…"));
}

static void refresh(TlPanel *panel)
{
    TlReportPanel *self = TL_REPORT_PANEL(panel);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    Request request = { tl_snapshot_ref(tl_panel_get_document(panel)->snapshot), self->chosen,
                        tl_panel_get_scope(panel) };
    if (self->path != NULL && gtk_editable_get_text(self->path)[0] != '\0')
        request.path = g_strdup(gtk_editable_get_text(self->path));
    /* Only a growing trace must let each report finish, or none ever would. */
    bool has_grown = request.snapshot->events.length != self->n_events;
    self->n_events = request.snapshot->events.length;
    if (self->shown != self->chosen)
        tl_panel_take_table(panel, tl_table_new_empty(_("Counting…")), true);
    (has_grown ? tl_worker_queue : tl_worker_start)(self->worker, g_memdup2(&request, sizeof request));
    if (request.snapshot->is_finished)
        tl_worker_skip_rest(self->worker);
}

/* Dragging a range is asking about it, and clearing it goes back to the whole. */
static void follow_measure(TlPanel *panel)
{
    TlReportPanel *self = TL_REPORT_PANEL(panel);
    TlRange measure;
    bool has_measure =
        tl_selection_get_measure(tl_panel_get_document(panel)->selection, &measure) && tl_range_length(measure) > 0;
    if (has_measure && (measure.start_ns != self->last_measure.start_ns || measure.end_ns != self->last_measure.end_ns))
        gtk_drop_down_set_selected(self->scope, TL_SCOPE_MEASURED);
    else if (!has_measure && gtk_drop_down_get_selected(self->scope) == TL_SCOPE_MEASURED)
        gtk_drop_down_set_selected(self->scope, TL_SCOPE_WHOLE);
    self->last_measure = has_measure ? measure : (TlRange){ 0 };
}

static void tl_report_panel_reset(TlPanel *panel)
{
    tl_worker_cancel(TL_REPORT_PANEL(panel)->worker);
}

static void choose(TlReportPanel *self, const TlReport *report, bool shows_graph)
{
    if (report == self->chosen && shows_graph == self->shows_graph)
        return;
    self->chosen = report;
    self->shows_graph = shows_graph;
    tl_panel_set_stand_in(TL_PANEL(self), shows_graph ? self->graph_window : NULL);
    if (self->path != NULL)
        gtk_widget_set_visible(self->path_button, report->takes_path);
    tl_worker_cancel(self->worker);
    refresh(TL_PANEL(self));
}

/* The graph takes the place of the table of the same flows, which stays there to be copied and saved. */
void tl_report_panel_choose(TlReportPanel *self, const char *key)
{
    bool is_graph = g_str_equal(key, "graph");
    const TlReport *report = self->reports;
    while (report->key != NULL && !g_str_equal(report->key, is_graph ? "flows" : key))
        report++;
    choose(self, report->key != NULL ? report : &messages, is_graph);
}

static void on_menu_changed(TlReportPanel *self)
{
    choose(self, &self->reports[gtk_drop_down_get_selected(self->menu)], false);
}

static void add_menu(TlReportPanel *self)
{
    GtkStringList *titles = gtk_string_list_new(NULL);
    for (const TlReport *report = self->reports; report->key != NULL; report++)
        gtk_string_list_append(titles, _(report->title));
    self->menu = tl_panel_add_control(TL_PANEL(self), gtk_drop_down_new(G_LIST_MODEL(titles), NULL), _("What to List"),
                                      "notify::selected", G_CALLBACK(on_menu_changed));
}

/* While there is a path, its button is coloured. */
static void on_path_changed(TlReportPanel *self)
{
    bool has_path = gtk_editable_get_text(self->path)[0] != '\0';
    (has_path ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->path_button, "accent");
    refresh(TL_PANEL(self));
}

static void add_path(TlReportPanel *self)
{
    self->path = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("First > Second > Third"), "width-chars",
                              PATH_CHARS, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->path), GTK_ACCESSIBLE_PROPERTY_LABEL, _("A Chain of Your Own"),
                                   -1);
    GtkWidget *popover = g_object_new(GTK_TYPE_POPOVER, "child", self->path, NULL);
    g_signal_connect_object(self->path, "search-changed", G_CALLBACK(on_path_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(self->path, "activate", G_CALLBACK(gtk_popover_popdown), popover);
    g_signal_connect_swapped(self->path, "stop-search", G_CALLBACK(gtk_popover_popdown), popover);
    self->path_button = tl_panel_add_control(
        TL_PANEL(self), g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "list-add-symbolic", "popover", popover, NULL),
        _("A Chain of Your Own"), NULL, NULL);
}

static void on_graph_shown(TlReportPanel *self, const char *caption)
{
    g_free(self->caption);
    self->caption = g_strdup(caption);
    show_caption(TL_PANEL(self));
}

static void add_graph(TlReportPanel *self)
{
    self->graph = tl_graph_view_new(tl_panel_get_document(TL_PANEL(self)));
    g_signal_connect_object(self->graph, "shown", G_CALLBACK(on_graph_shown), self, G_CONNECT_SWAPPED);
    self->graph_window =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->graph, "vexpand", TRUE, "visible", FALSE, NULL);
    g_object_ref_sink(self->graph_window);
}

static void tl_report_panel_dispose(GObject *object)
{
    g_clear_pointer(&TL_REPORT_PANEL(object)->worker, tl_worker_free);
    g_clear_pointer(&TL_REPORT_PANEL(object)->caption, g_free);
    g_clear_object(&TL_REPORT_PANEL(object)->graph_window);
    G_OBJECT_CLASS(tl_report_panel_parent_class)->dispose(object);
}

static void tl_report_panel_class_init(TlReportPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_report_panel_dispose;
    TL_PANEL_CLASS(klass)->reset = tl_report_panel_reset;
    TL_PANEL_CLASS(klass)->show_table = show_caption;
}

static void tl_report_panel_init(TlReportPanel *self)
{
    static const TlWorkerFuncs funcs = { make, on_made, request_free, (GDestroyNotify)tl_table_free };
    self->worker = tl_worker_new(&funcs, self);
}

GtkWidget *tl_report_panel_new(TlDocument *document, const char *title, const TlReport *reports, bool has_menu)
{
    TlReportPanel *self = g_object_new(TL_TYPE_REPORT_PANEL, NULL);
    while (reports->title == NULL)
        reports++;
    self->reports = self->chosen = reports;
    tl_panel_set_up(TL_PANEL(self), document, title);
    if (has_menu)
        add_menu(self);
    if (reports->takes_path) {
        add_path(self);
        add_graph(self);
    }
    tl_panel_observe(TL_PANEL(self), document->selection, follow_measure);
    self->scope = tl_panel_add_scope(TL_PANEL(self), G_CALLBACK(refresh));
    tl_panel_observe(TL_PANEL(self), document, refresh);
    return GTK_WIDGET(self);
}
