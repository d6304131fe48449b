/* A capture's life, and what others may ask of it. */
#include "tl-capture-private.h"

#include "tl-registry.h"

static void free_account(void *data)
{
    TlAccount *account = data;
    g_array_unref(account->counts.warnings);
    g_clear_error(&account->counts.refusal);
    g_free(account->silence);
    g_free(account->remark);
    g_clear_pointer(&account->snapshot, tl_snapshot_unref);
    g_free(account);
}

/* GLib can deadlock if two threads each use a socket's classes for the first time, as a TCP link and the inhibitor do.
 */
static void prepare_socket_classes(void)
{
    const GType types[] = { G_TYPE_SOCKET_CLIENT,
                            G_TYPE_SOCKET,
                            G_TYPE_TCP_CONNECTION,
                            G_TYPE_UNIX_CONNECTION,
                            G_TYPE_INET_SOCKET_ADDRESS,
                            G_TYPE_UNIX_SOCKET_ADDRESS,
                            G_TYPE_NETWORK_ADDRESS,
                            G_TYPE_DBUS_CONNECTION,
                            G_TYPE_TASK };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        g_type_class_unref(g_type_class_ref(types[i]));
}

static char *keep_text(TlCapture *self, const char *text)
{
    return text != NULL ? g_string_chunk_insert(self->texts, text) : NULL;
}

static void copy_settings(TlCapture *self, const TlConnectionSettings *settings, const TlOptions *options)
{
    self->texts = g_string_chunk_new(256);
    self->settings = *settings;
    self->settings.address = keep_text(self, settings->address);
    self->settings.elf_path =
        keep_text(self, settings->elf_path != NULL ? settings->elf_path : tl_options_get(options, "elf"));
    self->settings.memory = keep_text(self, settings->memory);
    self->settings.channel = keep_text(self, settings->channel);
}

TlCapture *tl_capture_start(const TlConnectionSettings *settings, const char *path, TlIfExists if_exists,
                            const TlPlan *plan, const TlOptions *options)
{
    TlCapture *self = g_atomic_rc_box_new0(TlCapture);
    copy_settings(self, settings, options);
    self->path = g_strdup(path);
    self->if_exists = if_exists;
    self->clue = settings->recorder != NULL ? TL_RECORDER_CHOSEN : TL_RECORDER_ASSUMED;
    self->recorder =
        settings->recorder != NULL ? tl_registry_find_recorder(settings->recorder) : tl_registry_get_recorder(0);
    self->stopping = g_cancellable_new();
    self->files = g_ptr_array_new_with_free_func((GDestroyNotify)tl_capture_file_free);
    self->accounts = g_ptr_array_new_with_free_func(free_account);
    self->sleep_watch = tl_sleep_watch_make();
    self->sleeps = g_array_new(FALSE, FALSE, sizeof(TlSleep));
    self->moments = tl_moments_new();
    self->plan = plan != NULL ? tl_plan_copy(plan) : (TlPlan){ 0 };
    self->options = tl_options_copy(options);
    g_mutex_init(&self->write_lock);
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    prepare_socket_classes();
    self->reader = g_thread_new("capture", tl_capture_read, self);
    self->keeper = g_thread_new("keeper", tl_capture_keep, self);
    return self;
}

TlCapture *tl_capture_ref(TlCapture *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlCapture *self = data;
    tl_capture_stop(self);
    g_thread_join(self->keeper); /* which has joined the reader */
    tl_options_free(self->options);
    tl_plan_clear(&self->plan);
    g_array_unref(self->moments);
    g_array_unref(self->sleeps);
    g_ptr_array_unref(self->accounts);
    g_ptr_array_unref(self->files);
    g_object_unref(self->stopping);
    g_clear_error(&self->error);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
    g_mutex_clear(&self->write_lock);
    g_queue_clear_full(&self->warnings, g_free);
    g_free(self->board_key);
    g_free(self->path);
    g_string_chunk_free(self->texts);
}

void tl_capture_unref(TlCapture *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

void tl_capture_choose_recorder(TlCapture *self, const TlRecorder *recorder)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->clue > TL_RECORDER_CHOSEN)
        return;
    self->clue = TL_RECORDER_CHOSEN;
    self->recorder = recorder;
}

void tl_capture_wait(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->has_ended)
        g_cond_wait(&self->changed, &self->lock);
}

void tl_capture_wait_for_news(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (!self->has_ended)
        g_cond_wait(&self->changed, &self->lock);
}

size_t tl_capture_get_n_recordings(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->files->len > 0 ? tl_capture_get_last_file(self)->recording + 1 : 0;
}

static const TlCaptureFile *find_latest_file(const TlCapture *self, size_t recording)
{
    for (size_t i = self->files->len; i-- > 0;)
        if (((const TlCaptureFile *)self->files->pdata[i])->recording == recording)
            return self->files->pdata[i];
    return NULL;
}

char *tl_capture_dup_path(TlCapture *self, size_t recording)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    const TlCaptureFile *file = find_latest_file(self, recording);
    return file != NULL ? g_strdup(file->path) : NULL;
}

size_t tl_capture_read_bytes(TlCapture *self, uint64_t offset, uint8_t *buffer, size_t size)
{
    g_autoptr(GMutexLocker) write_locker = g_mutex_locker_new(&self->write_lock);
    const TlCaptureFile *found = NULL;
    g_mutex_lock(&self->lock);
    for (size_t i = 0; found == NULL && i < self->files->len; i++) {
        const TlCaptureFile *file = self->files->pdata[i];
        if (offset < file->size)
            found = file;
        else
            offset -= file->size;
    }
    g_mutex_unlock(&self->lock);
    return found != NULL ? tl_capture_file_read(found, offset, buffer, size) : 0;
}

GError *tl_capture_dup_error(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->error != NULL ? g_error_copy(self->error) : NULL;
}

const TlAccount *tl_capture_get_account(TlCapture *self, size_t recording)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return recording < self->accounts->len ? self->accounts->pdata[recording] : NULL;
}

GArray *tl_capture_dup_moments(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return tl_moments_dup_ranked(self->moments);
}

char *tl_capture_take_warning(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return g_queue_pop_head(&self->warnings);
}
