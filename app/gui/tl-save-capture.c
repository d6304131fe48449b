#include "tl-save-capture.h"

#include "tl-capture-save.h"
#include "tl-dialogs.h"
#include "tl-recent.h"

#include <glib/gi18n.h>

typedef struct {
    GPtrArray *sources; /* a GFile of each recording, the chosen one first */
    GFile *target;
    bool is_whole;
} Job;

static void free_job(void *data)
{
    Job *self = data;
    g_ptr_array_unref(self->sources);
    g_object_unref(self->target);
    g_free(self);
}

static void copy(GTask *task, void *widget G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    Job *self = data;
    const char *target = g_file_peek_path(self->target);
    GError *error = NULL;
    for (guint i = 0; i < self->sources->len && error == NULL; i++) {
        g_autofree char *path = i == 0 ? g_strdup(target) : tl_capture_dup_free_path(target);
        tl_capture_save(g_file_peek_path(self->sources->pdata[i]), path, &self->is_whole, &error);
    }
    if (error == NULL)
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_copied(GObject *widget, GAsyncResult *result, void *application)
{
    const Job *self = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autofree char *name = tl_file_dup_title(self->target);
    if (!g_task_propagate_boolean(G_TASK(result), &error) || (self->is_whole && self->sources->len == 1))
        tl_tell_saved(GTK_WIDGET(widget), self->target, error);
    else if (self->is_whole)
        tl_tell(GTK_WIDGET(widget), _("Saved as “%s”, with a numbered file for each other firmware"), name);
    else
        tl_tell(GTK_WIDGET(widget), _("“%s” has only what is left: files of the capture had been deleted"), name);
    g_application_release(application);
}

static void on_chosen(GtkWidget *widget, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) target = g_list_model_get_item(files, 0);
    if (g_file_peek_path(target) == NULL)
        return;
    Job job = { g_ptr_array_ref(g_object_get_data(G_OBJECT(widget), "sources")), g_object_ref(target), true };
    g_application_hold(g_application_get_default()); /* quitting waits for the copy */
    g_autoptr(GTask) task = g_task_new(widget, NULL, on_copied, g_application_get_default());
    g_task_set_task_data(task, g_memdup2(&job, sizeof job), free_job);
    g_task_run_in_thread(task, copy);
}

void tl_save_capture(GtkWidget *widget, TlRecording *recording, size_t recording_index)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(g_object_unref);
    g_ptr_array_add(sources, tl_recording_dup_file(recording, recording_index));
    for (size_t i = 0; i < tl_capture_get_n_recordings(tl_recording_get_capture(recording)); i++)
        if (i != recording_index && !tl_recording_is_live(recording, i))
            g_ptr_array_add(sources, tl_recording_dup_file(recording, i));
    g_object_set_data_full(G_OBJECT(widget), "sources", sources, (GDestroyNotify)g_ptr_array_unref);
    g_autofree char *name = tl_file_dup_title(sources->pdata[0]);
    tl_ask_for_files(widget, _("Save Capture"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_chosen, NULL);
}
