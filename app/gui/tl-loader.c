#include "tl-loader.h"

#include "tl-option-list.h"
#include "tl-part-bookmarks.h"
#include "tl-parts.h"

struct _TlLoader {
    GObject parent_instance;
    char *path;
    TlCapture *capture; /* in place of the path */
    size_t recording_index;
    TlOptions *options;
    TlLoad load;
    char *delivered_path;
    GArray *moments;

    /* The newest news replaces any that the main loop has not taken, so a busy window never falls behind. */
    GMutex lock;
    TlSnapshot *snapshot;
    char *snapshot_path;
    double fraction;
    bool has_news, is_finished;
    GError *error;
};

G_DEFINE_FINAL_TYPE(TlLoader, tl_loader, G_TYPE_OBJECT)

static guint progress_signal, finished_signal;

static void tl_loader_finalize(GObject *object)
{
    TlLoader *self = TL_LOADER(object);
    g_free(self->path);
    g_free(self->snapshot_path);
    g_free(self->delivered_path);
    g_clear_pointer(&self->moments, g_array_unref);
    g_clear_pointer(&self->capture, tl_capture_unref);
    tl_options_free(self->options);
    g_object_unref(self->load.cancellable);
    tl_inputs_unref(self->load.inputs);
    g_ptr_array_unref(self->load.members);
    g_mutex_clear(&self->lock);
    g_clear_error(&self->error);
    G_OBJECT_CLASS(tl_loader_parent_class)->finalize(object);
}

static void tl_loader_class_init(TlLoaderClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_loader_finalize;
    progress_signal = g_signal_new("progress", TL_TYPE_LOADER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                   G_TYPE_POINTER, G_TYPE_DOUBLE);
    finished_signal = g_signal_new("finished", TL_TYPE_LOADER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                   G_TYPE_POINTER, G_TYPE_POINTER);
}

static void tl_loader_init(TlLoader *self)
{
    g_mutex_init(&self->lock);
}

static gboolean deliver(void *data)
{
    TlLoader *self = data;
    g_mutex_lock(&self->lock);
    g_autoptr(TlSnapshot) snapshot = g_steal_pointer(&self->snapshot);
    double fraction = self->fraction;
    bool is_finished = self->is_finished;
    self->has_news = false;
    g_free(self->delivered_path);
    self->delivered_path = g_strdup(self->snapshot_path);
    g_mutex_unlock(&self->lock);

    if (is_finished)
        g_signal_emit(self, finished_signal, 0, snapshot, self->error);
    else
        g_signal_emit(self, progress_signal, 0, snapshot, fraction);
    return G_SOURCE_REMOVE;
}

static void post(TlLoader *self, TlSnapshot *snapshot, double fraction, bool is_finished)
{
    g_mutex_lock(&self->lock);
    g_autoptr(TlSnapshot) stale = snapshot != NULL || is_finished ? g_steal_pointer(&self->snapshot) : NULL;
    if (snapshot != NULL) {
        self->snapshot = tl_snapshot_ref(snapshot);
        g_free(self->snapshot_path);
        self->snapshot_path = g_strdup(self->load.path);
    }
    self->fraction = fraction;
    self->is_finished = is_finished;
    if (!self->has_news)
        g_idle_add_full(G_PRIORITY_HIGH_IDLE, deliver, g_object_ref(self), g_object_unref);
    self->has_news = true;
    g_mutex_unlock(&self->lock);
}

static void on_progress(TlSnapshot *snapshot, double fraction, void *self)
{
    post(self, snapshot, fraction, false);
}

static TlSnapshot *load_alone(const char *path, void *data)
{
    const TlLoader *self = data;
    g_autoptr(TlOptions) options = tl_options_copy(self->options);
    tl_options_set(options, "alone", "1", NULL);
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&(TlLoad){ path, options, self->load.cancellable }, NULL);
    return g_cancellable_is_cancelled(self->load.cancellable) ? NULL : g_steal_pointer(&snapshot);
}

/* Files without labels are from a time when each opened alone. */
static void adopt_bookmarks(TlLoader *self, const TlSnapshot *snapshot)
{
    g_autoptr(TlParts) parts = tl_parts_find(self->path, self->options);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < parts->files->len; i++)
        g_ptr_array_add(paths, tl_parts_get(parts, i)->path);
    if (parts->capture_id == 0)
        tl_part_bookmarks_adopt(snapshot, paths, load_alone, self);
}

static void *run(void *data)
{
    g_autoptr(TlLoader) self = data;
    g_autoptr(TlSnapshot) snapshot =
        self->capture != NULL ? tl_capture_follow(self->capture, self->recording_index, &self->load, &self->error)
                              : tl_load_run(&self->load, &self->error);
    if (self->path != NULL && snapshot != NULL && tl_snapshot_get_property(snapshot, "files") != NULL)
        adopt_bookmarks(self, snapshot);
    if (snapshot != NULL && self->capture == NULL)
        self->moments = tl_moments_load(self->path, self->options);
    post(self, snapshot, 1, true);
    return NULL;
}

static TlLoader *start(TlLoader *self, const TlOptions *options)
{
    self->options = tl_options_copy(options);
    self->load = (TlLoad){
        .path = self->path,
        .options = self->options,
        .cancellable = g_cancellable_new(),
        .progress = on_progress,
        .progress_data = self,
        .wants_snapshots = true,
        .caching = TL_CACHING_AT_LEISURE,
        .inputs = tl_inputs_new(),
        .members = g_ptr_array_new_with_free_func(g_free),
    };
    g_thread_unref(g_thread_new("load", run, g_object_ref(self)));
    return self;
}

TlLoader *tl_loader_start(const char *path, const TlOptions *options)
{
    TlLoader *self = g_object_new(TL_TYPE_LOADER, NULL);
    self->path = g_strdup(path);
    return start(self, options);
}

TlLoader *tl_loader_start_following(TlCapture *capture, size_t recording_index, const TlOptions *options)
{
    TlLoader *self = g_object_new(TL_TYPE_LOADER, NULL);
    self->capture = tl_capture_ref(capture);
    self->recording_index = recording_index;
    return start(self, options);
}

void tl_loader_cancel(TlLoader *self)
{
    g_cancellable_cancel(self->load.cancellable);
}

bool tl_loader_is_cancelled(TlLoader *self)
{
    return g_cancellable_is_cancelled(self->load.cancellable);
}

const char *tl_loader_get_path(TlLoader *self)
{
    return self->delivered_path;
}

GArray *tl_loader_get_moments(TlLoader *self)
{
    return self->moments;
}

TlInputs *tl_loader_get_inputs(TlLoader *self)
{
    return self->load.inputs;
}

GPtrArray *tl_loader_get_members(TlLoader *self)
{
    return self->load.members;
}

const char *tl_loader_get_needed_option(TlLoader *self)
{
    return self->load.needed_option;
}
