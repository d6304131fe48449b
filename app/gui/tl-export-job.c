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
    GArray *notes;
    GFile *file;
    GtkWidget *tab, *dialog; /* weak */
    guint tick;
} Job;

static void clear_note(void *note)
{
    g_free(((TlExportNote *)note)->text);
}

/* A bookmark that reaches into the range is noted where it enters. */
static GArray *list_notes(TlTab *tab, TlRange range)
{
    GArray *notes = g_array_new(FALSE, FALSE, sizeof(TlExportNote));
    g_array_set_clear_func(notes, clear_note);
    size_t n_bookmarks;
    const TlBookmark *bookmarks =
        tl_bookmarks_get_all(tl_trace_view_get_document(tl_tab_get_view(tab))->bookmarks, &n_bookmarks);
    for (size_t i = 0; i < n_bookmarks; i++) {
        TlRange marked = bookmarks[i].range;
        TlExportNote note = { CLAMP(range.start_ns, marked.start_ns, marked.end_ns), g_strdup(bookmarks[i].note) };
        g_array_append_val(notes, note);
    }
    return notes;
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
    g_array_unref(self->notes);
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
    job_free(self);
}

void tl_export_job_start(TlTab *tab, GFile *file, const TlExportFormat *format, TlRange range)
{
    Job *self = g_new0(Job, 1);
    self->snapshot = tl_snapshot_ref(tl_tab_get_snapshot(tab));
    self->notes = list_notes(tab, range);
    self->file = g_object_ref(file);
    self->request = (TlExport){
        .snapshot = self->snapshot,
        .range = range,
        .format = format,
        .path = g_file_peek_path(self->file),
        .notes = (const TlExportNote *)self->notes->data,
        .n_notes = self->notes->len,
        .cancellable = g_cancellable_new(),
        .progress = note_progress,
        .progress_data = self,
    };
    g_set_weak_pointer(&self->tab, GTK_WIDGET(tab));
    self->tick = g_timeout_add(TICK_MS, on_tick, self);

    /* The task has no cancellable of its own: a Cancel that comes after the file is in place changes nothing. */
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_done, self);
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, work);
}
