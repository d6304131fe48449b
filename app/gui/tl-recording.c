#include "tl-recording.h"

#include "tl-dialogs.h"
#include "tl-inhibitor.h"
#include "tl-probe-boards.h"
#include "tl-registry.h"
#include "tl-settings.h"
#include "tl-unfinished.h"
#include "tl-virtual-board.h"
#include "tl-worker.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define MINUTE_NS INT64_C(60000000000)

enum {
    TICK_MS = 250,
    ATTEND_US = 50000,
    MEGABYTE = 1000000,
    MOST_WARNINGS = 3,
    SIMULATED_BAUD = 2000000,
};

struct _TlRecording {
    GObject parent_instance;
    TlVirtualBoard *board;
    TlCapture *capture;
    TlCaptureStatus status;
    char *title, *planned_path;
    const char *transport_name;
    char *untried_address; /* until the first bytes have come from it */
    GArray *rules;
    GError *error; /* why the rules, or the simulated board, could not be read */
    GPtrArray *warnings;
    guint tick_source, inhibit_cookie;
    TlInhibitor *inhibitor;
    TlInputs *inputs;
};

G_DEFINE_FINAL_TYPE(TlRecording, tl_recording, G_TYPE_OBJECT)

static guint changed_signal, ended_signal;

static void take_warnings(TlRecording *self)
{
    for (char *warning; (warning = tl_capture_take_warning(self->capture)) != NULL;) {
        guint same;
        if (g_ptr_array_find_with_equal_func(self->warnings, warning, g_str_equal, &same))
            g_ptr_array_remove_index(self->warnings, same);
        else if (self->warnings->len == MOST_WARNINGS)
            g_ptr_array_remove_index(self->warnings, 0);
        g_ptr_array_add(self->warnings, warning);
    }
}

static gboolean update(void *data)
{
    TlRecording *self = data;
    self->status = tl_capture_get_status(self->capture);
    take_warnings(self);
    if (self->status.n_bytes > 0 && self->untried_address != NULL) {
        tl_probe_boards_confirm(self->transport_name, self->untried_address);
        g_clear_pointer(&self->untried_address, g_free);
    }
    g_signal_emit(self, changed_signal, 0);
    return G_SOURCE_CONTINUE;
}

static void tl_recording_finalize(GObject *object)
{
    TlRecording *self = TL_RECORDING(object);
    g_clear_pointer(&self->capture, tl_capture_unref);
    g_clear_pointer(&self->board, tl_virtual_board_free);
    g_clear_pointer(&self->inputs, tl_inputs_unref);
    g_clear_pointer(&self->rules, g_array_unref);
    g_clear_error(&self->error);
    g_free(self->title);
    g_free(self->untried_address);
    g_ptr_array_unref(self->warnings);
    g_free(self->planned_path);
    G_OBJECT_CLASS(tl_recording_parent_class)->finalize(object);
}

static void tl_recording_class_init(TlRecordingClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_recording_finalize;
    changed_signal = g_signal_new("changed", TL_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    ended_signal = g_signal_new("ended", TL_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_recording_init(TlRecording *self)
{
    self->warnings = g_ptr_array_new_with_free_func(g_free);
}

char *tl_recording_plan_path(const char *prefix, const char *suffix)
{
    const char *documents = g_get_user_special_dir(G_USER_DIRECTORY_DOCUMENTS);
    g_autofree char *folder = g_build_filename(documents != NULL ? documents : g_get_home_dir(), "Tracelane", NULL);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%Y-%m-%d-%H%M%S");
    if (g_mkdir_with_parents(folder, 0777) != 0) { /* as in a sandbox. A second failure shows when the file is made */
        g_free(folder);
        folder = tl_capture_dup_spare_folder();
        g_mkdir_with_parents(folder, 0777);
    }
    return g_strdup_printf("%s/%s-%s%s", folder, prefix, stamp, suffix);
}

/* On a thread, for as long as the capture runs: keeps its latest file on the list of unfinished ones. */
static void attend(GTask *task, void *source, void *data G_GNUC_UNUSED, GCancellable *cancellable G_GNUC_UNUSED)
{
    TlRecording *self = source;
    g_autofree char *listed = NULL;
    TlCaptureStatus status;
    do {
        g_usleep(ATTEND_US);
        tl_capture_wait_for_news(self->capture);
        status = tl_capture_get_status(self->capture);
        g_autofree char *path = tl_capture_dup_path(self->capture, tl_capture_get_n_recordings(self->capture) - 1);
        if (path == NULL || g_strcmp0(path, listed) == 0)
            continue;
        tl_unfinished_add(path);
        if (listed != NULL)
            tl_unfinished_remove(listed);
        g_free(listed);
        listed = g_steal_pointer(&path);
    } while (!status.has_ended);

    GStatBuf file;
    if (listed != NULL)
        tl_unfinished_remove(listed);
    if (listed != NULL && status.n_bytes == 0 && g_stat(listed, &file) == 0 && file.st_size == 0)
        tl_capture_file_delete(listed);
    g_clear_pointer(&self->board, tl_virtual_board_free);
    g_task_return_boolean(task, TRUE);
}

static void on_ended(GObject *source, GAsyncResult *result G_GNUC_UNUSED, void *application)
{
    TlRecording *self = TL_RECORDING(source);
    g_clear_handle_id(&self->tick_source, g_source_remove);
    update(self);
    g_signal_emit(self, ended_signal, 0);
    if (self->inhibit_cookie != 0)
        gtk_application_uninhibit(application, self->inhibit_cookie);
    g_clear_pointer(&self->inhibitor, tl_inhibitor_free);
    g_application_release(application);
}

static void run(TlRecording *self, GtkWindow *window)
{
    GtkApplication *application = GTK_APPLICATION(g_application_get_default());
    g_application_hold(G_APPLICATION(application));
    /* GTK reaches only some desktops, and not every computer has logind. */
    const char *reason = _("A board is being recorded.");
    self->inhibit_cookie = gtk_application_inhibit(application, window, GTK_APPLICATION_INHIBIT_SUSPEND, reason);
    self->inhibitor = tl_inhibitor_new(reason);

    update(self);
    self->tick_source = g_timeout_add(TICK_MS, update, self);
    g_autoptr(GTask) task = g_task_new(self, NULL, on_ended, application);
    g_task_run_in_thread(task, attend);
}

/* Starting */

typedef struct {
    TlConnectionSettings connection;
    GFile *stream; /* for a simulated board, which then gives the address */
    TlPlan plan;   /* all but the rules */
    char *rules_path;
    TlOptions *options;
    TlRecordingStartedFunc started;
} Request;

static void request_free(void *data)
{
    Request *request = data;
    g_free(request->connection.address);
    g_free((char *)request->connection.elf_path);
    g_free((char *)request->connection.memory);
    g_free((char *)request->connection.channel);
    g_clear_object(&request->stream);
    tl_plan_clear(&request->plan);
    g_free(request->rules_path);
    tl_options_free(request->options);
    g_free(request);
}

/* On a thread: all that has to wait for a drive. */
static void *prepare(const void *data, TlProgress *progress G_GNUC_UNUSED)
{
    const Request *request = data;
    TlRecording *self = g_object_new(TL_TYPE_RECORDING, NULL);
    self->planned_path = tl_recording_plan_path(request->stream != NULL ? "simulated" : "capture",
                                                tl_registry_get_default_live()->suffix);
    if (request->stream != NULL) {
        g_autoptr(GBytes) stream = g_file_load_bytes(request->stream, NULL, NULL, &self->error);
        const TlVirtualBoardSettings settings = { request->connection.baud, .loops = true };
        self->board = stream != NULL ? tl_virtual_board_start(stream, &settings, &self->error) : NULL;
        self->title = g_strdup(_("Recording from a simulated board"));
    } else {
        g_autofree char *name = g_filename_display_name(request->connection.address);
        self->title = g_strdup_printf(_("Recording from %s"), name);
        self->rules = request->rules_path != NULL ? tl_rules_load(request->rules_path, &self->error) : NULL;
        self->inputs = tl_inputs_new_for_path(TL_INPUT_RULES, self->rules != NULL ? request->rules_path : NULL);
    }
    return self;
}

static void on_prepared(void *window, const void *data, void *result)
{
    const Request *request = data;
    g_autoptr(TlRecording) self = result;
    if (request->stream != NULL && self->board == NULL) {
        tl_tell(adw_application_window_get_content(window), "%s", self->error->message);
        return;
    }
    TlConnectionSettings connection = request->connection;
    if (self->board != NULL)
        connection.address = (char *)tl_virtual_board_get_device(self->board);
    TlPlan plan = request->plan;
    plan.rules = self->rules;
    plan.is_shown = true;
    if (self->error != NULL || !tl_plan_rotates(&plan)) /* the ring would delete what those rules were to keep */
        plan.n_files = 0;
    self->capture = tl_capture_start(&connection, self->planned_path, TL_IF_EXISTS_NUMBER, &plan, request->options);
    self->transport_name = connection.transport->name;
    self->untried_address = connection.transport->is_rtt ? g_strdup(connection.address) : NULL;
    run(self, window);
    request->started(window, self, request->options);
}

static void start(GtkWidget *window, const Request *request)
{
    static const TlWorkerFuncs funcs = { prepare, on_prepared, request_free, g_object_unref };
    tl_worker_run_once(&funcs, window, g_memdup2(request, sizeof *request));
}

static TlPlan read_plan(GSettings *settings)
{
    g_autofree char *message = g_settings_get_string(settings, "trigger-message");
    int64_t minutes = g_settings_get_int(settings, "rotate-minutes");
    return (TlPlan){
        .file_size = (uint64_t)g_settings_get_int(settings, "rotate-megabytes") * MEGABYTE,
        .file_duration_ns = MIN(minutes, TL_TIME_MAX / MINUTE_NS) * MINUTE_NS,
        .n_files = g_settings_get_int(settings, "ring-files"),
        .finding_kinds = g_settings_get_boolean(settings, "trigger-on-findings") ? TL_ALL_FINDING_KINDS : 0,
        .messages = message[0] != '\0' ? g_strdupv((char *[]){ message, NULL }) : NULL,
        .margin_ns = TL_DEFAULT_MARGIN_NS,
        .stops = g_settings_get_boolean(settings, "stop-on-trigger"),
    };
}

void tl_recording_start(const TlConnectionSettings *connection, GSettings *settings, const TlOptions *options,
                        GtkWidget *window, TlRecordingStartedFunc started)
{
    Request request = {
        *connection, NULL, read_plan(settings), tl_settings_dup_rules_path(settings), tl_options_copy(options), started
    };
    request.connection.address = g_strdup(connection->address);
    request.connection.elf_path = g_strdup(connection->elf_path);
    request.connection.memory = g_strdup(connection->memory);
    request.connection.channel = g_strdup(connection->channel);
    start(window, &request);
}

void tl_recording_start_simulated(GFile *stream, GtkWidget *window, TlRecordingStartedFunc started)
{
    start(window, &(Request){ { tl_transport_find("port"), .baud = SIMULATED_BAUD },
                              g_object_ref(stream),
                              .options = tl_options_new(),
                              .started = started });
}

void tl_recording_stop(TlRecording *self)
{
    tl_capture_stop(self->capture);
}

TlCapture *tl_recording_get_capture(TlRecording *self)
{
    return self->capture;
}

const TlCaptureStatus *tl_recording_get_status(TlRecording *self)
{
    return &self->status;
}

const char *tl_recording_get_title(TlRecording *self)
{
    return self->title;
}

char *tl_recording_dup_trouble(TlRecording *self)
{
    GString *text = g_string_new(NULL);
    if (self->error != NULL)
        g_string_printf(text, _("The rules are not being watched, so every file is kept. %s"), self->error->message);
    for (guint i = 0; i < self->warnings->len; i++)
        g_string_append_printf(text, "\n%s", (const char *)self->warnings->pdata[i]);
    if (self->status.is_uncuttable)
        g_string_append_printf(text, "\n%s", tl_capture_get_uncuttable_text());
    return g_strchug(g_string_free(text, FALSE));
}

bool tl_recording_is_live(TlRecording *self, size_t recording_index)
{
    return !self->status.has_ended && recording_index + 1 >= tl_capture_get_n_recordings(self->capture);
}

GFile *tl_recording_dup_file(TlRecording *self, size_t recording_index)
{
    g_autofree char *path = tl_capture_dup_path(self->capture, recording_index);
    return g_file_new_for_path(path != NULL ? path : self->planned_path);
}
