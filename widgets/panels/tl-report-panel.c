#include "tl-report-panel.h"

#include "tl-graph-view.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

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
    GtkEditable *path;  /* NULL unless a report takes one */
    TlGraphView *graph; /* this and the next: NULL unless the reports are about flows */
    GtkWidget *graph_window;
    char *caption; /* of the graph */
    TlRange last_measure;
    TlWorker *worker;
    uint64_t n_events; /* at the last request */
};

G_DEFINE_FINAL_TYPE(TlReportPanel, tl_report_panel, TL_TYPE_PANEL)

static void request_free(void *data)
{
    tl_snapshot_unref(((Request *)data)->snapshot);
    g_free(((Request *)data)->path);
    g_free(data);
}

static bool shows_graph(const TlReportPanel *self)
{
    return self->graph_window != NULL && gtk_widget_get_visible(self->graph_window);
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
    tl_panel_take_table(owner, table, report != self->shown);
    self->shown = report;
    const char *remark = table->remark != NULL ? table->remark : report->hint != NULL ? _(report->hint) : "";
    g_autofree char *with_range =
        g_strdup_printf(_("Over %s. %s"), tl_duration_format(tl_range_length(table->query->range)).text, remark);
    tl_panel_set_remark(owner, table->length == 0 ? "" : self->scope != NULL ? with_range : remark);
    if (shows_graph(self)) {
        tl_panel_set_remark(owner, self->caption != NULL ? self->caption : _("Counting…"));
        tl_graph_view_show(self->graph, table->query->range);
    }
}

static void refresh(TlPanel *panel)
{
    TlReportPanel *self = TL_REPORT_PANEL(panel);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    Request request = { tl_snapshot_ref(tl_panel_get_document(panel)->snapshot), self->chosen,
                        tl_panel_get_scope(panel) };
    if (self->path != NULL) {
        gtk_widget_set_visible(GTK_WIDGET(self->path), self->chosen->takes_path);
        request.path =
            gtk_editable_get_text(self->path)[0] != '\0' ? g_strdup(gtk_editable_get_text(self->path)) : NULL;
    }
    /* Only a growing trace must let each report finish, or none ever would. */
    bool has_grown = request.snapshot->events.length != self->n_events;
    self->n_events = request.snapshot->events.length;
    if (self->shown != self->chosen)
        tl_panel_set_remark(panel, _("Counting…"));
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

static void on_report_toggled(TlReportPanel *self, GtkToggleButton *button)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    self->chosen = &self->reports[GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "index"))];
    if (self->graph_window != NULL) {
        bool is_graph = g_object_get_data(G_OBJECT(button), "graph") != NULL;
        gtk_widget_set_visible(self->graph_window, is_graph);
        gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(tl_panel_get_view(TL_PANEL(self)))), !is_graph);
    }
    tl_worker_cancel(self->worker);
    refresh(TL_PANEL(self));
}

static GtkWidget *add_toggle(TlReportPanel *self, const char *label, size_t index, GtkWidget *first)
{
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "group", first, "active", first == NULL,
                                     "has-frame", FALSE, NULL);
    g_object_set_data(G_OBJECT(button), "index", GUINT_TO_POINTER(index));
    return tl_panel_add_control(TL_PANEL(self), button, NULL, "toggled", G_CALLBACK(on_report_toggled));
}

static void on_graph_shown(TlReportPanel *self, const char *caption)
{
    g_free(self->caption);
    self->caption = g_strdup(caption);
    if (shows_graph(self))
        tl_panel_set_remark(TL_PANEL(self), caption);
}

/* The graph takes the place of the table of the same flows, which stays there to be copied and saved. */
static void add_graph(TlReportPanel *self, size_t index, GtkWidget *first)
{
    self->graph = tl_graph_view_new(tl_panel_get_document(TL_PANEL(self)));
    g_signal_connect_object(self->graph, "shown", G_CALLBACK(on_graph_shown), self, G_CONNECT_SWAPPED);
    self->graph_window =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->graph, "vexpand", TRUE, "visible", FALSE, NULL);
    tl_panel_set_side(TL_PANEL(self), self->graph_window);
    g_object_set_data(G_OBJECT(add_toggle(self, _("Graph"), index, first)), "graph", self->graph);
}

static void tl_report_panel_dispose(GObject *object)
{
    g_clear_pointer(&TL_REPORT_PANEL(object)->worker, tl_worker_free);
    g_clear_pointer(&TL_REPORT_PANEL(object)->caption, g_free);
    G_OBJECT_CLASS(tl_report_panel_parent_class)->dispose(object);
}

static void tl_report_panel_class_init(TlReportPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_report_panel_dispose;
    TL_PANEL_CLASS(klass)->reset = tl_report_panel_reset;
}

static void tl_report_panel_init(TlReportPanel *self)
{
    static const TlWorkerFuncs funcs = { make, on_made, request_free, (GDestroyNotify)tl_table_free };
    self->worker = tl_worker_new(&funcs, self);
}

GtkWidget *tl_report_panel_new(TlDocument *document, const char *title, const TlReport *reports, bool has_scope)
{
    TlReportPanel *self = g_object_new(TL_TYPE_REPORT_PANEL, NULL);
    while (reports->title == NULL)
        reports++;
    self->reports = self->chosen = reports;
    tl_panel_set_up(TL_PANEL(self), document, title);
    GtkWidget *first = NULL;
    for (size_t i = 0; reports[1].title != NULL && reports[i].title != NULL; i++) {
        GtkWidget *button = add_toggle(self, _(reports[i].title), i, first);
        first = first != NULL ? first : button;
        if (g_str_equal(reports[i].key, "flows"))
            add_graph(self, i, first);
    }
    if (has_scope) {
        tl_panel_observe(TL_PANEL(self), document->selection, follow_measure);
        self->scope = tl_panel_add_scope(TL_PANEL(self), G_CALLBACK(refresh));
    }
    if (reports->takes_path) {
        GtkWidget *entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("First > Second > Third"), NULL);
        self->path = tl_panel_add_control(TL_PANEL(self), entry, _("A Chain of Your Own"), "search-changed",
                                          G_CALLBACK(refresh));
    }
    tl_panel_observe(TL_PANEL(self), document, refresh);
    return GTK_WIDGET(self);
}
