#include "tl-export-job.h"

#include "tl-dialogs.h"
#include "tl-recent.h"

#include <glib/gi18n.h>

enum {
    TICK_MS = 300,
    PERMILLE = 1000,
};

typedef struct {
    TlExport request; /* all that the thread reads */
    int permille;     /* atomic */
    TlSnapshot *snapshot;
    GArray *bookmarks;
    TlOptions *options;
    char *source_path, *baseline_title;
    GFile *file;
    GtkWidget *tab, *dialog; /* weak */
    guint tick;
} Job;

static void clear_bookmark(void *bookmark)
{
    g_free(((TlBookmark *)bookmark)->note);
}

static GArray *copy_bookmarks(TlBookmarks *bookmarks)
{
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(TlBookmark));
    g_array_set_clear_func(copies, clear_bookmark);
    size_t n_bookmarks;
    const TlBookmark *all = tl_bookmarks_get_all(bookmarks, &n_bookmarks);
    for (size_t i = 0; i < n_bookmarks; i++)
        g_array_append_vals(copies, &(TlBookmark){ all[i].range, g_strdup(all[i].note) }, 1);
    return copies;
}

/* The tab may change or close meanwhile, so the thread gets references and copies of its own. */
static void take_from_tab(Job *self, TlTab *tab)
{
    TlDocument *document = tl_trace_view_get_document(tl_tab_get_view(tab));
    const char *title = NULL;
    TlAnalysis *analysis = tl_results_get_analysis(document->results);
    TlAnalysis *baseline = tl_results_get_baseline(document->results, &title);
    TlExport *request = &self->request;
    request->snapshot = self->snapshot = tl_snapshot_ref(tl_tab_get_snapshot(tab));
    request->source_path = self->source_path = g_file_get_path(tl_tab_get_file(tab));
    request->options = self->options = tl_options_copy(tl_tab_get_options(tab));
    request->bookmarks = self->bookmarks = copy_bookmarks(document->bookmarks);
    request->analysis = analysis != NULL ? tl_analysis_ref(analysis) : NULL;
    request->baseline = baseline != NULL ? tl_analysis_ref(baseline) : NULL;
    request->baseline_title = self->baseline_title = g_strdup(title);
}

static void note_progress(double fraction, void *data)
{
    Job *self = data;
    g_atomic_int_set(&self->permille, (int)(fraction * PERMILLE));
}

static void work(GTask *task, void *source G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    const Job *self = data;
    GError *error = NULL;
    if (tl_export_run(&self->request, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void show_dialog(Job *self, GtkWindow *parent)
{
    g_autofree char *name = tl_file_dup_title(self->file);
    g_set_weak_pointer(&self->dialog, adw_message_dialog_new(parent, _("Exporting…"), name));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(self->dialog);
    adw_message_dialog_set_extra_child(dialog, gtk_progress_bar_new());
    adw_message_dialog_add_response(dialog, "close", _("_Cancel"));
    g_signal_connect_object(dialog, "response", G_CALLBACK(g_cancellable_cancel), self->request.cancellable,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static gboolean on_tick(void *data)
{
    Job *self = data;
    GtkRoot *root = self->tab != NULL ? gtk_widget_get_root(self->tab) : NULL;
    if (root == NULL || g_cancellable_is_cancelled(self->request.cancellable))
        return G_SOURCE_CONTINUE;
    if (self->dialog == NULL)
        show_dialog(self, GTK_WINDOW(root));
    GtkWidget *bar = adw_message_dialog_get_extra_child(ADW_MESSAGE_DIALOG(self->dialog));
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(bar), (double)g_atomic_int_get(&self->permille) / PERMILLE);
    return G_SOURCE_CONTINUE;
}

static void job_free(Job *self)
{
    g_source_remove(self->tick);
    if (self->dialog != NULL)
        gtk_window_destroy(GTK_WINDOW(self->dialog));
    g_clear_weak_pointer(&self->dialog);
    g_clear_weak_pointer(&self->tab);
    g_object_unref(self->request.cancellable);
    g_object_unref(self->file);
    g_ptr_array_unref(self->request.warnings);
    g_clear_pointer(&self->request.analysis, tl_analysis_unref);
    g_clear_pointer(&self->request.baseline, tl_analysis_unref);
    g_array_unref(self->bookmarks);
    tl_options_free(self->options);
    g_free(self->source_path);
    g_free(self->baseline_title);
    tl_snapshot_unref(self->snapshot);
    g_free(self);
}

static void on_done(GObject *source G_GNUC_UNUSED, GAsyncResult *result, void *data)
{
    Job *self = data;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    if (self->tab != NULL && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        tl_tell(self->tab, _("The export was cancelled, and nothing was saved."));
    else if (self->tab != NULL)
        tl_tell_saved(self->tab, self->file, error);
    for (guint i = 0; self->tab != NULL && i < self->request.warnings->len; i++)
        tl_tell(self->tab, "%s", (const char *)self->request.warnings->pdata[i]);
    job_free(self);
}

void tl_export_job_start(TlTab *tab, GFile *file, const TlExportFormat *format, TlRange range)
{
    Job *self = g_new0(Job, 1);
    self->file = g_object_ref(file);
    self->request = (TlExport){
        .range = range,
        .format = format,
        .path = g_file_peek_path(self->file),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .cancellable = g_cancellable_new(),
        .progress = note_progress,
        .progress_data = self,
    };
    take_from_tab(self, tab);
    g_set_weak_pointer(&self->tab, GTK_WIDGET(tab));
    self->tick = g_timeout_add(TICK_MS, on_tick, self);

    /* The task has no cancellable of its own: a Cancel that comes after the file is in place changes nothing. */
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_done, self);
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, work);
}
