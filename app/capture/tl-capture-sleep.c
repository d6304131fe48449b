/* The keeper's part in the computer's sleeps, which the reader has marked: what they mean for triggers and verdicts. */
#include "tl-keeper-private.h"

#include <glib/gi18n.h>

/* The board's own buffer, or a debug server's, may hold this much from before the sleep, and deliver it only later. */
#define BUFFERED_NS INT64_C(2000000000)

const char *tl_keeper_get_sleep_text(void)
{
    return _("The triggers cannot tell what happened while the computer slept.");
}

static bool get_next_sleep(const Keeper *self, TlSleep *sleep)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    const GArray *sleeps = self->capture->sleeps;
    if (self->n_passed_sleeps == sleeps->len)
        return false;
    *sleep = g_array_index(sleeps, TlSleep, self->n_passed_sleeps);
    return true;
}

/* With the events that the decoder still holds back. */
static int64_t find_end_ns(const Keeper *self)
{
    bool is_whole;
    g_autoptr(TlSnapshot) latest = tl_live_trace_peek(self->trace, &is_whole);
    int64_t end_ns = tl_keeper_get_counts(self)->range.end_ns;
    return latest != NULL ? MAX(end_ns, latest->range.end_ns) : end_ns;
}

void tl_keeper_pass_sleeps(Keeper *self)
{
    for (TlSleep sleep; self->triggers != NULL && get_next_sleep(self, &sleep) && self->offset >= sleep.start;
         self->n_passed_sleeps++) {
        if (sleep.end < self->recording_offset)
            continue;
        if (!self->is_in_sleep)
            self->sleep_start_ns = tl_keeper_get_counts(self)->range.end_ns;
        self->is_in_sleep = self->offset < sleep.end;
        TlRange range = { self->sleep_start_ns, self->is_in_sleep ? TL_TIME_MAX : find_end_ns(self) + BUFFERED_NS };
        tl_triggers_note_sleep(self->triggers, range);
        if (self->is_in_sleep)
            return;
        tl_ring_spare(&self->ring, range, tl_keeper_get_sleep_text());
    }
}

/* As with a gap, one that lies just at a cut belongs to the earlier file. */
GArray *tl_keeper_dup_silences(const Keeper *self, const TlCaptureFile *file)
{
    GArray *silences = g_array_copy(file->silences);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    bool is_first = file == self->capture->files->pdata[0];
    for (guint i = 0; i < self->capture->sleeps->len; i++) {
        const TlSleep *sleep = &g_array_index(self->capture->sleeps, TlSleep, i);
        TlSilence silence = { tl_capture_file_locate(file, sleep->start), sleep->ns, TL_SILENCE_SLEPT };
        if ((sleep->start > file->stream_offset || is_first) && silence.offset <= file->size)
            g_array_append_val(silences, silence);
    }
    return silences;
}
