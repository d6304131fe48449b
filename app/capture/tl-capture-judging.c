/* The keeper's use of the triggers: when they are shown the trace, and what their word means for the files. */
#include "tl-keeper-private.h"

#include <glib/gi18n.h>

enum {
    JUDGE_US = 250000,
    SILENCE_US = 1000000,
    STORE_US = 2000000,
    REST_PER_JUDGING = 4,
};

static void on_hit(const TlHit *hit, void *data)
{
    Keeper *self = data;
    const TlCaptureFile *file = tl_ring_keep(&self->ring, hit->range);
    if (self->plan->stops && self->stop_us == 0) {
        self->stop_ns = hit->range.end_ns + self->plan->margin_ns;
        self->stop_us = g_get_monotonic_time() + self->plan->margin_ns / 1000;
    }
    if (self->silence_us == 0)
        self->named_offset = self->offset;
    /* Its own file may be gone. */
    TlMoment moment = { hit->trigger,
                        file->path,
                        MAX(hit->range.start_ns, file->start_ns),
                        hit->weight,
                        (char *)hit->text,
                        .count = hit->is_new,
                        .recording = file->recording };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    tl_moments_add(self->capture->moments, &moment);
    self->capture->n_hits += hit->is_new;
}

static void on_unjudged(TlRange range, const char *doubt, void *data)
{
    tl_ring_spare(&((Keeper *)data)->ring, range, doubt);
}

void tl_keeper_begin_judging(Keeper *self)
{
    self->triggers = tl_plan_has_triggers(self->plan) ? tl_triggers_new(self->plan, on_hit, on_unjudged, self) : NULL;
    self->n_judged_events = 0;
    self->has_unwatched_time = false;
    self->n_passed_sleeps = 0;
    self->is_in_sleep = false;
    self->stop_ns = INT64_MAX; /* it was on another clock */
}

static void judge(Keeper *self, bool is_silent)
{
    uint64_t n_events = tl_keeper_get_counts(self)->n_events;
    if (self->triggers == NULL || (n_events == self->n_judged_events && !is_silent))
        return;
    self->n_judged_events = n_events;
    g_autoptr(TlSnapshot) snapshot = tl_live_trace_snapshot(self->trace);
    if (snapshot != NULL)
        tl_triggers_judge(self->triggers, snapshot, is_silent);
    bool is_whole;
    g_autoptr(TlSnapshot) last_words = is_silent ? tl_live_trace_peek(self->trace, &is_whole) : NULL;
    if (last_words != NULL)
        tl_triggers_judge_last_words(self->triggers, last_words, is_whole);
}

/* What the triggers cannot watch */

static const char *get_unwatched_text(void)
{
    return _("The triggers could not watch all of the stream.");
}

/* It is told once for each recording, since a want of room comes back with every index. */
static void leave_unwatched(Keeper *self, TlRange range, const char *reason)
{
    tl_ring_spare(&self->ring, range, get_unwatched_text());
    if (!self->has_unwatched_time)
        tl_capture_warn(
            self->capture,
            g_strdup_printf(_("The triggers cannot watch some of the stream, so its files will be kept. %s"), reason));
    self->has_unwatched_time = true;
}

/* The same without triggers, for the window. @reason may be NULL. */
static void tell_unshown(Keeper *self, const char *reason)
{
    if (reason == NULL || self->triggers != NULL || !self->plan->is_shown || self->has_unwatched_time ||
        tl_keeper_get_counts(self)->refusal != NULL)
        return;
    tl_capture_warn(self->capture,
                    g_strdup_printf(_("The timeline begins again from here, and recording goes on. %s"), reason));
    self->has_unwatched_time = true;
}

static void heed_trouble(Keeper *self)
{
    const char *trouble = tl_live_trace_explain_trouble(self->trace);
    tell_unshown(self, trouble);
    if (self->triggers == NULL || trouble == NULL || self->offset == self->recording_offset)
        return;
    const TlCounts *counts = tl_keeper_get_counts(self);
    int64_t end_ns = counts->refusal != NULL ? TL_TIME_MAX : counts->range.end_ns;
    leave_unwatched(self, (TlRange){ tl_triggers_get_horizon(self->triggers), end_ns }, trouble);
}

void tl_keeper_restart_trace(Keeper *self, bool can_rewind)
{
    judge(self, false);
    TlRestart restart = tl_live_trace_restart(self->trace, can_rewind);
    self->n_judged_events = self->n_shown_events = 0;
    if (restart.rewinds) {
        self->offset = self->recording_offset;
        self->has_passed_gap = false;
    }
    tell_unshown(self, restart.reason);
    if (self->triggers == NULL || tl_keeper_get_counts(self)->refusal != NULL)
        return;
    int64_t horizon_ns = tl_triggers_get_horizon(self->triggers);
    TlRange missed = { horizon_ns, MAX(horizon_ns, restart.start_ns) };
    if (restart.reason != NULL)
        leave_unwatched(self, restart.is_unordered ? (TlRange){ TL_TIME_MIN, TL_TIME_MAX } : missed, restart.reason);
    tl_triggers_restart(self->triggers, tl_live_trace_is_whole(self->trace));
}

/* The ring */

static void turn_ring(Keeper *self, int64_t horizon_ns)
{
    tl_ring_trim(&self->ring, horizon_ns);
    const TlCaptureFile *file = self->ring.first_spared;
    if (file == NULL || self->has_told_spared)
        return;
    self->has_told_spared = true;
    g_autofree char *name = g_filename_display_name(file->path);
    tl_capture_warn(self->capture, g_strdup_printf(_("The ring keeps “%s”, and will keep every file that the triggers "
                                                     "cannot judge, for as long as the disk has room. %s"),
                                                   name, file->doubt));
}

void tl_keeper_end_ring(Keeper *self)
{
    if (!self->has_lost_file)
        turn_ring(self, INT64_MAX);
    unsigned long n_spared = self->ring.n_spared;
    if (n_spared > 1)
        tl_capture_warn(
            self->capture,
            g_strdup_printf(ngettext("The ring has kept %lu file that the triggers could not judge.",
                                     "The ring has kept %lu files that the triggers could not judge.", n_spared),
                            n_spared));
}

static void stop_if_due(Keeper *self, int64_t now_us)
{
    TlCapture *capture = self->capture;
    if (self->stop_us == 0 || g_cancellable_is_cancelled(capture->stopping) ||
        (now_us < self->stop_us && tl_keeper_get_counts(self)->range.end_ns < self->stop_ns))
        return;
    tl_capture_stop(capture);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    capture->is_stopped_by_trigger = true;
}

void tl_keeper_judge_if_due(Keeper *self, bool has_new_bytes)
{
    int64_t now_us = g_get_monotonic_time();
    bool falls_silent = !has_new_bytes && self->silence_us != 0 && now_us >= self->silence_us;
    self->silence_us = has_new_bytes ? now_us + SILENCE_US : falls_silent ? 0 : self->silence_us;
    if (falls_silent || now_us >= self->next_judging_us) {
        judge(self, falls_silent);
        heed_trouble(self);
        int64_t end_us = g_get_monotonic_time();
        self->next_judging_us = end_us + MAX(JUDGE_US, REST_PER_JUDGING * (end_us - now_us));
    }
    if (now_us >= self->next_storing_us && tl_keeper_store_moments(self))
        self->next_storing_us = now_us + STORE_US;

    int64_t horizon_ns = self->triggers != NULL ? tl_triggers_get_horizon(self->triggers) : INT64_MAX;
    turn_ring(self, self->pulse.is_unsettled ? MIN(horizon_ns, self->pulse.from_ns) : horizon_ns);
    stop_if_due(self, now_us);
}

void tl_keeper_end_judging(Keeper *self, TlSnapshot *snapshot, TlAccount *account)
{
    if (self->triggers == NULL)
        return;
    if (snapshot != NULL)
        tl_triggers_judge(self->triggers, snapshot, false);
    heed_trouble(self);
    account->outcome = tl_triggers_conclude(self->triggers, &account->remark);
    const char *doubt = !tl_live_trace_is_whole(self->trace) ? get_unwatched_text()
                        : account->silence != NULL           ? tl_keeper_get_silence_text()
                        : account->has_slept                 ? tl_keeper_get_sleep_text()
                                                             : NULL;
    if (account->outcome != TL_OUTCOME_FAIL && doubt != NULL) {
        account->outcome = TL_OUTCOME_UNDECIDED;
        g_free(account->remark);
        account->remark = g_strdup(doubt);
    }
}
