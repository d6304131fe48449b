/* The keeper's record of when the board was silent or away. */
#include "tl-keeper-private.h"

#include <glib/gi18n.h>

/* A board whose trace is shorter has not shown its pace, so its first pause is no news. */
#define PACE_NS INT64_C(50000000)

const char *tl_keeper_get_silence_text(void)
{
    return _("The triggers cannot tell what happened while the board was silent.");
}

/* It is stored at once, so that it is there even if this program is killed. */
static void add_silence(Keeper *self, TlSilenceKind kind)
{
    TlSilence silence = { tl_capture_file_locate(self->file, self->offset), self->pulse.quiet_us * 1000, kind };
    g_array_append_val(self->file->silences, silence);
    self->n_unsettled++;
    tl_keeper_store_gaps(self, self->file, false);
}

static void take_back_silences(Keeper *self)
{
    for (size_t i = self->capture->files->len; self->n_unsettled > 0;) {
        TlCaptureFile *file = self->capture->files->pdata[--i];
        size_t n_taken = MIN(self->n_unsettled, file->silences->len);
        g_array_set_size(file->silences, file->silences->len - n_taken);
        self->n_unsettled -= n_taken;
        tl_keeper_store_gaps(self, file, false);
    }
}

static void confirm_silences(Keeper *self, int64_t from_ns)
{
    self->n_unsettled = 0;
    if (self->triggers != NULL)
        tl_ring_spare(&self->ring, (TlRange){ from_ns, tl_keeper_get_counts(self)->range.end_ns },
                      tl_keeper_get_silence_text());
}

static TlSilence *get_last_silence(const TlCaptureFile *file)
{
    GArray *silences = file->silences;
    return silences->len > 0 ? &g_array_index(silences, TlSilence, silences->len - 1) : NULL;
}

void tl_keeper_take_pulse(Keeper *self)
{
    TlCapture *capture = self->capture;
    const TlCounts *counts = tl_keeper_get_counts(self);
    g_mutex_lock(&capture->lock);
    TlPulseInput input = { capture->stopped_us != 0 ? capture->stopped_us : g_get_monotonic_time(),
                           self->has_sign_of_life ? capture->last_byte_us : self->pulse.last_byte_us,
                           counts->range.end_ns };
    tl_capture_heed_sleep(capture);
    input.awake_us = capture->awake_us;
    bool is_far_behind = capture->n_bytes - self->offset > PIECE_SIZE;
    g_mutex_unlock(&capture->lock);
    if (is_far_behind || counts->format == NULL || input.last_byte_us == 0)
        return;

    self->has_sign_of_life = false;
    bool was_silent = self->pulse.is_silent;
    TlPulseNews news = tl_pulse_step(&self->pulse, &input);
    if (news == TL_PULSE_FELL_SILENT)
        add_silence(self, TL_SILENCE_SILENT);
    else if (news == TL_PULSE_WAS_RECORDED)
        take_back_silences(self);
    else if (news == TL_PULSE_WAS_UNSEEN)
        confirm_silences(self, self->pulse.from_ns);
    else if (self->pulse.is_silent && get_last_silence(self->file) != NULL)
        get_last_silence(self->file)->ns = self->pulse.quiet_us * 1000;
    else if (was_silent)
        tl_keeper_store_gaps(self, self->file, false);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    capture->is_silent = self->pulse.is_silent && tl_range_length(counts->range) >= PACE_NS;
    capture->patience_us = tl_pulse_get_patience_us(&self->pulse);
}

char *tl_keeper_settle_silences(Keeper *self, bool is_last_recording, bool *has_slept)
{
    tl_keeper_take_pulse(self);
    g_mutex_lock(&self->capture->lock);
    bool is_disconnected = is_last_recording && self->capture->is_unplugged;
    g_mutex_unlock(&self->capture->lock);
    const TlCounts *counts = tl_keeper_get_counts(self);
    TlSilence *going_on = self->pulse.is_silent ? get_last_silence(self->file) : NULL;
    if (is_disconnected && going_on != NULL)
        going_on->kind = TL_SILENCE_DISCONNECTED;
    else if (is_disconnected && counts->format != NULL)
        add_silence(self, TL_SILENCE_DISCONNECTED);
    if (self->n_unsettled > 0)
        confirm_silences(self, self->pulse.is_unsettled ? self->pulse.from_ns : counts->range.end_ns);

    char *text = NULL;
    for (guint i = self->first_file; i < self->capture->files->len; i++) {
        g_autoptr(GArray) silences = tl_keeper_dup_silences(self, self->capture->files->pdata[i]);
        for (guint j = 0; j < silences->len; j++) {
            const TlSilence *silence = &g_array_index(silences, TlSilence, j);
            g_autofree char *doubt = tl_silence_dup_text(silence);
            tl_live_trace_doubt(self->trace, TL_AT_BYTE(silence->offset), doubt);
            if (silence->kind == TL_SILENCE_SLEPT) {
                *has_slept = true;
            } else {
                g_free(text);
                text = g_steal_pointer(&doubt);
            }
        }
    }
    return text;
}
