#include "tl-file-watch.h"

#include "tl-worker.h"

enum {
    SETTLE_MS = 500,
};

struct TlFileWatch {
    GFile *file;
    TlFileWatchFunc changed;
    void *data;
    TlWorker *starter, *checker;
    GFileMonitor *monitor;
    guint settle_source;
};

/* Returns: (transfer full): @file, or NULL if it is missing. */
static void *check_existence(const void *file, TlProgress *progress G_GNUC_UNUSED)
{
    return g_file_query_exists((GFile *)file, NULL) ? g_object_ref((GFile *)file) : NULL;
}

static void on_checked(void *owner, const void *request G_GNUC_UNUSED, void *result)
{
    TlFileWatch *self = owner;
    g_autoptr(GFile) existing = result;
    if (existing != NULL)
        self->changed(self->data);
}

static void on_settled(void *data)
{
    TlFileWatch *self = data;
    self->settle_source = 0;
    tl_worker_start(self->checker, g_object_ref(self->file));
}

static void on_event(TlFileWatch *self, GFile *file G_GNUC_UNUSED, GFile *other G_GNUC_UNUSED, GFileMonitorEvent event)
{
    if (event != G_FILE_MONITOR_EVENT_CHANGED && event != G_FILE_MONITOR_EVENT_CREATED)
        return;
    g_clear_handle_id(&self->settle_source, g_source_remove);
    self->settle_source = g_timeout_add_once(SETTLE_MS, on_settled, self);
}

/* The monitor reports to the main loop, whichever thread makes it. */
static void *make_monitor(const void *request, TlProgress *progress G_GNUC_UNUSED)
{
    GFile *file = (GFile *)request;
    if (!g_file_is_native(file) || g_file_query_file_type(file, G_FILE_QUERY_INFO_NONE, NULL) == G_FILE_TYPE_SPECIAL)
        return NULL;
    return g_file_monitor(file, G_FILE_MONITOR_NONE, NULL, NULL);
}

static void on_monitor_made(void *owner, const void *request G_GNUC_UNUSED, void *monitor)
{
    TlFileWatch *self = owner;
    self->monitor = monitor;
    if (monitor == NULL)
        return;
    g_file_monitor_set_rate_limit(monitor, SETTLE_MS / 2);
    g_signal_connect_swapped(monitor, "changed", G_CALLBACK(on_event), self);
}

TlFileWatch *tl_file_watch_new(GFile *file, TlFileWatchFunc changed, void *data)
{
    static const TlWorkerFuncs starter = { make_monitor, on_monitor_made, g_object_unref, g_object_unref };
    static const TlWorkerFuncs checker = { check_existence, on_checked, g_object_unref, g_object_unref };
    TlFileWatch *self = g_new(TlFileWatch, 1);
    *self = (TlFileWatch){ g_object_ref(file), changed, data, tl_worker_new(&starter, self),
                           tl_worker_new(&checker, self) };
    tl_worker_start(self->starter, g_object_ref(file));
    return self;
}

void tl_file_watch_free(TlFileWatch *self)
{
    tl_worker_free(self->starter);
    tl_worker_free(self->checker);
    g_clear_handle_id(&self->settle_source, g_source_remove);
    if (self->monitor != NULL)
        g_file_monitor_cancel(self->monitor);
    g_clear_object(&self->monitor);
    g_object_unref(self->file);
    g_free(self);
}
