#include "tl-compare-panel.h"

#include "tl-worker.h"

#include <glib/gi18n.h>

static const int thresholds_percent[] = { 1, 5, 10, 25, 50, 100 };

enum {
    DEFAULT_THRESHOLD = 2,
};

struct _TlComparePanel {
    TlPanel parent_instance;
    GtkDropDown *threshold;
    TlWorker *worker; /* since chains are measured only to be compared */
};

typedef struct {
    TlAnalysis *before, *after;
    TlThreshold threshold;
    char *title;
} Request;

G_DEFINE_FINAL_TYPE(TlComparePanel, tl_compare_panel, TL_TYPE_PANEL)

static void request_free(void *data)
{
    Request *request = data;
    tl_analysis_unref(request->before);
    tl_analysis_unref(request->after);
    g_free(request->title);
    g_free(request);
}

static void *compare(const void *data, TlProgress *progress G_GNUC_UNUSED)
{
    const Request *request = data;
    g_autoptr(TlQuery) query = tl_query_new_for_analysis(request->after);
    g_autoptr(GArray) changes = tl_comparison_list(request->before, request->after, request->threshold);
    TlTable *table = tl_report_changes(query, request->before, changes, true);
    table->remark = g_strdup_printf(_("Before is “%s”"), request->title);
    return table;
}

static void on_compared(void *owner, const void *request G_GNUC_UNUSED, void *table)
{
    tl_panel_queue_table(owner, table, false);
}

static void cancel(TlPanel *panel)
{
    tl_worker_cancel(TL_COMPARE_PANEL(panel)->worker);
}

static void update(TlPanel *panel)
{
    TlComparePanel *self = TL_COMPARE_PANEL(panel);
    g_autoptr(TlQuery) query = tl_panel_query_analysis(panel);
    const char *title;
    TlAnalysis *before = tl_results_get_baseline(tl_panel_get_document(panel)->results, &title);
    if (query == NULL || before == NULL) {
        cancel(panel);
        if (query != NULL)
            tl_panel_take_table(
                panel,
                tl_table_new_empty(
                    _("Choose an earlier trace to see what has changed since. Tasks are matched by name.")),
                false);
        return;
    }
    int64_t percent = thresholds_percent[gtk_drop_down_get_selected(self->threshold)];
    Request request = { tl_analysis_ref(before),
                        tl_analysis_ref(query->analysis),
                        { .share = percent * TL_WHOLE_SHARE / 100 },
                        g_strdup(title) };
    (query->snapshot->is_finished ? tl_worker_start : tl_worker_queue)(self->worker,
                                                                       g_memdup2(&request, sizeof request));
}

static void on_choose(GtkWidget *self)
{
    gtk_widget_activate_action(self, "tab.compare", NULL);
}

static void tl_compare_panel_dispose(GObject *object)
{
    g_clear_pointer(&TL_COMPARE_PANEL(object)->worker, tl_worker_free);
    G_OBJECT_CLASS(tl_compare_panel_parent_class)->dispose(object);
}

static void tl_compare_panel_class_init(TlComparePanelClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_compare_panel_dispose;
    TL_PANEL_CLASS(klass)->reset = cancel;
}

static void tl_compare_panel_init(TlComparePanel *self)
{
    static const TlWorkerFuncs funcs = { compare, on_compared, request_free, (GDestroyNotify)tl_table_free };
    self->worker = tl_worker_new(&funcs, self);
}

GtkWidget *tl_compare_panel_new(TlDocument *document, const char *title)
{
    TlComparePanel *self = g_object_new(TL_TYPE_COMPARE_PANEL, NULL);
    TlPanel *panel = TL_PANEL(self);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->results, update);
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Choose an Earlier Trace…")), NULL, "clicked",
                         G_CALLBACK(on_choose));
    GtkStringList *names = gtk_string_list_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(thresholds_percent); i++)
        gtk_string_list_take(names, g_strdup_printf(_("Worse from +%d%%"), thresholds_percent[i]));
    GtkWidget *threshold = gtk_drop_down_new(G_LIST_MODEL(names), NULL);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(threshold), DEFAULT_THRESHOLD);
    self->threshold = tl_panel_add_control(panel, threshold, _("Threshold"), "notify::selected", G_CALLBACK(update));
    return GTK_WIDGET(self);
}
