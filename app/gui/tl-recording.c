#include "tl-recording.h"

#include "tl-inhibitor.h"
#include "tl-registry.h"
#include "tl-settings.h"
#include "tl-virtual-board.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <gtk/gtk.h>

#define MINUTE_NS INT64_C(60000000000)

enum {
    TICK_MS = 250,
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
    char *unfinished_path, *trouble;
    GPtrArray *warnings;
    guint tick_source, inhibit_cookie;
    TlInhibitor *inhibitor;
    TlInputs *inputs;
};

G_DEFINE_FINAL_TYPE(TlRecording, tl_recording, G_TYPE_OBJECT)

static guint changed_signal;

static void set_unfinished(TlRecording *self, const char *path)
{
    if (g_strcmp0(path, self->unfinished_path) == 0)
        return;
    if (path != NULL)
        tl_settings_set_unfinished(path, true);
    if (self->unfinished_path != NULL)
        tl_settings_set_unfinished(self->unfinished_path, false);
    g_free(self->unfinished_path);
    self->unfinished_path = g_strdup(path);
}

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

static void update(TlRecording *self)
{
    self->status = tl_capture_get_status(self->capture);
    take_warnings(self);
    g_autofree char *path = tl_capture_dup_path(self->capture, tl_capture_get_n_recordings(self->capture) - 1);
    set_unfinished(self, self->status.has_ended ? NULL : path);
    if (!self->status.has_ended)
        return;
    GApplication *application = g_application_get_default();
    if (self->inhibit_cookie != 0 && application != NULL && g_application_get_is_registered(application))
        gtk_application_uninhibit(GTK_APPLICATION(application), self->inhibit_cookie);
    g_clear_pointer(&self->inhibitor, tl_inhibitor_free);
    g_clear_pointer(&self->board, tl_virtual_board_free);
    GStatBuf file;
    if (path != NULL && self->status.n_bytes == 0 && g_stat(path, &file) == 0 && file.st_size == 0)
        tl_capture_file_delete(path);
}

static gboolean on_tick(void *data)
{
    g_autoptr(TlRecording) self = g_object_ref(data);
    update(self);
    if (self->status.has_ended)
        self->tick_source = 0;
    g_signal_emit(self, changed_signal, 0);
    return !self->status.has_ended;
}

static void tl_recording_finalize(GObject *object)
{
    TlRecording *self = TL_RECORDING(object);
    g_clear_handle_id(&self->tick_source, g_source_remove);
    if (!self->status.has_ended) { /* the program may be about to exit, and the board should hear "stop" first */
        tl_capture_stop(self->capture);
        tl_capture_wait(self->capture);
        update(self);
    }
    tl_capture_unref(self->capture);
    g_clear_pointer(&self->inputs, tl_inputs_unref);
    g_free(self->title);
    g_free(self->trouble);
    g_ptr_array_unref(self->warnings);
    g_free(self->planned_path);
    G_OBJECT_CLASS(tl_recording_parent_class)->finalize(object);
}

static void tl_recording_class_init(TlRecordingClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_recording_finalize;
    changed_signal = g_signal_new("changed", TL_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_recording_init(TlRecording *self)
{
    self->warnings = g_ptr_array_new_with_free_func(g_free);
}

static char *plan_path(const char *prefix)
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
    return g_strdup_printf("%s/%s-%s%s", folder, prefix, stamp, tl_registry_get_default_live()->suffix);
}

/* GTK reaches only some desktops, and a sandbox does not reach logind. */
static void keep_awake(TlRecording *self)
{
    const char *reason = _("A board is being recorded.");
    GtkApplication *application = GTK_APPLICATION(g_application_get_default());
    self->inhibit_cookie = gtk_application_inhibit(application, gtk_application_get_active_window(application),
                                                   GTK_APPLICATION_INHIBIT_SUSPEND, reason);
    self->inhibitor = tl_inhibitor_new(reason);
}

static TlRecording *start(const TlConnectionSettings *settings, const char *prefix, const char *source,
                          const TlPlan *plan, const TlOptions *options)
{
    TlRecording *self = g_object_new(TL_TYPE_RECORDING, NULL);
    g_autofree char *name = source != NULL ? g_filename_display_name(source) : NULL;
    self->title =
        name != NULL ? g_strdup_printf(_("Recording from %s"), name) : g_strdup(_("Recording from a simulated board"));
    self->planned_path = plan_path(prefix);
    self->capture = tl_capture_start(settings, self->planned_path, TL_IF_EXISTS_NUMBER, plan, options);
    self->status = tl_capture_get_status(self->capture);
    keep_awake(self);
    self->tick_source = g_timeout_add(TICK_MS, on_tick, self);
    return self;
}

TlRecording *tl_recording_start(const TlConnectionSettings *settings, const TlOptions *options)
{
    g_auto(TlOvernight) chosen = tl_settings_dup_overnight();
    g_autoptr(GError) error = NULL;
    g_auto(TlPlan) plan = {
        .file_size = (uint64_t)chosen.megabytes * MEGABYTE,
        .file_duration_ns = MIN(chosen.minutes, TL_TIME_MAX / MINUTE_NS) * MINUTE_NS,
        .n_files = chosen.megabytes > 0 || chosen.minutes > 0 ? chosen.n_files : 0,
        .rules = chosen.rules_path[0] != '\0' ? tl_rules_load(chosen.rules_path, &error) : NULL,
        .finding_kinds = chosen.on_findings ? TL_ALL_FINDING_KINDS : 0,
        .messages = chosen.message[0] != '\0' ? g_strdupv((char *[]){ chosen.message, NULL }) : NULL,
        .margin_ns = TL_DEFAULT_MARGIN_NS,
        .stops = chosen.stops,
    };
    if (error != NULL) /* the ring would delete what those rules were to keep */
        plan.n_files = 0;
    TlRecording *self = start(settings, "capture", settings->address, &plan, options);
    self->inputs = tl_inputs_new_for_path(TL_INPUT_RULES, plan.rules != NULL ? chosen.rules_path : NULL);
    if (error != NULL)
        self->trouble =
            g_strdup_printf(_("The rules are not being watched, so every file is kept. %s"), error->message);
    return self;
}

TlRecording *tl_recording_start_simulated(GBytes *stream, GError **error)
{
    TlVirtualBoard *board =
        tl_virtual_board_start(stream, &(TlVirtualBoardSettings){ SIMULATED_BAUD, .loops = true }, error);
    if (board == NULL)
        return NULL;
    TlConnectionSettings settings = { tl_transport_find("port"), (char *)tl_virtual_board_get_device(board),
                                      .baud = SIMULATED_BAUD };
    TlRecording *self =
        start(&settings, "simulated", NULL, &(TlPlan){ (uint64_t)TL_DEFAULT_MEGABYTES * MEGABYTE }, NULL);
    self->board = board;
    return self;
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
    GString *text = g_string_new(self->trouble);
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

GStrv tl_recording_take_interrupted(void)
{
    g_auto(GStrv) paths = tl_settings_dup_unfinished();
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (char **path = paths; *path != NULL; path++) {
        GStatBuf status;
        if (tl_capture_file_is_being_written(*path))
            continue;
        tl_settings_set_unfinished(*path, false);
        if (g_stat(*path, &status) == 0 && status.st_size > 0)
            g_strv_builder_add(found, *path);
    }
    return g_strv_builder_end(found);
}
