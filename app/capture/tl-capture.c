/* A capture's life, and the side of whoever follows it. */
#include "tl-capture-private.h"

#include "board/tl-board.h"
#include "tl-gaps.h"

enum {
    FRAME_US = 16000,  /* news is passed on at most this often */
    CHECK_US = 250000, /* a Cancel is noticed within this */
};

TlCapture *tl_capture_start(const TlLinkSettings *settings, const char *path, TlIfExists if_exists)
{
    TlCapture *self = g_atomic_rc_box_new0(TlCapture);
    self->settings = *settings;
    self->settings.address = g_strdup(settings->address);
    self->path = g_strdup(path);
    self->if_exists = if_exists;
    self->stopping = g_cancellable_new();
    self->files = g_ptr_array_new_with_free_func((GDestroyNotify)tl_capture_file_free);
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    self->thread = g_thread_new("capture", tl_capture_read, self);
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
    g_thread_join(self->thread);
    g_ptr_array_unref(self->files);
    g_object_unref(self->stopping);
    g_clear_error(&self->error);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
    g_free(self->path);
    g_free(self->settings.address);
}

void tl_capture_unref(TlCapture *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

void tl_capture_stop(TlCapture *self)
{
    g_cancellable_cancel(self->stopping);
}

void tl_capture_wait(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->has_ended)
        g_cond_wait(&self->changed, &self->lock);
}

size_t tl_capture_get_n_parts(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->files->len;
}

char *tl_capture_dup_path(TlCapture *self, size_t part)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return part < self->files->len ? g_strdup(((const TlCaptureFile *)self->files->pdata[part])->path) : NULL;
}

size_t tl_capture_read_bytes(TlCapture *self, uint64_t offset, uint8_t *buffer, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (size_t part = 0; part < self->files->len; part++) {
        const TlCaptureFile *file = self->files->pdata[part];
        if (offset < file->size)
            return tl_capture_file_read(file, offset, buffer, size);
        offset -= file->size;
    }
    return 0;
}

GError *tl_capture_dup_error(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->error != NULL ? g_error_copy(self->error) : NULL;
}

const TlLinkSettings *tl_capture_get_settings(const TlCapture *self)
{
    return &self->settings;
}

typedef struct {
    TlCapture *capture;
    TlCaptureFile *file;
    int64_t next_frame_us;
    gssize n_stored_gaps; /* -1 before the list is written */
} Follower;

static void report(Follower *self, const TlReading *reading)
{
    TlCapture *capture = self->capture;
    if (self->file == NULL || self->file != tl_capture_get_last_file(capture))
        return;
    uint64_t n_events = tl_builder_get_n_events(reading->decoding->builder);
    uint64_t n_lost_events = tl_builder_get_n_lost_events(reading->decoding->builder);
    capture->n_decoded_bytes = capture->n_bytes - self->file->size + reading->offset;
    if (reading->format != NULL)
        capture->has_no_commands = !tl_board_obeys_commands(reading->format);
    capture->is_refused = false;
    if (n_events > self->file->n_events) {
        capture->n_events += n_events - self->file->n_events;
        capture->n_fruitful_bytes = capture->n_decoded_bytes;
        capture->last_event_us = g_get_monotonic_time();
        self->file->n_events = n_events;
    }
    if (n_lost_events > self->file->n_lost_events) {
        capture->n_lost_events += n_lost_events - self->file->n_lost_events;
        capture->last_loss_us = g_get_monotonic_time();
        self->file->n_lost_events = n_lost_events;
    }
}

static TlStretch find_stretch(const Follower *self, const TlReading *reading)
{
    const TlCaptureFile *file = self->file;
    if (reading->n_gaps < file->gaps->len && g_array_index(file->gaps, uint64_t, reading->n_gaps) <= file->size)
        return (TlStretch){ g_array_index(file->gaps, uint64_t, reading->n_gaps), .ends_in_gap = true };
    return (TlStretch){ file->size, .is_last = file->fd < 0 };
}

static void store_gaps(Follower *self)
{
    g_mutex_lock(&self->capture->lock);
    g_autoptr(GArray) gaps =
        (gssize)self->file->gaps->len != self->n_stored_gaps ? g_array_copy(self->file->gaps) : NULL;
    g_mutex_unlock(&self->capture->lock);
    if (gaps != NULL && tl_gaps_write(self->file->path, gaps, NULL))
        self->n_stored_gaps = gaps->len;
}

static TlStretch follow(const TlReading *reading, void *data)
{
    Follower *self = data;
    TlCapture *capture = self->capture;
    if (reading->format != NULL && reading->format->mark_gap != NULL)
        store_gaps(self);
    g_mutex_lock(&capture->lock);
    report(self, reading);
    g_mutex_unlock(&capture->lock);
    int64_t early_us = self->next_frame_us - g_get_monotonic_time();
    if (early_us > 0)
        g_usleep(early_us);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    TlStretch stretch = find_stretch(self, reading);
    if (stretch.end == reading->offset && !stretch.ends_in_gap && !stretch.is_last) {
        g_cond_wait_until(&capture->changed, &capture->lock, g_get_monotonic_time() + CHECK_US);
        stretch = find_stretch(self, reading);
    }
    /* The last stretch is an empty one, so that everything before it has been reported and stored. */
    stretch.is_last &= stretch.end <= reading->offset;
    self->next_frame_us = g_get_monotonic_time() + FRAME_US;
    return stretch;
}

/* The reader owns the open file. Once it has ended, the follower splits it. */
static void split(TlCapture *self, TlCaptureFile *file, uint64_t offset)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (file == NULL || file != tl_capture_get_last_file(self))
        return;
    self->split_offset = offset;
    while (self->split_offset != 0 && !self->has_ended)
        g_cond_wait(&self->changed, &self->lock);
    TlCaptureFile *next = self->split_offset != 0 ? tl_capture_file_split(file, offset, self->path, NULL) : NULL;
    self->split_offset = 0;
    if (next != NULL) {
        file->size = offset;
        tl_capture_file_close(next);
        g_ptr_array_add(self->files, next);
    }
}

static TlCaptureFile *wait_for_file(TlCapture *self, size_t part, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (part >= self->files->len && !self->has_ended)
        g_cond_wait(&self->changed, &self->lock);
    if (part < self->files->len)
        return self->files->pdata[part];
    g_propagate_error(error, g_error_copy(self->error));
    return NULL;
}

TlSnapshot *tl_capture_follow(TlCapture *self, size_t part, TlLoad *load, GError **error)
{
    Follower follower = { self, wait_for_file(self, part, error), .n_stored_gaps = -1 };
    if (follower.file == NULL)
        return NULL;
    load->path = follower.file->path;
    load->follow = follow;
    load->follow_data = &follower;
    TlSnapshot *snapshot = tl_load_run(load, error);
    load->follow = NULL;
    load->follow_data = NULL;
    if (load->next_recording_offset > 0) {
        split(self, follower.file, load->next_recording_offset);
    } else if (snapshot == NULL && !g_cancellable_is_cancelled(load->cancellable)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        self->is_refused = true;
    }
    return snapshot;
}
