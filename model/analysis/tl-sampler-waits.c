/* A task's waits for a CPU outside its jobs. Within a job, the response time covers them. */
#include "tl-sampler-private.h"

#include "tl-evidence.h"

static void sample_wait(TlSampling *self, const TlInterval *wait, bool has_start)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlRange range = tl_range_clip((TlRange){ wait->start_ns, wait->end_ns }, snapshot->range);
    bool is_whole = has_start && wait->end_ns <= snapshot->range.end_ns &&
                    tl_series_at(&snapshot->entities[self->subject].series, wait->end_ns).state != TL_STATE_UNKNOWN;
    if (tl_loss_find_start(snapshot, (TlRange){ range.start_ns + 1, range.end_ns }, &range.end_ns) || !is_whole)
        tl_sampler_note_least(self, TL_METRIC_CPU_WAIT, self->subject, tl_range_length(range), range);
    else
        tl_sampler_emit(self, (TlSample){ TL_METRIC_CPU_WAIT, self->subject, tl_range_length(range), range });
}

void tl_sampler_sample_waits(TlSampler *self, int64_t settled_ns)
{
    TlSampling *sampling = &self->sampling;
    const TlSnapshot *snapshot = sampling->snapshot;
    TlSeriesCursor cursor;
    const TlInterval *now = &cursor.interval;
    tl_series_cursor_resume(&cursor, &snapshot->entities[sampling->subject].series, self->wait_place);
    while (now->start_ns < *sampling->waits_until_ns && (settled_ns == TL_TIME_MAX || now->end_ns < settled_ns) &&
           tl_snapshot_keep_going(snapshot, sampling->progress)) {
        /* A task that is made ready while it seems so had been waiting for something else. */
        TlInterval interval = *now;
        bool has_next = tl_series_cursor_next(&cursor);
        if (interval.state == TL_STATE_READY && !(has_next && now->state == TL_STATE_READY))
            sample_wait(sampling, &interval, self->previous_state != TL_STATE_UNKNOWN);
        self->previous_state = interval.state;
        if (!has_next)
            break;
    }
    self->wait_place = tl_series_cursor_get_place(&cursor);
}
