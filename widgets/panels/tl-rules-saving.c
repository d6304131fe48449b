#include "tl-rules-saving.h"

#include "tl-dialogs.h"

#include <glib/gi18n.h>

#define WAITING_KEY "rules-to-save"

typedef struct {
    TlRulesFile *rules_file;
    GArray *changes;
    TlRulesSavedFunc done;
    GFile *location;
} Saving;

static void free_saving(void *data)
{
    Saving *self = data;
    g_object_unref(self->rules_file);
    g_array_unref(self->changes);
    g_clear_object(&self->location);
    g_free(self);
}

static void write_changes(GTask *task, void *owner G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    const Saving *self = data;
    const char *path = g_file_peek_path(self->location);
    GError *error = NULL;
    if (path == NULL)
        g_task_return_new_error(task, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                                _("The rules must be on a drive of this computer."));
    else if (!tl_rules_edit_file(path, self->changes, &error))
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

static void on_written(GObject *owner, GAsyncResult *result, void *data)
{
    Saving *self = data;
    g_autoptr(GError) error = NULL;
    if (g_task_propagate_boolean(G_TASK(result), &error) || g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN))
        tl_rules_file_open(self->rules_file, self->location);
    self->done(GTK_WIDGET(owner), self->location, error);
    free_saving(self);
    g_application_release(g_application_get_default());
}

static void start(GtkWidget *owner, Saving *self, GFile *location)
{
    self->location = g_object_ref(location);
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(owner, NULL, on_written, self);
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, write_changes);
}

static void on_chosen(GtkWidget *owner, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) location = g_list_model_get_item(files, 0);
    start(owner, g_object_steal_data(G_OBJECT(owner), WAITING_KEY), location);
}

void tl_save_rules(GtkWidget *owner, TlDocument *document, GArray *changes, TlRulesSavedFunc done)
{
    TlRulesFile *rules_file = tl_results_get_rules_file(document->results);
    Saving *self = g_memdup2(&(Saving){ g_object_ref(rules_file), g_array_ref(changes), done }, sizeof *self);
    if (tl_rules_file_get_location(rules_file) != NULL) {
        start(owner, self, tl_rules_file_get_location(rules_file));
        return;
    }
    g_object_set_data_full(G_OBJECT(owner), WAITING_KEY, self, free_saving);
    tl_ask_for_files(owner, _("Save Rules"), GTK_FILE_CHOOSER_ACTION_SAVE, _("rules.ini"), on_chosen, NULL);
}
