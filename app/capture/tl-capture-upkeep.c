/* The keeper's care of what is on disk: that the files are still there, and the lists of gaps and moments beside them.
 */
#include "tl-keeper-private.h"

#include <glib/gi18n.h>

bool tl_keeper_marks_gaps(const Keeper *self)
{
    const TlFormat *format = tl_keeper_get_counts(self)->format;
    return format != NULL && format->mark_gap != NULL;
}

static bool write_gaps(Keeper *self, const TlCaptureFile *file, GError **error)
{
    if (self->has_lost_file || (file != self->file && !tl_capture_file_is_in_place(file)))
        return true;
    /* Counted first, so that what the reader adds meanwhile is stored the next time. */
    g_mutex_lock(&self->capture->lock);
    g_autoptr(GArray) gaps = g_array_copy(file->gaps);
    guint n_sleeps = self->capture->sleeps->len;
    g_mutex_unlock(&self->capture->lock);
    g_autoptr(GArray) silences = tl_keeper_dup_silences(self, file);
    if (!tl_keeper_marks_gaps(self) && silences->len == 0) {
        tl_gaps_remove(file->path);
        return true;
    }
    if (!tl_gaps_write(file->path, gaps, silences, error))
        return false;
    if (file == self->file)
        self->n_stored_gaps = gaps->len + n_sleeps;
    return true;
}

/* Without its gaps, a file could pass a check that it should not. */
void tl_keeper_store_gaps(Keeper *self, const TlCaptureFile *file, bool is_last_try)
{
    GError *error = NULL;
    if (write_gaps(self, file, is_last_try ? &error : NULL) || !is_last_try)
        return;
    g_prefix_error(&error, "%s ", _("The capture’s gaps could not be stored."));
    tl_capture_fail(self->capture, error);
}

void tl_keeper_store_new_gaps(Keeper *self)
{
    g_mutex_lock(&self->capture->lock);
    const GArray *sleeps = self->capture->sleeps;
    bool has_new_gaps = (gssize)self->file->gaps->len + sleeps->len != self->n_stored_gaps;
    bool has_slept =
        sleeps->len > 0 && g_array_index(sleeps, TlSleep, sleeps->len - 1).start >= self->file->stream_offset;
    g_mutex_unlock(&self->capture->lock);
    if (has_new_gaps && (has_slept || tl_keeper_marks_gaps(self)))
        write_gaps(self, self->file, NULL);
}

/* They only point into the files, so a failure is worth no more than a warning. */
bool tl_keeper_store_moments(Keeper *self)
{
    bool has_stored = false;
    for (;; has_stored = true) {
        g_mutex_lock(&self->capture->lock);
        g_autoptr(GArray) moments = tl_moments_take_unstored(self->capture->moments);
        g_mutex_unlock(&self->capture->lock);
        if (moments->len == 0)
            return has_stored;
        const char *path = g_array_index(moments, TlMoment, 0).path;
        g_autoptr(GError) error = NULL;
        if (!g_file_test(path, G_FILE_TEST_EXISTS) || tl_moments_write(moments, path, &error) ||
            self->has_told_unstored)
            continue;
        self->has_told_unstored = true;
        tl_capture_warn(self->capture, g_strdup_printf(_("The worst moments could not be stored. %s"), error->message));
    }
}

void tl_keeper_forget_moments(Keeper *self)
{
    TlCapture *capture = self->capture;
    for (guint i = self->first_file; i < capture->files->len; i++)
        tl_moments_remove(((const TlCaptureFile *)capture->files->pdata[i])->path);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    for (guint i = capture->moments->len; i-- > 0;)
        if (g_array_index(capture->moments, TlMoment, i).recording == self->file->recording)
            g_array_remove_index(capture->moments, i);
}

static const char *get_suffix(const Keeper *self)
{
    const TlFormat *format = tl_keeper_get_counts(self)->format;
    return format != NULL && format->live != NULL ? format->live->suffix : NULL;
}

bool tl_keeper_secure_file(Keeper *self)
{
    if (self->has_lost_file)
        return false;
    GError *error = NULL;
    g_mutex_lock(&self->capture->write_lock);
    bool is_intact = tl_capture_file_check(self->file, &error);
    g_mutex_unlock(&self->capture->write_lock);
    const char *suffix = get_suffix(self);
    if (is_intact && tl_capture_file_is_in_place(self->file)) {
        if (suffix != NULL && !self->has_suffix && self->capture->if_exists == TL_IF_EXISTS_NUMBER)
            tl_capture_change_suffix(self->capture, self->file, suffix);
        self->has_suffix |= suffix != NULL;
        return true;
    }
    if (is_intact && tl_capture_rescue(self->capture, self->file, suffix, &error)) {
        tl_keeper_store_gaps(self, self->file, false);
        return true;
    }
    self->has_lost_file = true;
    tl_capture_fail(self->capture, error);
    return false;
}

/* Once a file is closed it is the user's, who may move or delete it to make room. */
void tl_keeper_tell_missing_files(Keeper *self)
{
    const GPtrArray *files = self->capture->files;
    unsigned long n_missing = 0;
    for (guint i = 0; i + 1 < files->len; i++) {
        const TlCaptureFile *file = files->pdata[i];
        n_missing += !file->is_discarded && !tl_capture_file_is_in_place(file);
    }
    if (n_missing > 0)
        tl_capture_warn(
            self->capture,
            g_strdup_printf(ngettext("%lu finished file of this capture has since been deleted or moved.",
                                     "%lu finished files of this capture have since been deleted or moved.", n_missing),
                            n_missing));
}

bool tl_keeper_mark_end(Keeper *self, const TlSnapshot *snapshot, bool has_silence)
{
    /* Without its list of gaps a file is not known to be a capture, and a reset would be sorted in among the rest. */
    bool is_broken = tl_spans_get_length(&snapshot->losses) > 0 || snapshot->doubts[TL_DOUBT_ORDER] != NULL ||
                     snapshot->doubts[TL_DOUBT_SILENCE] != NULL || !tl_live_trace_is_whole(self->trace);
    bool shows_capture = self->file->preamble_size > 0 || self->file->gaps->len > 0;
    if (self->has_lost_file || !(has_silence || (is_broken && !shows_capture)))
        return false;
    TlCapture *capture = self->capture;
    g_autoptr(GMutexLocker) write_locker = g_mutex_locker_new(&capture->write_lock);
    size_t size = tl_capture_file_mark(self->file, has_silence ? TL_MARK_SILENCE : TL_MARK_CAPTURE, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    self->file->size += size;
    capture->n_bytes += size;
    return size > 0;
}
