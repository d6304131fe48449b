/* How a capture is doing: its rates, what is wrong, and whether it is to stop. */
#include "tl-capture-private.h"

#include <glib/gi18n.h>
#include <string.h>

#define SATURATED_FILL 0.9
#define IMPOSSIBLE_FILL 1.2 /* a USB device of its own ignores the baud rate */

enum {
    SAMPLE_US = 200000,
    PATIENCE_US = 2000000, /* before silence is explained */
    QUIET_US = 5000000,    /* the same, for bytes that give no more events, or a board whose pace is not known */
    RECENT_US = 3000000,
    FULL_US = 1000000,   /* the mean rate of a faster connection passes through that of a full line as it starts */
    WAKING_US = 5000000, /* after a sleep, until USB and the network are back */
    BITS_PER_BYTE = 10,
    LEAST_TO_JUDGE = 16, /* fewer bytes are the noise of plugging in */
};

void tl_capture_heed_sleep(TlCapture *self)
{
    int64_t slept_ns = tl_sleep_watch_take_ns(&self->sleep_watch);
    self->unmarked_sleep_ns += slept_ns;
    if (slept_ns > 0)
        self->awake_us = g_get_monotonic_time() + WAKING_US;
}

static void measure(TlCapture *self, int64_t now_us, TlCaptureStatus *status)
{
    const size_t last = G_N_ELEMENTS(self->samples) - 1;
    TlCaptureSample now = { now_us, self->n_bytes, self->n_events };
    if (now_us - self->samples[last].time_us >= SAMPLE_US) {
        memmove(self->samples, self->samples + 1, last * sizeof now);
        self->samples[last] = now;
    }
    const TlCaptureSample *then = self->samples;
    while (then->time_us == 0)
        then++;
    double seconds = (double)MAX(now_us - then->time_us, SAMPLE_US) / G_USEC_PER_SEC;
    status->bytes_per_s = (double)(now.n_bytes - then->n_bytes) / seconds;
    status->events_per_s = (double)(now.n_events - then->n_events) / seconds;
    double fill = self->settings.transport->has_baud ? status->bytes_per_s * BITS_PER_BYTE / self->settings.baud : -1;
    status->line_fill = fill > IMPOSSIBLE_FILL ? -1 : MIN(fill, 1);
    if (status->line_fill < SATURATED_FILL)
        self->last_room_us = now_us;
}

static TlDiagnosis explain_silence(const TlCapture *self)
{
    size_t size = MIN(self->n_bytes - self->n_fruitful_bytes, sizeof self->latest_bytes);
    const uint8_t *bytes = self->latest_bytes + sizeof self->latest_bytes - size;
    if (size < LEAST_TO_JUDGE)
        return self->last_event_us > self->connected_us ? TL_DIAGNOSIS_FALLEN_SILENT : TL_DIAGNOSIS_NO_BYTES;
    /* The format is known, so these bytes are a trace. Its newest events may only be held back for sorting. */
    if (self->recorder == NULL)
        return TL_DIAGNOSIS_FALLEN_SILENT;
    TlDiagnosis diagnosis = tl_diagnose_bytes(bytes, size, self->settings.transport->has_baud);
    /* A stream that stops in mid-event leaves a few bytes that are nothing by themselves. */
    return self->last_event_us > self->connected_us && size < sizeof self->latest_bytes &&
                   diagnosis != TL_DIAGNOSIS_CONSOLE_TEXT
               ? TL_DIAGNOSIS_FALLEN_SILENT
               : diagnosis;
}

static TlDiagnosis diagnose(const TlCapture *self, int64_t now_us)
{
    if (self->obstacle != TL_DIAGNOSIS_NONE)
        return self->obstacle;
    if (self->connected_us == 0 || self->refusal != NULL)
        return TL_DIAGNOSIS_NONE;
    if (self->is_unplugged)
        return TL_DIAGNOSIS_UNPLUGGED;
    bool has_events = self->last_event_us > self->connected_us;
    bool is_behind = self->n_decoded_bytes == self->n_fruitful_bytes && self->n_decoded_bytes < self->n_bytes;
    int64_t quiet_us = now_us - MAX(self->last_event_us, self->awake_us);
    bool has_ceased = self->is_silent || (quiet_us > MAX(QUIET_US, self->patience_us) && !is_behind);
    if (has_events ? has_ceased : now_us - self->connected_us > PATIENCE_US)
        return explain_silence(self);
    if (has_events && now_us - MAX(self->last_room_us, self->connected_us) > FULL_US)
        return TL_DIAGNOSIS_SATURATED;
    return self->n_lost_events > 0 && now_us - self->last_loss_us < RECENT_US &&
                   self->last_loss_us > MAX(self->connected_us + PATIENCE_US, self->awake_us)
               ? TL_DIAGNOSIS_DROPPING
               : TL_DIAGNOSIS_NONE;
}

TlCaptureStatus tl_capture_get_status(TlCapture *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    int64_t now_us = g_get_monotonic_time();
    tl_capture_heed_sleep(self);
    TlCaptureStatus status = { .is_ending = self->is_connection_closed || self->stopped_us != 0,
                               .has_ended = self->has_ended,
                               .is_stopped_by_trigger = self->is_stopped_by_trigger,
                               .is_uncuttable = self->is_uncuttable,
                               .n_hits = self->n_hits,
                               .n_bytes = self->n_bytes,
                               .n_lost_events = self->n_lost_events };
    measure(self, now_us, &status);
    status.diagnosis = status.is_ending ? TL_DIAGNOSIS_NONE : diagnose(self, now_us);
    bool is_mute = status.diagnosis == TL_DIAGNOSIS_NO_BYTES || status.diagnosis == TL_DIAGNOSIS_CONSOLE_TEXT;
    status.unanswered =
        is_mute && self->clue < TL_RECORDER_HEARD && !self->settings.only_listens ? self->recorder : NULL;
    status.advice = self->obstacle_text != NULL && !status.is_ending
                        ? self->obstacle_text
                        : tl_diagnosis_get_advice(status.diagnosis, self->settings.transport);
    return status;
}

const char *tl_capture_get_uncuttable_text(void)
{
    return _("This stream cannot be cut safely, so it stays in one file, which will go on growing.");
}

char *tl_capture_status_dup_text(const TlCaptureStatus *status)
{
    g_autofree char *size = g_format_size((uint64_t)status->bytes_per_s);
    unsigned long n_events = (unsigned long)status->events_per_s;
    unsigned long n_lost = status->n_lost_events;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, _("%s/s"), size);
    g_string_append_printf(g_string_append(text, " · "), ngettext("%'lu event/s", "%'lu events/s", n_events), n_events);
    if (status->line_fill >= 0)
        g_string_append_printf(g_string_append(text, " · "), _("line %.0f%% full"), status->line_fill * 100);
    if (n_lost > 0) /* not every recorder counts them */
        g_string_append_printf(g_string_append(text, " · "), ngettext("%'lu event lost", "%'lu events lost", n_lost),
                               n_lost);
    return g_string_free(text, FALSE);
}

void tl_capture_stop(TlCapture *self)
{
    g_cancellable_cancel(self->stopping);
}

void tl_capture_fail(TlCapture *self, GError *error)
{
    tl_capture_stop(self);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (self->error == NULL)
        self->error = error;
    else
        g_error_free(error);
}

void tl_capture_warn(TlCapture *self, char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_queue_push_tail(&self->warnings, text);
}
