/* The jobs of a trace that declares them, by their activation, start and finish. */
#include "tl-jobs-private.h"

#include "tl-evidence.h"

/* Cuts the job off where a loss begins. A loss that only touches it takes nothing from it. */
static TlJob measure(const TlSnapshot *snapshot, TlJob job)
{
    int64_t lost_ns;
    if (tl_loss_find_start(snapshot, (TlRange){ job.range.start_ns + 1, job.range.end_ns - 1 }, &lost_ns)) {
        job.outcome = TL_JOB_DAMAGED;
        job.range.end_ns = MAX(lost_ns - 1, job.range.start_ns);
        job.has_start = job.has_start && job.started_ns <= job.range.end_ns;
    }
    job.is_declared = true;
    job.started_ns = CLAMP(job.started_ns, job.range.start_ns, job.range.end_ns);
    job.ready_ns = job.range.start_ns;
    job.previous_ns = TL_TIME_MIN;
    job.next_ns = TL_TIME_MAX;
    job.widest = job.range;
    TlStateTimes times =
        tl_series_sum(&snapshot->entities[job.task].series, (TlRange){ job.started_ns, job.range.end_ns });
    job.execution_ns = tl_state_times_get_busy(&times);
    job.most_execution_ns = job.execution_ns + times.ns[TL_STATE_UNKNOWN];
    job.doubt = times.ns[TL_STATE_UNKNOWN] > 0 && job.has_start ? TL_JOB_STATE_UNKNOWN : TL_JOB_SURE;
    return job;
}

static TlJob read_span(const TlSnapshot *snapshot, TlEntityId task, const TlSpan *span, TlJobOutcome outcome)
{
    return measure(snapshot, (TlJob){ task,
                                      outcome,
                                      { span->start_ns, span->end_ns },
                                      .has_activation = true,
                                      .has_start = span->detail != TL_TIME_MIN,
                                      .started_ns = span->detail });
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

/* The first end of a job without an activation after @range's start and up to its end, or TL_TIME_MAX. */
static int64_t find_finish(const TlEntity *task, TlRange range)
{
    size_t i = tl_column_count_until(&task->clues, sizeof(TlClue), 0, range.start_ns);
    for (; i < task->clues.length && tl_column_get(&task->clues, TlClue, i)->time_ns <= range.end_ns; i++)
        if (tl_column_get(&task->clues, TlClue, i)->kind == TL_CLUE_FINISH)
            return tl_column_get(&task->clues, TlClue, i)->time_ns;
    return TL_TIME_MAX;
}

/* Takes the job whose activation is not in the trace through one interval, or to its finish within that. Returns false
 * if the walk's function has had enough. */
static bool follow_joined(TlDeclaredJobWalk *self, const TlJobQuery *query, const TlInterval *interval)
{
    const TlSnapshot *snapshot = query->snapshot;
    const TlEntity *task = &snapshot->entities[query->task];
    TlJob *job = &self->job;
    TlRange range = { self->now_ns, MIN(interval->end_ns, snapshot->range.end_ns) };
    bool is_unseen = interval->state == TL_STATE_UNKNOWN && find_finish(task, range) < TL_TIME_MAX &&
                     !tl_snapshot_has_loss(snapshot, range);
    bool is_over = !is_unseen && (interval->state <= TL_STATE_UNKNOWN || interval->state == TL_STATE_SUSPENDED);
    int64_t finish_ns = is_over ? self->now_ns : find_finish(task, range);
    self->now_ns = is_over ? interval->end_ns : MIN(interval->end_ns, finish_ns);
    if (is_over && job->task == TL_NO_ENTITY)
        return true;
    if (job->task == TL_NO_ENTITY)
        *job = (TlJob){ query->task, TL_JOB_JOINED, range };
    if (!job->has_start) {
        job->has_start = tl_state_is_on_cpu(interval->state);
        job->started_ns = range.start_ns;
    }
    job->range.end_ns = MIN(finish_ns, range.end_ns);
    if (finish_ns == TL_TIME_MAX && self->now_ns < TL_TIME_MAX)
        return true;
    TlJob measured = measure(snapshot, *job);
    measured.doubt = TL_JOB_WAKE_UP_UNKNOWN;
    measured.widest.start_ns = snapshot->range.start_ns;
    if (self->ended_ns == TL_TIME_MIN)
        measured.most_execution_ns += tl_coverage_measure(snapshot, measured.widest).unknown_ns;
    self->ended_ns = finish_ns < TL_TIME_MAX ? measured.range.end_ns : TL_TIME_MAX;
    job->task = TL_NO_ENTITY;
    return query->func == NULL || query->func(&measured, query->data);
}

/* Jobs whose activation is not in the trace. They come first, so they end before the first of the others starts.
 * Returns whether the walk is past them; `ended_ns` is then when the last ended, or TL_TIME_MAX if it has not. */
static bool walk_joined(TlDeclaredJobWalk *self, const TlJobQuery *query, int64_t settled_ns)
{
    const TlSnapshot *snapshot = query->snapshot;
    const TlEntity *task = &snapshot->entities[query->task];
    if (!self->has_begun)
        *self = (TlDeclaredJobWalk){ true, .now_ns = snapshot->range.start_ns, .ended_ns = TL_TIME_MIN };
    int64_t first_ns = task->entries.length > 0 ? get_activation(task, 0) : TL_TIME_MAX;
    int64_t last_ns = tl_spans_get_length(&task->spans) > 0 ? tl_spans_get(&task->spans, 0)->end_ns : TL_TIME_MAX;
    tl_loss_find_start(snapshot, (TlRange){ first_ns, last_ns }, &last_ns);
    bool is_final = settled_ns == TL_TIME_MAX;
    while (!self->is_past_joined && self->now_ns < TL_TIME_MAX) {
        if (self->job.task == TL_NO_ENTITY && self->now_ns >= first_ns) {
            if (!is_final && last_ns >= settled_ns)
                return false;
            if (find_finish(task, (TlRange){ self->now_ns, last_ns }) == TL_TIME_MAX)
                break;
        }
        TlInterval interval = tl_series_at(&task->series, self->now_ns);
        if ((!is_final && interval.end_ns >= settled_ns) || !tl_snapshot_keep_going(snapshot, query->progress) ||
            !follow_joined(self, query, &interval))
            return false;
    }
    return self->is_past_joined = true;
}

/* Only the oldest can have started: when the task first ran after the last finished one. But if events were lost since
 * its activation, that one may be over, and it is open whose run follows. */
static TlJob read_pending(const TlSnapshot *snapshot, TlEntityId id, size_t index, TlDeclaredJobWalk *walk)
{
    const TlEntity *task = &snapshot->entities[id];
    size_t n_finished = tl_spans_get_length(&task->spans);
    size_t oldest = find_first_pending(task);
    TlSpan span = { get_activation(task, index), snapshot->range.end_ns, .detail = TL_TIME_MIN };
    if (index > oldest && tl_snapshot_has_loss(snapshot, (TlRange){ get_activation(task, oldest), span.start_ns })) {
        TlJob job = read_span(snapshot, id, &span, TL_JOB_UNFINISHED);
        job.has_start = true; /* which bounds neither its delay nor its work from below */
        job.execution_ns = 0;
        return job;
    }
    if (index == oldest) {
        if (n_finished == 0)
            walk_joined(walk, &(TlJobQuery){ snapshot, id }, TL_TIME_MAX);
        int64_t free_ns = n_finished > 0 ? tl_spans_get(&task->spans, n_finished - 1)->end_ns : walk->ended_ns;
        free_ns = CLAMP(free_ns, span.start_ns, span.end_ns);
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &task->series, free_ns);
        while (!tl_state_is_busy(cursor.interval.state) && tl_series_cursor_next(&cursor))
            ;
        if (tl_state_is_busy(cursor.interval.state))
            span.detail = MAX(cursor.interval.start_ns, free_ns);
    }
    return read_span(snapshot, id, &span, TL_JOB_UNFINISHED);
}

static bool pass_on(const TlJobQuery *query, TlJob job)
{
    return tl_snapshot_keep_going(query->snapshot, query->progress) && query->func(&job, query->data);
}

void tl_declared_jobs_walk_on(TlDeclaredJobWalk *self, const TlJobQuery *query, int64_t settled_ns)
{
    const TlSnapshot *snapshot = query->snapshot;
    const TlEntity *task = &snapshot->entities[query->task];
    bool goes_on = walk_joined(self, query, settled_ns);
    size_t n_finished = tl_spans_get_length(&task->spans);
    for (; self->n_spans_passed < n_finished && goes_on; self->n_spans_passed++) {
        const TlSpan *span = tl_spans_get(&task->spans, self->n_spans_passed);
        if (span->end_ns >= settled_ns)
            return;
        goes_on = pass_on(query, read_span(snapshot, query->task, span, TL_JOB_WHOLE));
    }
    if (settled_ns < TL_TIME_MAX)
        return;
    /* An activation that later ones have overtaken has lost its end. */
    size_t first_pending = MIN(find_first_pending(task), task->entries.length);
    for (size_t i = n_finished; i < first_pending + task->tally.n_damaged_jobs && goes_on; i++)
        goes_on =
            pass_on(query, (TlJob){ query->task, TL_JOB_DAMAGED, .is_declared = true, .previous_ns = TL_TIME_MIN });
    for (size_t i = first_pending; i < task->entries.length && goes_on; i++)
        goes_on = pass_on(query, read_pending(snapshot, query->task, i, self));
}

typedef struct {
    int64_t time_ns;
    TlJob *job;
} Search;

static bool keep_until_past(const TlJob *job, void *data)
{
    Search *self = data;
    *self->job = *job;
    return job->range.end_ns <= self->time_ns;
}

static bool covers(const TlJob *job, int64_t time_ns)
{
    return job->task != TL_NO_ENTITY && job->range.start_ns <= time_ns && time_ns <= job->range.end_ns;
}

bool tl_declared_job_find(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, TlJob *job)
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
    job->task = TL_NO_ENTITY;
    if (found != NULL)
        *job = read_span(snapshot, id, found, TL_JOB_WHOLE);
    else if (pending < snapshot->entities[id].entries.length)
        *job = read_pending(snapshot, id, pending, &(TlDeclaredJobWalk){ 0 });
    if (!covers(job, time_ns))
        walk_joined(&(TlDeclaredJobWalk){ 0 },
                    &(TlJobQuery){ snapshot, id, keep_until_past, &(Search){ time_ns, job } }, TL_TIME_MAX);
    return covers(job, time_ns);
}

bool tl_declared_job_find_exactly(const TlSnapshot *snapshot, TlEntityId id, TlRange range, TlJob *job)
{
    const TlSpans *spans = &snapshot->entities[id].spans;
    TlRange end = { range.end_ns, range.start_ns }; /* what touches this covers all of the range */
    for (size_t i = 0; (i = tl_spans_find(spans, i, end)) < tl_spans_get_length(spans); i++) {
        const TlSpan *span = tl_spans_get(spans, i);
        if (span->start_ns == range.start_ns && span->end_ns == range.end_ns) {
            *job = read_span(snapshot, id, span, TL_JOB_WHOLE);
            return true;
        }
    }
    return false;
}
