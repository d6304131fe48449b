#include "tl-snapshot-job.h"

#include "tl-dialogs.h"
#include "tl-recording.h"
#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    TICK_MS = 100,
};

typedef struct {
    GtkWindow *window;
    TlProbeBoard *board;
    TlSnapshotTakenFunc taken;
    GCancellable *cancellable;
    GtkWindow *dialog;
    GtkProgressBar *bar;
    guint tick_source;

    const char *step; /* these two are written by the thread while it runs */
    gint thousandths;
    char *path; /* and these are read only after it */
    TlTargetState target;
    const char *warning;
} Job;

static void free_job(void *data)
{
    Job *self = data;
    tl_probe_board_free(self->board);
    g_object_unref(self->cancellable);
    g_free(self->path);
    g_free(self);
}

static void on_progress(const char *step, double fraction, void *data)
{
    Job *self = data;
    g_atomic_pointer_set(&self->step, step);
    g_atomic_int_set(&self->thousandths, fraction < 0 ? -1 : (int)(fraction * 1000));
}

static gboolean show_progress(void *data)
{
    Job *self = data;
    int thousandths = g_atomic_int_get(&self->thousandths);
    gtk_progress_bar_set_text(self->bar, g_atomic_pointer_get(&self->step));
    if (thousandths < 0)
        gtk_progress_bar_pulse(self->bar);
    else
        gtk_progress_bar_set_fraction(self->bar, thousandths / 1000.0);
    return G_SOURCE_CONTINUE;
}

static char *plan_path(void)
{
    char *path = tl_recording_plan_path("snapshot", ".bin");
    for (unsigned number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_autofree char *suffix = g_strdup_printf(".%u.bin", number);
        g_free(path);
        path = tl_recording_plan_path("snapshot", suffix);
    }
    return path;
}

static void take(GTask *task, void *window G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    Job *self = data;
    self->path = plan_path();
    TlProbeSnapshot snapshot = {
        .server = self->board->server->kind,
        .address = self->board->address,
        .elf_path = self->board->elf_path,
        .memory = self->board->memory,
        .stays_halted = self->board->stays_halted,
        .output_path = self->path,
        .cancellable = self->cancellable,
        .progress = on_progress,
        .progress_data = self,
    };
    GError *error = NULL;
    bool is_taken = tl_probe_snapshot_take(&snapshot, &error);
    self->target = snapshot.target;
    self->warning = tl_probe_snapshot_get_warning(&snapshot);
    if (is_taken)
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static const char *get_heading(const GError *error)
{
    static const char *const headings[] = {
        [TL_PROBE_ERROR_NO_SERVER] = N_("No Server Is Listening"),
        [TL_PROBE_ERROR_WRONG_SERVER] = N_("That Is Another Kind of Server"),
        [TL_PROBE_ERROR_BUSY] = N_("An IDE May Hold the Connection"),
        [TL_PROBE_ERROR_NO_SYMBOL] = N_("The ELF File Names No Recorder"),
        [TL_PROBE_ERROR_NO_BUFFER] = N_("No Buffer Is There"),
        [TL_PROBE_ERROR_NOT_STARTED] = N_("The Recorder Has Not Started"),
    };
    size_t code = error->code;
    bool has_heading = error->domain == TL_PROBE_ERROR && code < G_N_ELEMENTS(headings) && headings[code] != NULL;
    return has_heading ? _(headings[code]) : _("No Snapshot Was Taken");
}

/* The board is the last one remembered, which is the one that both actions take. */
static void on_failure_answered(GtkWidget *window, const char *response)
{
    if (g_str_equal(response, "again"))
        gtk_widget_activate_action(window, "win.snapshot", NULL);
    else if (g_str_equal(response, "change"))
        gtk_widget_activate_action(window, "win.probe", "s", "snapshot");
}

static void show_failure(GtkWindow *window, const GError *error)
{
    g_autofree char *valid = g_utf8_make_valid(error->message, -1);
    g_autofree char *printable = tl_text_dup_printable(valid);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, get_heading(error), printable));
    adw_message_dialog_add_responses(dialog, "close", _("_Close"), "change", _("Change _Settings…"), "again",
                                     _("_Try Again"), NULL);
    adw_message_dialog_set_default_response(dialog, "again");
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_failure_answered), window, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void show_outcome(Job *self, const GError *error)
{
    GtkWidget *content = adw_application_window_get_content(ADW_APPLICATION_WINDOW(self->window));
    if (error == NULL) {
        g_autoptr(GFile) file = g_file_new_for_path(self->path);
        self->taken(self->window, file, self->board);
    } else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        show_failure(self->window, error);
        return;
    }
    if (self->target == TL_TARGET_HALTED)
        tl_tell(content, "%s", _("The board stays halted"));
    if (self->warning != NULL)
        tl_tell(content, "%s", self->warning);
}

static void on_done(GObject *window, GAsyncResult *result, void *data)
{
    Job *self = data;
    g_autoptr(GError) error = NULL;
    if (g_task_propagate_boolean(G_TASK(result), &error))
        tl_probe_boards_confirm(self->board->server->name, self->board->address);
    g_source_remove(self->tick_source);
    g_object_unref(self->bar);
    gtk_window_destroy(self->dialog);
    g_object_unref(self->dialog);
    g_object_set_data(window, "snapshot-job", NULL);
    if (gtk_widget_get_realized(GTK_WIDGET(window)))
        show_outcome(self, error);
    g_application_release(g_application_get_default());
}

/* However the dialog goes, by Cancel or with its window, the job is cancelled. */
static void show_dialog(Job *self)
{
    g_autofree char *title = tl_probe_board_dup_title(self->board);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(self->window, _("Taking a Snapshot…"), title));
    self->bar = g_object_ref_sink(g_object_new(GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, "text", self->step, NULL));
    self->dialog = GTK_WINDOW(g_object_ref(dialog));
    adw_message_dialog_set_extra_child(dialog, GTK_WIDGET(self->bar));
    adw_message_dialog_add_response(dialog, "close", _("_Cancel"));
    g_signal_connect_object(dialog, "response", G_CALLBACK(g_cancellable_cancel), self->cancellable, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->window, "unrealize", G_CALLBACK(g_cancellable_cancel), self->cancellable,
                            G_CONNECT_SWAPPED);
    gtk_window_present(self->dialog);
    self->tick_source = g_timeout_add(TICK_MS, show_progress, self);
}

void tl_snapshot_job_start(GtkWindow *window, const TlProbeBoard *board, TlSnapshotTakenFunc taken)
{
    if (g_object_get_data(G_OBJECT(window), "snapshot-job") != NULL)
        return;
    Job job = { window, tl_probe_board_copy(board), taken, g_cancellable_new(), .step = "", .thousandths = -1 };
    Job *self = g_memdup2(&job, sizeof job);
    g_object_set_data(G_OBJECT(window), "snapshot-job", self);
    tl_probe_boards_remember(board);
    show_dialog(self);
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(window, NULL, on_done, self);
    g_task_set_task_data(task, self, free_job);
    g_task_run_in_thread(task, take);
}
