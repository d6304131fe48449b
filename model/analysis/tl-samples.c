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
                             N_("From becoming ready to finishing the job. A wait for a lock is part of the job.") },
    [TL_METRIC_EXECUTION] = { "execution", N_("Execution time"),
                              N_("The job’s own time on a CPU, without interrupts.") },
    [TL_METRIC_START_DELAY] = { "start_delay", N_("Start delay"), N_("From becoming ready to first running.") },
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

static inline void emit(const TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    self->func(&(TlSample){ metric, lane, ns, range }, self->data);
}

static void note_open(TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    if (ns > self->open[metric].ns && !tl_snapshot_has_loss(self->snapshot, range))
        self->open[metric] = (TlSample){ metric, lane, ns, range };
}

static int64_t get_entry(const TlEntity *entity, size_t index)
{
    return *tl_column_get(&entity->entries, int64_t, index);
}

/* Tasks */

static void sample_period(const TlSampling *self, TlRange range)
{
    if (range.start_ns == TL_TIME_MIN || tl_snapshot_has_loss(self->snapshot, range))
        return;
    emit(self, TL_METRIC_PERIOD, self->subject, tl_range_length(range), range);
    if (self->period_ns > 0)
        emit(self, TL_METRIC_JITTER, self->subject, llabs(tl_range_length(range) - self->period_ns), range);
}

static void note_unfinished(TlSampling *self, const TlJob *job)
{
    int64_t ns = tl_range_length(job->range);
    if (self->unfinished.task == TL_NO_ENTITY || ns > tl_range_length(self->unfinished.range))
        self->unfinished = *job;
    note_open(self, TL_METRIC_RESPONSE, job->task, ns, job->range);
    note_open(self, TL_METRIC_EXECUTION, job->task, job->has_start ? job->execution_ns : 0, job->range);
    note_open(self, TL_METRIC_START_DELAY, job->task, job->has_start ? job->started_ns - job->range.start_ns : ns,
              job->range);
}

static bool sample_job(const TlJob *job, void *data)
{
    TlSampling *self = data;
    sample_period(self, (TlRange){ job->previous_ns, job->range.start_ns });
    self->n_left_out += job->outcome == TL_JOB_DAMAGED;
    if (job->outcome == TL_JOB_UNFINISHED)
        note_unfinished(self, job);
    if (job->has_activation)
        self->last_activation_ns = MAX(self->last_activation_ns, job->range.start_ns);
    if (job->outcome != TL_JOB_WHOLE)
        return true;
    self->n_instances++;
    if (job->has_activation)
        emit(self, TL_METRIC_RESPONSE, job->task, tl_range_length(job->range), job->range);
    if (job->has_start)
        emit(self, TL_METRIC_EXECUTION, job->task, job->execution_ns, job->range);
    if (job->has_start && job->has_activation)
        emit(self, TL_METRIC_START_DELAY, job->task, job->started_ns - job->range.start_ns, job->range);
    return true;
}

static void sample_task(TlSampling *self)
{
    const TlEntity *task = &self->snapshot->entities[self->subject];
    tl_jobs_walk(self->snapshot, self->subject, sample_job, self, self->progress);
    for (size_t i = 1; i < task->entries.length && !tl_progress_is_cancelled(self->progress); i++)
        sample_period(self, (TlRange){ get_entry(task, i - 1), get_entry(task, i) });

    /* A task that has stopped coming is in a period that never ends. */
    TlRange rest = { self->last_activation_ns, self->snapshot->range.end_ns };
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

static void end_run(Runs *self, int64_t time_ns)
{
    TlRange range = { self->start_ns, time_ns };
    self->is_running = false;
    if (tl_snapshot_has_loss(self->sampling->snapshot, range)) {
        self->sampling->n_left_out++;
    } else if (self->has_entry) {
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
    if (self->is_running) {
        note_open(self->sampling, TL_METRIC_DURATION, self->lane, tl_range_length(rest), rest);
        note_open(self->sampling, TL_METRIC_OWN_DURATION, self->lane, self->own_ns, rest);
    } else if (!tl_progress_is_cancelled(self->sampling->progress)) {
        pass_instant_runs(self, TL_TIME_MAX);
    }
}

/* When the run in which @wake happened began: on the lane that was at work then, and on the right CPU if several were.
 */
static bool find_entry(const TlSampling *self, const TlMention *wake, int64_t *entry_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *interrupt = &snapshot->entities[self->subject];
    size_t count = tl_column_count_until(&interrupt->entries, sizeof(int64_t), 0, wake->time_ns);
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

static void sample_wake(TlSampling *self, const TlMention *wake)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[wake->entity].series, wake->time_ns - 1);
    if (!tl_state_is_wait(cursor.interval.state) || cursor.interval.end_ns != wake->time_ns)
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
    for (size_t i = 0; i < interrupt->mentions.length && !tl_progress_is_cancelled(self->progress); i++)
        sample_wake(self, tl_column_get(&interrupt->mentions, TlMention, i));
}

void tl_sampling_run(TlSampling *self)
{
    self->n_instances = self->n_left_out = 0;
    self->unfinished.task = TL_NO_ENTITY;
    self->last_activation_ns = TL_TIME_MIN;
    memset(self->open, 0, sizeof self->open);
    if (self->snapshot->entities[self->subject].kind == TL_ENTITY_TASK)
        sample_task(self);
    else
        sample_interrupt(self);
}
