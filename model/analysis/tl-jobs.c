#include "tl-jobs.h"

#include "tl-stats.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

const char *tl_jobs_explain_absence(const TlSnapshot *snapshot)
{
    if (!(snapshot->facts & TL_FACT_SCHEDULING))
        return _("Jobs are not recorded: this trace says nothing of the scheduler.");
    return NULL;
}

/* A loss that only touches a job takes nothing from it. */
static bool crosses_loss(const TlSnapshot *snapshot, TlRange range)
{
    return tl_range_length(range) > 1 &&
           tl_snapshot_has_loss(snapshot, (TlRange){ range.start_ns + 1, range.end_ns - 1 });
}

/* Declared jobs */

static TlJob read_declared(const TlSnapshot *snapshot, TlEntityId task, const TlSpan *span, TlJobOutcome outcome)
{
    TlJob job = {
        .task = task,
        .outcome = outcome,
        .range = { span->start_ns, span->end_ns },
        .has_activation = true,
        .has_start = span->detail != TL_TIME_MIN,
        .is_declared = true,
        .started_ns = CLAMP(span->detail, span->start_ns, span->end_ns),
        .previous_ns = TL_TIME_MIN,
    };
    TlStateTimes times = tl_series_sum(&snapshot->entities[task].series, (TlRange){ job.started_ns, span->end_ns });
    job.execution_ns = tl_state_times_get_busy(&times);
    if (crosses_loss(snapshot, job.range))
        job.outcome = TL_JOB_DAMAGED;
    return job;
}

static int64_t get_activation(const TlEntity *task, size_t index)
{
    return *tl_column_get(&task->entries, int64_t, index);
}

/* The oldest activation that is still to finish, as an index of the task's entries. */
static size_t find_first_pending(const TlEntity *task)
{
    size_t n_finished = tl_spans_get_length(&task->spans);
    if (n_finished == 0)
        return 0;
    int64_t last_ns = tl_spans_get(&task->spans, n_finished - 1)->start_ns;
    size_t n_before = tl_column_count_until(&task->entries, sizeof(int64_t), 0, last_ns - 1);
    return MAX(n_before + 1, n_finished);
}

/* Only the oldest can have started: when the task first ran after the last finished one. */
static TlJob read_pending(const TlSnapshot *snapshot, TlEntityId id, size_t index)
{
    const TlEntity *task = &snapshot->entities[id];
    size_t n_finished = tl_spans_get_length(&task->spans);
    TlSpan span = { get_activation(task, index), snapshot->range.end_ns, .detail = TL_TIME_MIN };
    int64_t free_ns =
        MAX(span.start_ns, n_finished > 0 ? tl_spans_get(&task->spans, n_finished - 1)->end_ns : TL_TIME_MIN);
    if (index == find_first_pending(task)) {
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &task->series, free_ns);
        while (!tl_state_is_busy(cursor.interval.state) && tl_series_cursor_next(&cursor))
            ;
        if (tl_state_is_busy(cursor.interval.state))
            span.detail = MAX(cursor.interval.start_ns, free_ns);
    }
    return read_declared(snapshot, id, &span, TL_JOB_UNFINISHED);
}

static void walk_declared(const TlSnapshot *snapshot, TlEntityId id, TlJobFunc func, void *data,
                          const TlProgress *progress)
{
    const TlEntity *task = &snapshot->entities[id];
    size_t n_finished = tl_spans_get_length(&task->spans);
    for (size_t i = 0; i < n_finished; i++) {
        TlJob job = read_declared(snapshot, id, tl_spans_get(&task->spans, i), TL_JOB_WHOLE);
        if (tl_progress_is_cancelled(progress) || !func(&job, data))
            return;
    }
    /* An activation that later ones have overtaken has lost its end. */
    TlJob job = { id, TL_JOB_DAMAGED, .is_declared = true, .previous_ns = TL_TIME_MIN };
    size_t first_pending = MIN(find_first_pending(task), task->entries.length);
    for (size_t i = n_finished; i < first_pending + task->tally.n_damaged_jobs; i++)
        if (!func(&job, data))
            return;
    for (size_t i = first_pending; i < task->entries.length; i++) {
        job = read_pending(snapshot, id, i);
        if (tl_progress_is_cancelled(progress) || !func(&job, data))
            return;
    }
}

static bool find_declared(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, TlJob *job)
{
    const TlSpans *spans = &snapshot->entities[id].spans;
    const TlSpan *found = NULL;
    TlRange instant = { time_ns, time_ns };
    for (size_t i = 0; (i = tl_spans_find(spans, i, instant)) < tl_spans_get_length(spans); i++) {
        const TlSpan *span = tl_spans_get(spans, i);
        if (found == NULL ? span->end_ns > time_ns || span->start_ns == time_ns
                          : span->start_ns == time_ns && found->start_ns != time_ns)
            found = span;
    }
    size_t pending = find_first_pending(&snapshot->entities[id]);
    if (found == NULL && pending >= snapshot->entities[id].entries.length)
        return false;
    *job = found != NULL ? read_declared(snapshot, id, found, TL_JOB_WHOLE) : read_pending(snapshot, id, pending);
    return job->range.start_ns <= time_ns;
}

/* Jobs from states */

typedef enum {
    PHASE_OUTSIDE, /* start-up, or a run that began before the trace */
    PHASE_RESTING,
    PHASE_LOST, /* it was resting when a loss began */
    PHASE_WORKING,
} Phase;

typedef struct {
    const TlSnapshot *snapshot;
    TlJobFunc func;
    void *data;
    Phase phase;
    TlState previous_state;
    int64_t previous_activation_ns;
    TlJob job;
} Walk;

static bool is_on_cpu(TlState state)
{
    return tl_state_is_busy(state) || state == TL_STATE_INTERRUPTED;
}

/* A task that is suspended by another, while it is ready or waits for a lock, has not finished its work. */
static bool ends_job(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval, TlState previous)
{
    if (!tl_state_is_wait(interval->state) || previous == TL_STATE_NONE)
        return false;
    if (interval->state == TL_STATE_SUSPENDED)
        return is_on_cpu(previous) || previous == TL_STATE_UNKNOWN;
    return tl_wait_find_lock(snapshot, task, interval) == TL_NO_ENTITY && !tl_wait_is_stall(snapshot, task, interval);
}

static void begin_job(Walk *self, const TlInterval *interval)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlEntityId task = self->job.task;
    /* A task that runs the instant it is woken has no ready interval, just as if the wake-up were not recorded. */
    bool has_activation = interval->state == TL_STATE_READY ||
                          (snapshot->facts & TL_FACT_WAKE_UPS &&
                           tl_event_log_find_at(&snapshot->events, interval->start_ns, TL_EVENT_WAKE, task, NULL));
    self->job = (TlJob){
        .task = task,
        .outcome = self->phase == PHASE_LOST ? TL_JOB_DAMAGED : TL_JOB_WHOLE,
        .range.start_ns = interval->start_ns,
        .has_activation = has_activation,
        .previous_ns = has_activation ? self->previous_activation_ns : TL_TIME_MIN,
    };
    self->previous_activation_ns = has_activation && self->phase != PHASE_LOST ? interval->start_ns : TL_TIME_MIN;
    self->phase = PHASE_WORKING;
}

static void note_start(TlJob *job, int64_t time_ns)
{
    if (!job->has_start)
        job->started_ns = time_ns;
    job->has_start = true;
}

static bool end_job(Walk *self, int64_t time_ns, Phase next)
{
    TlJob *job = &self->job;
    bool was_working = self->phase == PHASE_WORKING;
    self->phase = next;
    if (!was_working)
        return true;
    job->range.end_ns = time_ns;
    if (job->outcome == TL_JOB_WHOLE)
        note_start(job, time_ns); /* it ran, if too briefly for the clock */
    if (crosses_loss(self->snapshot, job->range))
        job->outcome = TL_JOB_DAMAGED;
    return self->func(job, self->data);
}

static bool step(Walk *self, const TlInterval *interval)
{
    TlState state = interval->state;
    /* Without wake-ups, a task that is off its CPU for no known cause may as well have been preempted. */
    bool is_opaque = state == TL_STATE_WAITING && !(self->snapshot->facts & TL_FACT_WAKE_UPS);
    if (state == TL_STATE_NONE || is_opaque) {
        self->previous_activation_ns = TL_TIME_MIN;
        if (is_opaque)
            self->phase = PHASE_OUTSIDE;
        else if (!is_on_cpu(self->previous_state) && self->job.outcome == TL_JOB_WHOLE) /* another deleted it */
            self->job.outcome = TL_JOB_UNFINISHED;
        return end_job(self, interval->start_ns, PHASE_OUTSIDE);
    }
    if (state == TL_STATE_UNKNOWN) {
        self->previous_activation_ns = TL_TIME_MIN;
        self->job.outcome = TL_JOB_DAMAGED;
        self->phase = self->phase == PHASE_RESTING ? PHASE_LOST : self->phase;
        return true;
    }
    if (ends_job(self->snapshot, self->job.task, interval, self->previous_state))
        return end_job(self, interval->start_ns, PHASE_RESTING);

    if (state != TL_STATE_SUSPENDED && (self->phase == PHASE_RESTING || self->phase == PHASE_LOST))
        begin_job(self, interval);
    if (is_on_cpu(state))
        note_start(&self->job, interval->start_ns);
    if (tl_state_is_busy(state) && self->phase == PHASE_WORKING)
        self->job.execution_ns += MIN(interval->end_ns, self->snapshot->range.end_ns) - interval->start_ns;
    return true;
}

/* The interval at @from_ns only says what came before the next. */
static void walk_states(const TlSnapshot *snapshot, TlEntityId task, int64_t from_ns, TlJobFunc func, void *data,
                        const TlProgress *progress)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &snapshot->entities[task].series, from_ns);
    Walk self = { snapshot, func, data, PHASE_OUTSIDE, cursor.interval.state, TL_TIME_MIN, { .task = task } };
    while (tl_series_cursor_next(&cursor) && cursor.interval.start_ns <= snapshot->range.end_ns) {
        if (tl_progress_is_cancelled(progress) || !step(&self, &cursor.interval))
            return;
        self.previous_state = cursor.interval.state;
    }
    if (self.job.outcome == TL_JOB_WHOLE)
        self.job.outcome = TL_JOB_UNFINISHED;
    end_job(&self, snapshot->range.end_ns, PHASE_OUTSIDE);
}

void tl_jobs_walk(const TlSnapshot *snapshot, TlEntityId task, TlJobFunc func, void *data, const TlProgress *progress)
{
    if (snapshot->entities[task].kind != TL_ENTITY_TASK || tl_jobs_explain_absence(snapshot) != NULL)
        return;
    if (snapshot->facts & TL_FACT_JOBS)
        walk_declared(snapshot, task, func, data, progress);
    else
        walk_states(snapshot, task, TL_TIME_MIN, func, data, progress);
}

static bool keep_first(const TlJob *job, void *data)
{
    *(TlJob *)data = *job;
    return false;
}

bool tl_job_find(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns, TlJob *job, const TlProgress *progress)
{
    if (snapshot->entities[task].kind != TL_ENTITY_TASK || tl_jobs_explain_absence(snapshot) != NULL)
        return false;
    if (snapshot->facts & TL_FACT_JOBS)
        return find_declared(snapshot, task, time_ns, job);

    const TlSeries *series = &snapshot->entities[task].series;
    TlInterval interval = tl_series_at(series, time_ns);
    TlInterval before = interval;
    while (interval.start_ns > TL_TIME_MIN && !tl_progress_is_cancelled(progress)) {
        before = tl_series_at(series, interval.start_ns - 1);
        if (before.state == TL_STATE_NONE || ends_job(snapshot, task, &interval, before.state))
            break;
        interval = before;
    }
    job->task = TL_NO_ENTITY;
    walk_states(snapshot, task, before.start_ns, keep_first, job, progress);
    return job->task != TL_NO_ENTITY && job->range.start_ns <= time_ns && time_ns <= job->range.end_ns;
}

bool tl_job_find_exactly(const TlSnapshot *snapshot, TlEntityId task, TlRange range, TlJob *job,
                         const TlProgress *progress)
{
    const TlSpans *spans = &snapshot->entities[task].spans;
    TlRange end = { range.end_ns, range.start_ns }; /* what touches this covers all of the range */
    for (size_t i = 0; (i = tl_spans_find(spans, i, end)) < tl_spans_get_length(spans); i++) {
        const TlSpan *span = tl_spans_get(spans, i);
        if (span->start_ns == range.start_ns && span->end_ns == range.end_ns) {
            *job = read_declared(snapshot, task, span, TL_JOB_WHOLE);
            return true;
        }
    }
    return tl_job_find(snapshot, task, range.start_ns, job, progress);
}
