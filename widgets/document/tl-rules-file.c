#include "tl-rules-file.h"

#include "tl-inputs.h"
#include "tl-rules.h"
#include "tl-text.h"
#include "tl-worker.h"

typedef struct {
    TlInputs *inputs;
    GArray *rules;
    GError *error;
} Reading;

struct _TlRulesFile {
    GObject parent_instance;
    TlWorker *worker;
    GFile *location;
    TlInputs *inputs;
    GFileMonitor *monitor;
    char *failure;
};

G_DEFINE_FINAL_TYPE(TlRulesFile, tl_rules_file, G_TYPE_OBJECT)

/* A file whose last rule was removed is not at fault, and must take the next. */
static void *read_file(const void *path, TlProgress *progress G_GNUC_UNUSED)
{
    Reading *read = g_new0(Reading, 1);
    read->rules = tl_rules_load(path, &read->error);
    if (g_error_matches(read->error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_NOT_FOUND))
        g_clear_error(&read->error);
    else if (!g_error_matches(read->error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        read->inputs = tl_inputs_new_for_path(TL_INPUT_RULES, path);
    return read;
}

static void free_reading(void *data)
{
    Reading *read = data;
    g_clear_pointer(&read->inputs, tl_inputs_unref);
    g_clear_pointer(&read->rules, g_array_unref);
    g_clear_error(&read->error);
    g_free(read);
}

static void on_read(void *owner, const void *path G_GNUC_UNUSED, void *result)
{
    TlRulesFile *self = owner;
    Reading *read = result;
    g_autoptr(TlInputs) old_inputs = self->inputs;
    g_autofree char *old_failure = self->failure; /* observers use it until they have been told */
    self->inputs = g_steal_pointer(&read->inputs);
    self->failure = read->error != NULL ? tl_text_dup_printable(read->error->message) : NULL;
    g_signal_emit_by_name(self, "read", read->rules);
    free_reading(read);
}

static void on_changed(TlRulesFile *self, GFile *file G_GNUC_UNUSED, GFile *other G_GNUC_UNUSED,
                       GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
        tl_worker_start(self->worker, g_file_get_path(self->location));
}

static void stop_watching(TlRulesFile *self)
{
    if (self->monitor != NULL)
        g_file_monitor_cancel(self->monitor);
    g_clear_object(&self->monitor);
}

void tl_rules_file_open(TlRulesFile *self, GFile *location)
{
    stop_watching(self);
    g_set_object(&self->location, location);
    self->monitor = g_file_monitor_file(location, G_FILE_MONITOR_NONE, NULL, NULL);
    if (self->monitor != NULL)
        g_signal_connect_object(self->monitor, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    tl_worker_start(self->worker, g_file_get_path(location));
}

GFile *tl_rules_file_get_location(TlRulesFile *self)
{
    return self->location;
}

const char *tl_rules_file_get_failure(TlRulesFile *self)
{
    return self->failure;
}

static void tl_rules_file_finalize(GObject *object)
{
    TlRulesFile *self = TL_RULES_FILE(object);
    stop_watching(self);
    tl_worker_free(self->worker);
    g_clear_object(&self->location);
    g_clear_pointer(&self->inputs, tl_inputs_unref);
    g_free(self->failure);
    G_OBJECT_CLASS(tl_rules_file_parent_class)->finalize(object);
}

static void tl_rules_file_class_init(TlRulesFileClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_rules_file_finalize;
    g_signal_new("read", TL_TYPE_RULES_FILE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void tl_rules_file_init(TlRulesFile *self)
{
    static const TlWorkerFuncs funcs = { read_file, on_read, g_free, free_reading };
    self->worker = tl_worker_new(&funcs, self);
}
