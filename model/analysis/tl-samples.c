#include "tl-samples.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STATES_TO_RUN = 16,
};

static const struct {
    const char *key, *label, *definition;
} metrics[TL_N_METRICS] = {
    [TL_METRIC_RESPONSE] = { "response", N_("Response time"),
                             N_("From being due to finishing the job. A wait for a lock is part of the job.") },
    [TL_METRIC_EXECUTION] = { "execution", N_("Execution time"),
                              N_("The job’s own time on a CPU, without interrupts.") },
    [TL_METRIC_START_DELAY] = { "start_delay", N_("Start delay"), N_("From being due to first running.") },
    [TL_METRIC_PERIOD] = { "period", N_("Period"), N_("From one job’s becoming ready to the next’s.") },
    [TL_METRIC_JITTER] = { "jitter", N_("Jitter"), N_("How far a period lies from the median period, either way.") },
    [TL_METRIC_DURATION] = { "duration", N_("Duration"), N_("From entry to exit, with nested interrupts.") },
    [TL_METRIC_OWN_DURATION] = { "execution", N_("Own duration"),
                                 N_("From entry to exit, without nested interrupts.") },
    [TL_METRIC_SPACING] = { "spacing", N_("Spacing"), N_("From one entry to the next on the same CPU.") },
    [TL_METRIC_WAKE_DELAY] = { "wake_delay", N_("Delay to task"),
                               N_("From the interrupt’s entry until the task that it woke runs. A trace does not say "
                                  "when the hardware raised it.") },
};

const char *tl_metric_get_key(TlMetric metric)
{
    return metrics[metric].key;
}

const char *tl_metric_get_label(TlMetric metric)
{
    return _(metrics[metric].label);
}

const char *tl_metric_get_definition(TlMetric metric)
{
    return _(metrics[metric].definition);
}

const char *tl_job_doubt_explain(TlJobDoubt doubt)
{
    switch (doubt) {
    case TL_JOB_STATE_UNKNOWN:
        return _("For part of the time the trace does not show what the task did, and a miss may lie there. Record "
                 "from before it starts.");
    case TL_JOB_WAKE_UP_UNKNOWN:
        return _("The trace does not always say when the task became ready. Record the ready events.");
    case TL_JOB_WAIT_UNKNOWN:
        return _("A wait of the task may have been for a lock, and so within a longer job. Record the calls that take "
                 "and give locks, from before it starts.");
    case TL_JOB_DUE_UNKNOWN:
        return _("The scheduler or interrupts were held, and the trace does not say just when the task was due.");
    case TL_JOB_RAN_ON:
        return _("Several activations ran on as one job, and the trace does not say where each ended.");
    case TL_JOB_SURE:
        break;
    }
    return NULL;
}

static inline void emit_with_doubt(const TlSampling *self, TlSample sample)
{
    self->func(&sample, self->data);
}

static inline void emit(const TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    emit_with_doubt(self, (TlSample){ metric, lane, ns, range });
}

static void note_least(TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    if (ns > self->bounds[metric].open.ns)
        self->bounds[metric].open = (TlSample){ metric, lane, ns, range };
}

/* For what has not ended, unless its end may have been lost. */
static void note_open(TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    if (!tl_snapshot_has_loss(self->snapshot, range))
        note_least(self, metric, lane, ns, range);
}

static void note_most(TlSampling *self, TlMetric metric, int64_t ns, TlJobDoubt doubt)
{
    if (ns > self->bounds[metric].most_ns)
        self->bounds[metric] = (TlBounds){ self->bounds[metric].open, ns, doubt };
}

static int64_t get_entry(const TlEntity *entity, size_t index)
{
    return *tl_column_get(&entity->entries, int64_t, index);
}

/* Tasks */

static void sample_period(const TlSampling *self, TlRange range, TlJobDoubt doubt)
{
    if (range.start_ns == TL_TIME_MIN || tl_snapshot_has_loss(self->snapshot, range))
        return;
    emit_with_doubt(self, (TlSample){ TL_METRIC_PERIOD, self->subject, tl_range_length(range), range, doubt });
    if (self->period_ns > 0)
        emit_with_doubt(self, (TlSample){ TL_METRIC_JITTER, self->subject,
                                          llabs(tl_range_length(range) - self->period_ns), range, doubt });
}

static void doubt_period(TlSampling *self, int64_t most_ns, TlJobDoubt doubt)
{
    note_most(self, TL_METRIC_PERIOD, most_ns, doubt);
    note_most(self, TL_METRIC_JITTER, most_ns - self->period_ns, doubt);
}

static void sample_execution(TlSampling *self, const TlJob *job)
{
    TlSample sample = { TL_METRIC_EXECUTION, job->task, job->execution_ns, job->range };
    if (job->may_go_on || job->may_be_sequel)
        sample.doubt = TL_JOB_WAIT_UNKNOWN;
    else if (job->most_execution_ns > job->execution_ns)
        sample.doubt = job->doubt;
    TlActivations activations = tl_job_count_activations(self->snapshot, job, self->habit);
    self->n_ran_on += activations.count > 1 && job->outcome == TL_JOB_WHOLE;
    self->n_further_activations += job->outcome == TL_JOB_WHOLE ? activations.count - 1 : 0;
    if (self->is_by_activation && activations.count > 1) {
        sample.ns = tl_job_measure_activations(self->snapshot, job, activations);
        sample.doubt = activations.is_placed ? sample.doubt : TL_JOB_RAN_ON;
    }
    if (sample.doubt != TL_JOB_SURE)
        note_most(self, TL_METRIC_EXECUTION, job->most_execution_ns, sample.doubt);
    if (job->outcome == TL_JOB_WHOLE && job->has_start)
        emit_with_doubt(self, sample);
    else if (job->has_start)
        note_least(self, TL_METRIC_EXECUTION, job->task, sample.ns, job->range);
    else if (job->outcome == TL_JOB_WHOLE) /* its start is not recorded */
        note_most(self, TL_METRIC_EXECUTION, tl_range_length(job->range), TL_JOB_STATE_UNKNOWN);
}

static void sample_start_delay(TlSampling *self, const TlJob *job)
{
    int64_t started_ns = job->has_start ? job->started_ns : job->range.end_ns;
    TlJobDoubt doubt = job->may_be_sequel                 ? TL_JOB_WAIT_UNKNOWN
                       : job->doubt == TL_JOB_DUE_UNKNOWN ? job->doubt
                                                          : TL_JOB_SURE;
    bool is_known = job->has_activation && (job->has_start || job->outcome != TL_JOB_WHOLE);
    if (is_known && job->outcome == TL_JOB_WHOLE)
        emit_with_doubt(
            self, (TlSample){ TL_METRIC_START_DELAY, job->task, started_ns - job->range.start_ns, job->range, doubt });
    else if (is_known && !job->may_be_sequel)
        note_least(self, TL_METRIC_START_DELAY, job->task, started_ns - job->range.start_ns, job->range);
    else if (is_known)
        note_most(self, TL_METRIC_START_DELAY, started_ns - job->range.start_ns, doubt);
    if (!is_known || doubt == TL_JOB_DUE_UNKNOWN)
        note_most(self, TL_METRIC_START_DELAY, started_ns - job->widest.start_ns,
                  job->doubt != TL_JOB_SURE ? job->doubt : TL_JOB_STATE_UNKNOWN);
}

static bool sample_job(const TlJob *job, void *data)
{
    TlSampling *self = data;
    sample_period(self, (TlRange){ job->previous_ns, job->ready_ns },
                  job->may_be_sequel || self->was_sequel ? TL_JOB_WAIT_UNKNOWN : TL_JOB_SURE);
    self->was_sequel = job->may_be_sequel;
    if (job->may_be_sequel || job->doubt == TL_JOB_WAKE_UP_UNKNOWN)
        doubt_period(self, job->is_declared ? 0 : TL_TIME_MAX, job->doubt);
    if (job->has_activation && job->ready_ns < self->snapshot->range.end_ns)
        self->last_activation_ns = MAX(self->last_activation_ns, job->ready_ns);
    else if (job->doubt == TL_JOB_WAKE_UP_UNKNOWN && !job->is_declared)
        self->last_activation_ns = TL_TIME_MIN;
    if (job->has_activation)
        self->first_activation_ns = MIN(self->first_activation_ns, job->ready_ns);
    if (job->outcome == TL_JOB_UNFINISHED)
        self->unfinished_ns = MIN(self->unfinished_ns, job->range.start_ns);
    self->n_left_out += job->outcome == TL_JOB_DAMAGED && !job->is_rest;
    self->n_instances += job->outcome == TL_JOB_WHOLE;
    self->n_sequels += job->outcome == TL_JOB_WHOLE && job->may_be_sequel;

    if (job->outcome == TL_JOB_WHOLE && job->has_activation)
        emit_with_doubt(self, (TlSample){ TL_METRIC_RESPONSE, job->task, tl_range_length(job->range), job->range,
                                          job->is_declared ? TL_JOB_SURE : job->doubt });
    else
        note_least(self, TL_METRIC_RESPONSE, job->task, tl_range_length(job->range), job->range);
    if (tl_range_length(job->widest) > tl_range_length(job->range))
        note_most(self, TL_METRIC_RESPONSE, tl_range_length(job->widest), job->doubt);
    sample_execution(self, job);
    sample_start_delay(self, job);
    return true;
}

static void sample_task(TlSampling *self)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *task = &snapshot->entities[self->subject];
    tl_jobs_walk(snapshot, self->subject, sample_job, self, self->progress);
    for (size_t i = 1; i < task->entries.length && !tl_progress_is_cancelled(self->progress); i++)
        sample_period(self, (TlRange){ get_entry(task, i - 1), get_entry(task, i) }, TL_JOB_SURE);

    /* A task that is older than the recording may have been left out before its first activation in it. */
    if (self->first_activation_ns < TL_TIME_MAX && tl_series_at(&task->series, TL_TIME_MIN).state == TL_STATE_UNKNOWN)
        doubt_period(self, self->first_activation_ns - snapshot->range.start_ns, TL_JOB_STATE_UNKNOWN);

    /* A task that has stopped coming is in a period that never ends. */
    TlRange rest = { self->last_activation_ns, snapshot->range.end_ns };
    if (rest.start_ns == TL_TIME_MIN || tl_series_at(&task->series, rest.end_ns).state == TL_STATE_NONE)
        return;
    note_open(self, TL_METRIC_PERIOD, self->subject, tl_range_length(rest), rest);
    if (self->period_ns > 0)
        note_open(self, TL_METRIC_JITTER, self->subject, tl_range_length(rest) - self->period_ns, rest);
}

/* Interrupts. A run is what a lane shows from an entry to its exit, so an interrupt that nests in itself makes one. */

typedef struct {
    TlSampling *sampling;
    const TlEntity *interrupt;
    TlEntityId lane;
    bool is_only_lane;
    size_t n_entries_passed;

    bool is_running, has_entry;
    int64_t start_ns, own_ns, previous_start_ns;
} Runs;

static void begin_run(Runs *self, int64_t time_ns)
{
    size_t count = tl_column_count_until(&self->interrupt->entries, sizeof(int64_t), self->n_entries_passed, time_ns);
    self->n_entries_passed = count;
    self->is_running = true;
    self->has_entry = count > 0 && get_entry(self->interrupt, count - 1) == time_ns;
    self->start_ns = time_ns;
    self->own_ns = 0;
    if (!self->has_entry)
        return;
    TlRange gap = { self->previous_start_ns, time_ns };
    if (gap.start_ns != TL_TIME_MIN && !tl_snapshot_has_loss(self->sampling->snapshot, gap))
        emit(self->sampling, TL_METRIC_SPACING, self->lane, tl_range_length(gap), gap);
    self->previous_start_ns = time_ns;
}

/* For a run that is cut short, unless events were lost in @inside. */
static void note_run(Runs *self, TlRange range, TlRange inside)
{
    if (tl_snapshot_has_loss(self->sampling->snapshot, inside))
        return;
    note_least(self->sampling, TL_METRIC_DURATION, self->lane, tl_range_length(range), range);
    note_least(self->sampling, TL_METRIC_OWN_DURATION, self->lane, self->own_ns, range);
}

static void end_run(Runs *self, int64_t time_ns)
{
    TlRange range = { self->start_ns, time_ns };
    self->is_running = false;
    if (tl_snapshot_has_loss(self->sampling->snapshot, range)) {
        self->sampling->n_left_out++;
        if (tl_range_length(range) > 1) /* a run that a loss breaks off took at least until then */
            note_run(self, range, (TlRange){ range.start_ns + 1, range.end_ns - 1 });
    } else if (!self->has_entry) {
        note_run(self, range, range);
    } else {
        self->sampling->n_instances++;
        emit(self->sampling, TL_METRIC_DURATION, self->lane, tl_range_length(range), range);
        emit(self->sampling, TL_METRIC_OWN_DURATION, self->lane, self->own_ns, range);
    }
}

/* A run too short for the clock has an entry, but nothing in the lane. */
static void pass_instant_runs(Runs *self, int64_t until_ns)
{
    while (self->is_only_lane && self->n_entries_passed < self->interrupt->entries.length &&
           get_entry(self->interrupt, self->n_entries_passed) < until_ns) {
        int64_t entry_ns = get_entry(self->interrupt, self->n_entries_passed);
        begin_run(self, entry_ns);
        end_run(self, entry_ns);
    }
}

static bool leaves_at(const Runs *self, int64_t time_ns)
{
    return tl_event_log_find_at(&self->sampling->snapshot->events, time_ns, TL_EVENT_INTERRUPT_LEAVE,
                                self->sampling->subject, NULL);
}

/* An exit and an entry at one instant leave no trace in the lane. */
static void follow_work(Runs *self, TlRange range)
{
    if (!self->is_running) {
        pass_instant_runs(self, range.start_ns);
        begin_run(self, range.start_ns);
    }
    while (self->is_only_lane && self->n_entries_passed < self->interrupt->entries.length &&
           get_entry(self->interrupt, self->n_entries_passed) < range.end_ns) {
        int64_t entry_ns = get_entry(self->interrupt, self->n_entries_passed++);
        if (entry_ns <= range.start_ns || !leaves_at(self, entry_ns))
            continue;
        self->own_ns += entry_ns - range.start_ns;
        end_run(self, entry_ns);
        begin_run(self, range.start_ns = entry_ns);
    }
    self->own_ns += tl_range_length(range);
}

static void sample_runs(Runs *self)
{
    const TlSnapshot *snapshot = self->sampling->snapshot;
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &snapshot->entities[self->lane].series, TL_TIME_MIN);
    while (tl_series_cursor_next(&cursor) && !tl_progress_is_cancelled(self->sampling->progress)) {
        const TlInterval *now = &cursor.interval;
        if (tl_state_is_busy(now->state))
            follow_work(self, (TlRange){ now->start_ns, MIN(now->end_ns, snapshot->range.end_ns) });
        else if (self->is_running && now->state != TL_STATE_INTERRUPTED &&
                 (now->state == TL_STATE_NONE || leaves_at(self, now->start_ns)))
            end_run(self, now->start_ns);
    }
    TlRange rest = { self->start_ns, snapshot->range.end_ns };
    if (self->is_running)
        note_run(self, rest, rest);
    else if (!tl_progress_is_cancelled(self->sampling->progress))
        pass_instant_runs(self, TL_TIME_MAX);
}

/* While the scheduler is held, a wake-up comes long after the give that causes it. */
static int64_t find_give(const TlSampling *self, const TlCounterpart *wake)
{
    const TlColumn *column = &self->snapshot->entities[wake->entity].lateness;
    size_t count = tl_column_count_until(column, sizeof(TlLateness), 0, wake->time_ns);
    const TlLateness *last = count > 0 ? tl_column_get(column, TlLateness, count - 1) : NULL;
    return last != NULL && last->ready_ns == wake->time_ns && last->waker == self->subject ? last->due_ns
                                                                                           : wake->time_ns;
}

/* When the run in which @wake happened began: on the lane that was at work then, and on the right CPU if several were.
 */
static bool find_entry(const TlSampling *self, const TlCounterpart *wake, int64_t *entry_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *interrupt = &snapshot->entities[self->subject];
    size_t count = tl_column_count_until(&interrupt->entries, sizeof(int64_t), 0, find_give(self, wake));
    if (count == 0)
        return false;
    *entry_ns = get_entry(interrupt, count - 1);
    TlEvent event;
    if (snapshot->n_cpus < 2 ||
        !tl_event_log_find_at(&snapshot->events, wake->time_ns, TL_EVENT_WAKE, wake->entity, &event))
        return true;
    for (TlEntityId lane = TL_NO_ENTITY;
         (lane = tl_snapshot_next_lane(snapshot, self->subject, TL_ENTITY_INTERRUPT_LANE, lane)) != TL_NO_ENTITY;) {
        if (snapshot->entities[lane].number != event.cpu)
            continue;
        const TlSeries *series = &snapshot->entities[lane].series;
        TlInterval part = tl_series_at(series, wake->time_ns - 1);
        for (int i = 0; i < MOST_STATES_TO_RUN && part.state != TL_STATE_NONE; i++) {
            *entry_ns = part.start_ns;
            part = tl_series_at(series, part.start_ns - 1);
        }
    }
    return true;
}

static void sample_wake(TlSampling *self, const TlCounterpart *wake)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[wake->entity].series, wake->time_ns - 1);
    bool may_have_waited = tl_state_is_wait(cursor.interval.state) || cursor.interval.state == TL_STATE_UNKNOWN ||
                           cursor.interval.state == TL_STATE_READY;
    if (!may_have_waited || cursor.interval.end_ns != wake->time_ns)
        return;
    for (int i = 0; i < MOST_STATES_TO_RUN && tl_series_cursor_next(&cursor); i++) {
        TlState state = cursor.interval.state;
        if (state == TL_STATE_READY || state == TL_STATE_INTERRUPTED)
            continue;
        TlRange range = { .end_ns = cursor.interval.start_ns };
        if (tl_state_is_busy(state) && find_entry(self, wake, &range.start_ns) &&
            !tl_snapshot_has_loss(self->snapshot, range))
            emit(self, TL_METRIC_WAKE_DELAY, wake->entity, tl_range_length(range), range);
        return;
    }
    TlRange rest = { .end_ns = self->snapshot->range.end_ns };
    if (cursor.interval.end_ns > rest.end_ns && find_entry(self, wake, &rest.start_ns))
        note_open(self, TL_METRIC_WAKE_DELAY, wake->entity, tl_range_length(rest), rest);
}

static void sample_interrupt(TlSampling *self)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *interrupt = &snapshot->entities[self->subject];
    TlEntityId first = tl_snapshot_next_lane(snapshot, self->subject, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
    for (TlEntityId lane = first, next; lane != TL_NO_ENTITY; lane = next) {
        next = tl_snapshot_next_lane(snapshot, self->subject, TL_ENTITY_INTERRUPT_LANE, lane);
        sample_runs(
            &(Runs){ self, interrupt, lane, lane == first && next == TL_NO_ENTITY, .previous_start_ns = TL_TIME_MIN });
    }
    for (size_t i = 0; i < interrupt->counterparts.length && !tl_progress_is_cancelled(self->progress); i++)
        sample_wake(self, tl_column_get(&interrupt->counterparts, TlCounterpart, i));
}

void tl_sampling_run(TlSampling *self)
{
    self->n_instances = self->n_left_out = self->n_sequels = self->n_ran_on = self->n_further_activations = 0;
    self->unfinished_ns = self->first_activation_ns = TL_TIME_MAX;
    self->was_sequel = false;
    self->last_activation_ns = TL_TIME_MIN;
    memset(self->bounds, 0, sizeof self->bounds);
    if (self->snapshot->entities[self->subject].kind == TL_ENTITY_TASK)
        sample_task(self);
    else
        sample_interrupt(self);
}
