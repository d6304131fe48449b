/* When and how the keeper goes on in a new file. */
#include "tl-keeper-private.h"

enum {
    MOST_MOVED_SIZE = 4 << 20,
};

bool tl_keeper_cut(Keeper *self, const TlSeam *seam)
{
    TlCapture *capture = self->capture;
    uint64_t offset = tl_capture_file_locate(self->file, self->recording_offset + seam->offset);
    GError *error = NULL;
    if (!tl_keeper_secure_file(self))
        return false;
    g_mutex_lock(&capture->write_lock);
    TlCaptureFile *next = tl_capture_file_split(self->file, offset, seam->preamble, capture->path, &error);
    if (next != NULL) {
        next->recording = self->file->recording + (seam->preamble == NULL);
        next->start_ns = seam->preamble != NULL ? seam->time_ns : TL_TIME_MIN;
        g_mutex_lock(&capture->lock);
        tl_capture_file_hand_over(self->file, offset, next);
        g_ptr_array_add(capture->files, next);
        tl_capture_unlock_and_tell(capture);
        tl_capture_file_close(self->file);
    }
    g_mutex_unlock(&capture->write_lock);
    if (next == NULL) {
        tl_capture_fail(capture, error);
        return false;
    }

    tl_keeper_store_gaps(self, self->file, true);
    self->n_stored_gaps = -1;
    self->file = next;
    self->pinned_offset = 0;
    self->file_start_us = g_get_monotonic_time();
    tl_ring_admit(&self->ring);
    return true;
}

/* A cut copies all that has not been followed yet, while the
 * reader waits. So far behind a fast board it is put off until the file is as large as that, which keeps the cost
 * linear. */
uint64_t tl_keeper_get_due_offset(Keeper *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    const TlPlan *plan = self->plan;
    uint64_t backlog = self->capture->n_bytes - self->offset;
    if ((backlog > MOST_MOVED_SIZE && self->file->stream_offset + backlog > self->offset) ||
        self->capture->error != NULL)
        return UINT64_MAX;
    uint64_t start = self->file->stream_offset - self->recording_offset;
    if (plan->file_duration_ns > 0 && (g_get_monotonic_time() - self->file_start_us) * 1000 >= plan->file_duration_ns)
        return start + 1;
    return plan->file_size > 0 ? start + plan->file_size : UINT64_MAX;
}

/* Only once for each file, or a board that pauses after each event could put the cut off for ever. */
static bool puts_off_cut(Keeper *self, const TlSeam *seam)
{
    if (self->pinned_offset == 0 && self->recording_offset + seam->offset < self->named_offset)
        self->pinned_offset = self->named_offset;
    return self->recording_offset + seam->offset < self->pinned_offset;
}

void tl_keeper_take_seam(const TlSeam *seam, void *data)
{
    Keeper *self = data;
    if (seam->offset >= tl_keeper_get_due_offset(self) && !puts_off_cut(self, seam))
        tl_keeper_cut(self, seam);
    self->request.offset = tl_keeper_get_due_offset(self);
}
