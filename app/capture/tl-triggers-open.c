/* What has not ended when a stretch does, and how long to wait for it. */
#include "tl-triggers-private.h"

bool tl_triggers_is_whole(const TlTriggers *self)
{
    return self->stage >= TL_STAGE_FULL;
}

/* What began in a full stretch's older half is not seen again, so it cannot be kept waiting for long. */
static int64_t limit_patience(const TlTriggers *self, const TlSnapshot *snapshot, int64_t ns)
{
    return self->stage == TL_STAGE_FULL ? MIN(ns, tl_range_length(snapshot->range) / 4) : ns;
}

int64_t tl_triggers_get_lateness(const TlTriggers *self, const TlSnapshot *snapshot)
{
    bool has_all = self->stage == TL_STAGE_FINAL || (self->stage == TL_STAGE_SILENT && snapshot->n_cpus < 2);
    return has_all ? 0 : limit_patience(self, snapshot, LATENESS_NS);
}

bool tl_triggers_has_settled(const TlTriggers *self, const TlSnapshot *snapshot, TlFindingKind kind, TlRange place)
{
    if (place.end_ns < snapshot->range.end_ns || self->sure_until_ns == snapshot->range.end_ns)
        return true;
    int64_t sure_ns = self->sure_until_ns - place.start_ns;
    if (kind == TL_FINDING_DEADLOCK)
        return self->stage == TL_STAGE_SILENT ||
               tl_range_length(place) >= limit_patience(self, snapshot, LOCK_CYCLE_NS);
    if (kind == TL_FINDING_STARVATION)
        return sure_ns >= limit_patience(self, snapshot, STARVED_NS);
    return kind != TL_FINDING_PRIORITY_INVERSION || sure_ns > 0;
}

int64_t tl_triggers_get_open_start(const TlTiming *timing, TlMetric metric, const TlSnapshot *snapshot)
{
    if (tl_metric_is_of_jobs(metric))
        return timing->unfinished_ns;
    TlMetric span = metric == TL_METRIC_JITTER         ? TL_METRIC_PERIOD
                    : metric == TL_METRIC_OWN_DURATION ? TL_METRIC_DURATION
                                                       : metric;
    const TlSample *open = &timing->spreads[span].open;
    return open->lane != TL_NO_ENTITY && open->range.end_ns >= snapshot->range.end_ns ? open->range.start_ns
                                                                                      : TL_TIME_MAX;
}

bool tl_triggers_is_cut(const TlAnalysis *analysis, const TlSample *sample)
{
    /* Jitter may be from the rule's own period, of which the timings know nothing. */
    TlMetric metric = sample->metric == TL_METRIC_JITTER ? TL_METRIC_PERIOD : sample->metric;
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlSample *open = &g_array_index(analysis->timings, TlTiming, i).spreads[metric].open;
        if (open->lane == sample->lane && open->range.start_ns == sample->range.start_ns)
            return true;
    }
    return false;
}

int64_t tl_triggers_measure_surely(const TlTriggers *self, const TlSnapshot *snapshot, const TlSample *open)
{
    TlRange unsure = { MAX(self->sure_until_ns, open->range.start_ns), open->range.end_ns };
    if (open->metric == TL_METRIC_START_DELAY)
        return MIN(open->ns, unsure.start_ns - open->range.start_ns);
    if (open->metric == TL_METRIC_EXECUTION || open->metric == TL_METRIC_OWN_DURATION)
        return open->ns - tl_stats_get_busy(snapshot, tl_snapshot_get_subject(snapshot, open->lane), unsure);
    return open->ns - tl_range_length(unsure);
}
