/* The samples of a task's jobs. */
#include "tl-sampler-private.h"

#include <stdlib.h>

static bool may_begin_in_range(const TlSampling *self, TlRange starts)
{
    return self->range == NULL || (starts.end_ns >= self->range->start_ns && starts.start_ns <= self->range->end_ns);
}

static void note_most(TlSampling *self, TlMetric metric, int64_t ns, TlRange range, TlJobDoubt doubt)
{
    if (!may_begin_in_range(self, range))
        return;
    if (self->doubt_func != NULL)
        self->doubt_func(&(TlSample){ metric, self->subject, ns, range, doubt }, self->data);
    if (ns > self->results.bounds[metric].most_ns)
        self->results.bounds[metric] = (TlBounds){ self->results.bounds[metric].open, ns, doubt };
}

static void sample_period(const TlSampling *self, TlRange range, TlJobDoubt doubt)
{
    if (range.start_ns == TL_TIME_MIN || tl_snapshot_has_loss(self->snapshot, range))
        return;
    tl_sampler_emit(self, (TlSample){ TL_METRIC_PERIOD, self->subject, tl_range_length(range), range, doubt });
    if (self->period_ns > 0)
        tl_sampler_emit(self, (TlSample){ TL_METRIC_JITTER, self->subject,
                                          llabs(tl_range_length(range) - self->period_ns), range, doubt });
}

static void doubt_period(TlSampling *self, int64_t most_ns, TlRange range, TlJobDoubt doubt)
{
    note_most(self, TL_METRIC_PERIOD, most_ns, range, doubt);
    note_most(self, TL_METRIC_JITTER, most_ns - self->period_ns, range, doubt);
}

static void sample_execution(TlSampling *self, const TlJob *job)
{
    TlSample sample = { TL_METRIC_EXECUTION, job->task, job->execution_ns, job->range };
    if (job->may_go_on || job->may_be_sequel)
        sample.doubt = TL_JOB_WAIT_UNKNOWN;
    else if (job->most_execution_ns > job->execution_ns)
        sample.doubt = job->doubt;
    TlActivations activations = tl_job_count_activations(self->snapshot, job, self->habit);
    bool counts = job->outcome == TL_JOB_WHOLE && tl_range_admits(self->range, job->range.start_ns);
    self->results.n_ran_on += activations.count > 1 && counts;
    self->results.n_further_activations += counts ? activations.count - 1 : 0;
    if (self->is_by_activation && activations.count > 1) {
        sample.ns = tl_job_measure_activations(self->snapshot, job, activations);
        sample.doubt = activations.is_placed ? sample.doubt : TL_JOB_RAN_ON;
    }
    if (sample.doubt != TL_JOB_SURE)
        note_most(self, TL_METRIC_EXECUTION, job->most_execution_ns, job->widest, sample.doubt);
    if (job->outcome == TL_JOB_WHOLE && job->has_start)
        tl_sampler_emit(self, sample);
    else if (job->has_start)
        tl_sampler_note_least(self, TL_METRIC_EXECUTION, job->task, sample.ns, job->range);
    else if (job->outcome == TL_JOB_WHOLE) /* its start is not recorded */
        note_most(self, TL_METRIC_EXECUTION, tl_range_length(job->range), job->widest, TL_JOB_STATE_UNKNOWN);
}

static void sample_start_delay(TlSampling *self, const TlJob *job)
{
    int64_t started_ns = job->has_start ? job->started_ns : job->range.end_ns;
    TlJobDoubt doubt = job->may_be_sequel                 ? TL_JOB_WAIT_UNKNOWN
                       : job->doubt == TL_JOB_DUE_UNKNOWN ? job->doubt
                                                          : TL_JOB_SURE;
    bool is_known = job->has_activation && (job->has_start || job->outcome != TL_JOB_WHOLE);
    if (is_known && job->outcome == TL_JOB_WHOLE)
        tl_sampler_emit(
            self, (TlSample){ TL_METRIC_START_DELAY, job->task, started_ns - job->range.start_ns, job->range, doubt });
    else if (is_known && !job->may_be_sequel)
        tl_sampler_note_least(self, TL_METRIC_START_DELAY, job->task, started_ns - job->range.start_ns, job->range);
    else if (is_known)
        note_most(self, TL_METRIC_START_DELAY, started_ns - job->range.start_ns, job->widest, doubt);
    if (!is_known || doubt == TL_JOB_DUE_UNKNOWN)
        note_most(self, TL_METRIC_START_DELAY, started_ns - job->widest.start_ns, job->widest,
                  job->doubt != TL_JOB_SURE ? job->doubt : TL_JOB_STATE_UNKNOWN);
}

/* A job that the trace joins may have started earlier, unless its start is an event of its own. */
static void sample_start_to_start(TlSampler *sampler, const TlJob *job)
{
    const TlSampling *self = &sampler->sampling;
    bool is_known =
        job->has_start && job->outcome != TL_JOB_POSSIBLE &&
        (job->doubt != TL_JOB_STATE_UNKNOWN ||
         tl_event_log_find_at(&self->snapshot->events, job->started_ns, TL_EVENT_JOB_START, job->task, NULL));
    if (is_known)
        sample_period(self, (TlRange){ sampler->last_start_ns, job->started_ns }, TL_JOB_SURE);
    sampler->last_start_ns = is_known ? job->started_ns : TL_TIME_MIN;
}

static void count_job(TlSampling *self, const TlJob *job)
{
    bool is_placed = job->outcome != TL_JOB_DAMAGED || job->range.start_ns != 0 || job->range.end_ns != 0;
    if (is_placed && !tl_range_admits(self->range, job->range.start_ns))
        return;
    if (job->outcome == TL_JOB_UNFINISHED)
        self->results.unfinished_ns = MIN(self->results.unfinished_ns, job->range.start_ns);
    self->results.n_left_out += job->outcome == TL_JOB_DAMAGED && !job->is_rest;
    self->results.n_instances += job->outcome == TL_JOB_WHOLE;
    self->results.n_sequels += job->outcome == TL_JOB_WHOLE && job->may_be_sequel;
}

static bool sample_job(const TlJob *job, void *data)
{
    TlSampler *sampler = data;
    TlSampling *self = &sampler->sampling;
    sample_period(self, (TlRange){ job->previous_ns, job->ready_ns },
                  job->may_be_sequel || sampler->was_sequel ? TL_JOB_WAIT_UNKNOWN : TL_JOB_SURE);
    if (self->is_by_start)
        sample_start_to_start(sampler, job);
    sampler->was_sequel = job->may_be_sequel;
    if (job->may_be_sequel || job->doubt == TL_JOB_WAKE_UP_UNKNOWN)
        doubt_period(self, job->is_declared ? 0 : TL_TIME_MAX, job->widest, job->doubt);
    if (job->has_activation && job->ready_ns < self->snapshot->range.end_ns)
        sampler->last_activation_ns = MAX(sampler->last_activation_ns, job->ready_ns);
    else if (job->doubt == TL_JOB_WAKE_UP_UNKNOWN && !job->is_declared)
        sampler->last_activation_ns = TL_TIME_MIN;
    if (job->has_activation)
        self->results.first_activation_ns = MIN(self->results.first_activation_ns, job->ready_ns);
    count_job(self, job);
    if (job->outcome != TL_JOB_POSSIBLE &&
        !may_begin_in_range(self, (TlRange){ job->widest.start_ns, job->range.start_ns }))
        return true;

    if (job->outcome == TL_JOB_WHOLE && job->has_activation)
        tl_sampler_emit(self, (TlSample){ TL_METRIC_RESPONSE, job->task, tl_range_length(job->range), job->range,
                                          job->is_declared ? TL_JOB_SURE : job->doubt });
    else
        tl_sampler_note_least(self, TL_METRIC_RESPONSE, job->task, tl_range_length(job->range), job->range);
    if (tl_range_length(job->widest) > tl_range_length(job->range))
        note_most(self, TL_METRIC_RESPONSE, tl_range_length(job->widest), job->widest, job->doubt);
    sample_execution(self, job);
    sample_start_delay(self, job);
    return true;
}

/* Before its first activation, and after its last. */
static void sample_outer_periods(TlSampler *sampler)
{
    TlSampling *self = &sampler->sampling;
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *task = &snapshot->entities[self->subject];

    /* A task that is older than the recording may have been left out before its first activation in it. */
    if (self->results.first_activation_ns < TL_TIME_MAX &&
        tl_series_at(&task->series, TL_TIME_MIN).state == TL_STATE_UNKNOWN)
        doubt_period(self, self->results.first_activation_ns - snapshot->range.start_ns,
                     (TlRange){ snapshot->range.start_ns, self->results.first_activation_ns }, TL_JOB_STATE_UNKNOWN);

    /* A task that has stopped coming is in a period that never ends. */
    TlRange rest = { sampler->last_activation_ns, snapshot->range.end_ns };
    if (rest.start_ns == TL_TIME_MIN || tl_series_at(&task->series, rest.end_ns).state == TL_STATE_NONE)
        return;
    tl_sampler_note_open(self, TL_METRIC_PERIOD, self->subject, tl_range_length(rest), rest);
    if (self->period_ns > 0)
        tl_sampler_note_open(self, TL_METRIC_JITTER, self->subject, tl_range_length(rest) - self->period_ns, rest);
}

void tl_sampler_sample_task(TlSampler *self, int64_t settled_ns)
{
    const TlSampling *sampling = &self->sampling;
    const TlSnapshot *snapshot = sampling->snapshot;
    const TlEntity *task = &snapshot->entities[sampling->subject];
    tl_jobs_walk_on(&self->jobs, &(TlJobQuery){ snapshot, sampling->subject, sample_job, self, sampling->progress },
                    settled_ns);
    for (size_t i; (i = self->n_activations_passed + 1) < task->entries.length &&
                   tl_entity_get_entry(task, i) < settled_ns && tl_snapshot_keep_going(snapshot, sampling->progress);
         self->n_activations_passed++)
        sample_period(sampling, (TlRange){ tl_entity_get_entry(task, i - 1), tl_entity_get_entry(task, i) },
                      TL_JOB_SURE);
    if (settled_ns == TL_TIME_MAX)
        sample_outer_periods(self);
}
