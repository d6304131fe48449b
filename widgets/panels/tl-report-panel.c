#include "tl-report-panel.h"

#include <glib/gi18n.h>

enum {
    LEAST_PAUSE_MS = 200,
};

typedef struct {
    TlSnapshot *snapshot;
    const TlReport *report;
    TlRange range;
    int64_t start_us;
} Job;

struct _TlReportPanel {
    TlPanel parent_instance;
    const TlReport *reports;
    size_t chosen;
    GtkDropDown *scope;
    TlRange last_measure;
    TlSheet *sheet;
    const TlReport *shown;
    bool is_working, is_stale;
    guint pause_source;
};

G_DEFINE_FINAL_TYPE(TlReportPanel, tl_report_panel, TL_TYPE_PANEL)

static void refresh(TlReportPanel *self);

static void free_job(void *data)
{
    tl_snapshot_unref(((Job *)data)->snapshot);
    g_free(data);
}

static void make_in_thread(GTask *task, void *source G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    const Job *job = data;
    g_task_return_pointer(task, job->report->make(job->snapshot, job->range), (GDestroyNotify)tl_sheet_free);
}

static void show_sheet(TlReportPanel *self, TlSheet *sheet, const TlReport *report)
{
    g_autoptr(TlSheet) old = self->sheet;
    self->sheet = sheet;
    tl_panel_set_rows(TL_PANEL(self), sheet != NULL ? &sheet->rows : NULL, report != self->shown);
    self->shown = report;
}

static void end_pause(void *data)
{
    TlReportPanel *self = data;
    self->pause_source = 0;
    self->is_working = false;
    if (self->is_stale)
        refresh(self);
}

/* It rests for as long as it worked, so that a growing trace does not keep a core busy. */
static void on_made(GObject *source G_GNUC_UNUSED, GAsyncResult *result, void *data)
{
    g_autoptr(TlReportPanel) self = data;
    g_autoptr(TlSheet) sheet = g_task_propagate_pointer(G_TASK(result), NULL);
    const Job *job = g_task_get_task_data(G_TASK(result));
    TlDocument *document = tl_panel_get_document(TL_PANEL(self));
    if (document == NULL || gtk_widget_get_root(GTK_WIDGET(self)) == NULL)
        return;
    if (job->snapshot->arena == tl_document_get_snapshot(document)->arena) {
        g_autofree char *remark =
            g_strdup_printf(_("Over %s. %s"), tl_duration_format(tl_range_length(job->range)).text,
                            sheet->remark != NULL ? sheet->remark : "");
        tl_panel_set_remark(TL_PANEL(self), sheet->rows.length == 0 || sheet->remark == NULL ? ""
                                            : self->scope != NULL                            ? remark
                                                                                             : sheet->remark);
        show_sheet(self, g_steal_pointer(&sheet), job->report);
    }
    int64_t worked_ms = (g_get_monotonic_time() - job->start_us) / 1000;
    self->pause_source = g_timeout_add_once(
        job->report != &self->reports[self->chosen] ? 0 : MAX(worked_ms, LEAST_PAUSE_MS), end_pause, self);
}

static void refresh(TlReportPanel *self)
{
    TlPanel *panel = TL_PANEL(self);
    self->is_stale = self->is_working || !gtk_widget_get_mapped(GTK_WIDGET(self));
    if (self->is_stale)
        return;
    self->is_working = true;
    Job job = { tl_snapshot_ref(tl_document_get_snapshot(tl_panel_get_document(panel))), &self->reports[self->chosen],
                tl_panel_get_scope(panel), g_get_monotonic_time() };
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_made, g_object_ref(self));
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), free_job);
    g_task_run_in_thread(task, make_in_thread);
}

/* Dragging a range is asking about it, and clearing it goes back to the whole. */
static void follow_measure(TlReportPanel *self)
{
    TlRange measure;
    bool has_measure =
        tl_document_get_measure(tl_panel_get_document(TL_PANEL(self)), &measure) && tl_range_length(measure) > 0;
    if (has_measure && (measure.start_ns != self->last_measure.start_ns || measure.end_ns != self->last_measure.end_ns))
        gtk_drop_down_set_selected(self->scope, TL_SCOPE_MEASURED);
    else if (!has_measure && gtk_drop_down_get_selected(self->scope) == TL_SCOPE_MEASURED)
        gtk_drop_down_set_selected(self->scope, TL_SCOPE_WHOLE);
    self->last_measure = has_measure ? measure : (TlRange){ 0 };
}

static void tl_report_panel_update(TlPanel *panel, TlChanges changes)
{
    TlReportPanel *self = TL_REPORT_PANEL(panel);
    if (changes & TL_CHANGED_READING)
        show_sheet(self, NULL, NULL);
    if (changes & TL_CHANGED_SELECTION && self->scope != NULL)
        follow_measure(self);
    if (changes & (TL_CHANGED_TRACE | tl_panel_get_scope_changes(panel)))
        refresh(self);
}

static void on_report_toggled(TlReportPanel *self, GtkToggleButton *button)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    self->chosen = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "index"));
    refresh(self);
}

static void tl_report_panel_dispose(GObject *object)
{
    g_clear_handle_id(&TL_REPORT_PANEL(object)->pause_source, g_source_remove);
    G_OBJECT_CLASS(tl_report_panel_parent_class)->dispose(object);
    g_clear_pointer(&TL_REPORT_PANEL(object)->sheet, tl_sheet_free);
}

static void tl_report_panel_class_init(TlReportPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_report_panel_dispose;
    TL_PANEL_CLASS(klass)->update = tl_report_panel_update;
}

static void tl_report_panel_init(TlReportPanel *self G_GNUC_UNUSED)
{
}

GtkWidget *tl_report_panel_new(TlDocument *document, const char *title, const TlReport *reports, bool has_scope)
{
    TlReportPanel *self = g_object_new(TL_TYPE_REPORT_PANEL, NULL);
    self->reports = reports;
    tl_panel_set_up(TL_PANEL(self), document, title);
    GtkToggleButton *first = NULL;
    for (size_t i = 0; reports[1].title != NULL && reports[i].title != NULL; i++) {
        GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(reports[i].title), "group", first, "active",
                                         i == 0, "has-frame", FALSE, NULL);
        g_object_set_data(G_OBJECT(button), "index", GUINT_TO_POINTER(i));
        tl_panel_add_control(TL_PANEL(self), button, NULL, "toggled", G_CALLBACK(on_report_toggled));
        first = first != NULL ? first : GTK_TOGGLE_BUTTON(button);
    }
    if (has_scope)
        self->scope = tl_panel_add_scope(TL_PANEL(self), G_CALLBACK(refresh));
    return GTK_WIDGET(self);
}
