/* Jobs from a task's states: each runs from the end of one rest to the start of the next. A rest is a wait that is not
 * part of the work. */
#include "tl-jobs-private.h"

/* A task that is suspended by another, while it is ready or waits for a lock, has not finished its work. */
static bool is_rest(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval, TlState previous)
{
    if (!tl_state_is_wait(interval->state) || previous == TL_STATE_NONE)
        return false;
    if (interval->state == TL_STATE_SUSPENDED)
        return tl_state_is_on_cpu(previous) || previous == TL_STATE_UNKNOWN;
    return !(snapshot->entities[task].flags & TL_ENTITY_ENDS_JOBS) && !tl_wait_is_part_of_job(snapshot, task, interval);
}

static void report(TlJobWalk *self, const TlJob *job)
{
    self->goes_on = self->goes_on && self->func(job, self->data);
}

static void doubt(TlJob *job, TlJobDoubt why, int64_t earliest_ns)
{
    if (earliest_ns < job->widest.start_ns || job->doubt == TL_JOB_SURE)
        job->doubt = why;
    job->widest.start_ns = MIN(job->widest.start_ns, earliest_ns);
}

/* The most that a task whose state is unknown can have run. */
static int64_t sum_hidden_time(const TlJobWalk *self, TlRange range)
{
    TlCoverage coverage = tl_coverage_measure(self->snapshot, range);
    return tl_coverage_get_hidden(&coverage, tl_job_walk_get_task(self));
}

static void report_possible(TlJobWalk *self, TlRange range, TlJobDoubt why)
{
    TlJob job = {
        tl_job_walk_get_task(self), TL_JOB_POSSIBLE, { range.end_ns, range.end_ns }, .doubt = why, .widest = range
    };
    job.previous_ns = TL_TIME_MIN;
    job.most_execution_ns = why == TL_JOB_STATE_UNKNOWN ? sum_hidden_time(self, range) : 0;
    if (tl_range_length(range) > 0)
        report(self, &job);
}

/* Where switches do not name the task that leaves, one may have worked unseen from the start until a CPU's first. */
static void report_first_run(TlJobWalk *self)
{
    const TlSnapshot *snapshot = self->snapshot;
    if (self->task->flags & TL_ENTITY_RAN_FIRST && !(snapshot->facts & TL_FACT_PREEMPTIONS) &&
        self->since_ns <= snapshot->range.start_ns)
        report_possible(self, tl_coverage_measure(snapshot, snapshot->range).unsettled, TL_JOB_STATE_UNKNOWN);
}

static void count_from_due(TlJobWalk *self, TlJob *job)
{
    const TlLateness *lateness = job->lateness = tl_job_walk_find_lateness(self, job->ready_ns);
    if (lateness == NULL)
        return;
    int64_t known_ns = tl_loss_find_end(self->snapshot, job->ready_ns);
    job->range.start_ns = job->widest.start_ns = MIN(MAX(lateness->due_ns, known_ns), job->ready_ns);
    if (lateness->due_ns < known_ns)
        job->outcome = TL_JOB_JOINED;
    else if (lateness->earliest_ns < lateness->due_ns)
        doubt(job, TL_JOB_DUE_UNKNOWN, MAX(lateness->earliest_ns, self->since_ns));
}

/* The task turns up in a job whose start the trace does not show. */
static void join_job(TlJobWalk *self, TlJob *job, bool is_woken)
{
    const TlSnapshot *snapshot = self->snapshot;
    int64_t known_ns = MAX(self->since_ns, tl_loss_find_end(snapshot, job->ready_ns));
    known_ns = MIN(known_ns, job->ready_ns);
    job->outcome =
        tl_snapshot_has_loss(snapshot, (TlRange){ self->since_ns, job->ready_ns }) ? TL_JOB_DAMAGED : TL_JOB_JOINED;
    job->is_rest = self->has_cut_job;
    job->has_activation = false;
    job->most_execution_ns = sum_hidden_time(self, (TlRange){ known_ns, job->ready_ns });
    if (!is_woken && self->is_extensible)
        job->range.start_ns = known_ns;
    doubt(job, is_woken ? TL_JOB_WAIT_UNKNOWN : TL_JOB_STATE_UNKNOWN, known_ns);
}

static void begin_job(TlJobWalk *self, const TlInterval *interval)
{
    int64_t now_ns = MAX(interval->start_ns, self->snapshot->range.start_ns);
    bool is_blind = self->phase == TL_PHASE_BLIND;
    bool is_woken =
        (interval->state == TL_STATE_READY && !is_blind) || tl_job_walk_is_woken_at(self, interval->start_ns);
    if (is_blind && is_woken)
        report_first_run(self);
    TlJob *job = &self->job;
    *job = (TlJob){ tl_job_walk_get_task(self),  TL_JOB_WHOLE, { now_ns, now_ns }, is_woken, .ready_ns = now_ns,
                    .widest = { now_ns, now_ns } };
    if (is_blind && (!is_woken || tl_job_walk_may_end_lock_wait(self, now_ns)))
        join_job(self, job, is_woken);
    else if (is_woken)
        count_from_due(self, job);
    else /* where activations queue up, it may be older than the jobs before it */
        doubt(job, TL_JOB_WAKE_UP_UNKNOWN,
              self->task->flags & TL_ENTITY_ENDS_JOBS ? self->snapshot->range.start_ns : self->since_ns);
    if (!is_blind && self->is_rest_doubtful) {
        job->may_be_sequel = true;
        job->most_execution_ns = self->chain_execution_ns;
        doubt(job, TL_JOB_WAIT_UNKNOWN, self->chain_start_ns);
    }
    job->previous_ns = job->has_activation ? self->activated_ns : TL_TIME_MIN;
    self->activated_ns = job->has_activation ? now_ns : TL_TIME_MIN;
    self->phase = TL_PHASE_WORKING;
}

static void note_start(TlJob *job, int64_t time_ns)
{
    if (!job->has_start)
        job->started_ns = time_ns;
    job->has_start = true;
}

static void work(TlJob *job, TlState state, TlRange range)
{
    if (tl_state_is_on_cpu(state)) {
        note_start(job, range.start_ns);
        job->last_run_ns = range.end_ns;
    }
    if (tl_state_is_busy(state)) {
        job->execution_ns += tl_range_length(range);
        job->most_execution_ns += tl_range_length(range);
    }
}

static void end_job(TlJobWalk *self, int64_t time_ns, TlJobOutcome outcome)
{
    TlJob *job = &self->job;
    if (self->phase != TL_PHASE_WORKING)
        return;
    job->range.end_ns = time_ns;
    job->widest.end_ns = MAX(job->widest.end_ns, time_ns);
    job->next_ns = outcome == TL_JOB_WHOLE && job->next_ns > time_ns ? job->next_ns : TL_TIME_MAX;
    if (outcome == TL_JOB_WHOLE)
        note_start(job, time_ns); /* it ran, if too briefly for the clock */
    else if (job->outcome != TL_JOB_DAMAGED)
        job->outcome = outcome;
    if (job->outcome == TL_JOB_JOINED && job->has_start) /* it may have run while it seemed ready */
        job->most_execution_ns += sum_hidden_time(self, (TlRange){ job->ready_ns, job->started_ns });
    report(self, job);
}

static void enter(TlJobWalk *self, TlJobPhase phase, int64_t time_ns)
{
    self->phase = phase;
    self->since_ns = time_ns;
}

static void go_blind(TlJobWalk *self, int64_t time_ns, bool is_extensible)
{
    bool was_blind = self->phase == TL_PHASE_BLIND;
    self->has_cut_job = self->phase == TL_PHASE_WORKING || (was_blind && self->has_cut_job);
    end_job(self, time_ns, TL_JOB_DAMAGED);
    self->activated_ns = TL_TIME_MIN;
    self->has_lost_wait = !is_extensible;
    self->is_extensible = is_extensible && (!was_blind || self->is_extensible) &&
                          self->snapshot->facts & TL_FACT_EVERY_WAKE_UP &&
                          self->snapshot->doubts[TL_DOUBT_OMISSION] == NULL;
    enter(self, TL_PHASE_BLIND, was_blind ? self->since_ns : time_ns);
}

static void rest(TlJobWalk *self, const TlInterval *interval, TlState lane_state, TlState next)
{
    TlRange range = tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, self->snapshot->range);
    TlJob *job = &self->job;
    if (self->phase == TL_PHASE_BLIND && interval->state == TL_STATE_WAITING) { /* a list of the tasks says so */
        self->is_extensible = false;
        return;
    }
    bool was_working = self->phase == TL_PHASE_WORKING;
    bool is_doubtful = tl_job_walk_may_be_lock_wait(self, interval, lane_state, next);
    if (self->phase == TL_PHASE_BLIND) {
        report_possible(self, (TlRange){ self->since_ns, range.start_ns }, TL_JOB_STATE_UNKNOWN);
        report_first_run(self);
    }
    if (was_working && is_doubtful) {
        doubt(job, TL_JOB_WAIT_UNKNOWN, job->widest.start_ns);
        job->widest.end_ns = range.end_ns;
        job->may_go_on = true;
    }
    job->next_ns = next > TL_STATE_UNKNOWN ? interval->end_ns : TL_TIME_MAX;
    end_job(self, range.start_ns,
            lane_state == TL_STATE_READY && is_doubtful && next <= TL_STATE_UNKNOWN ? TL_JOB_UNFINISHED : TL_JOB_WHOLE);

    self->chain_start_ns = was_working                     ? job->widest.start_ns
                           : self->phase == TL_PHASE_BLIND ? self->since_ns
                                                           : range.start_ns;
    self->chain_execution_ns = was_working ? job->most_execution_ns : 0;
    self->is_rest_doubtful = is_doubtful;
    self->has_had_doubtful_rest |= is_doubtful;
    self->has_announced_wait |= lane_state == TL_STATE_BLOCKED;
    self->longest_rest_ns = MAX(self->longest_rest_ns, tl_range_length(range));
    if (was_working && job->outcome == TL_JOB_WHOLE) {
        self->least_execution_ns = MIN(self->least_execution_ns, job->execution_ns);
        self->most_execution_ns = MAX(self->most_execution_ns, job->execution_ns);
    }
    enter(self, TL_PHASE_RESTING, range.start_ns);
}

static void end_life(TlJobWalk *self, int64_t time_ns)
{
    end_job(self, time_ns,
            tl_state_is_on_cpu(self->previous.state) ? TL_JOB_WHOLE : TL_JOB_UNFINISHED); /* else another ended it */
    self->activated_ns = TL_TIME_MIN;
    enter(self, TL_PHASE_STARTING, time_ns);
}

/* A task that seems preempted until its CPU goes idle has been waiting ever since it left. Returns true for the first
 * of those two intervals, and makes the second cover both. */
static bool joins_next_wait(TlJobWalk *self, TlInterval *interval, TlState next)
{
    interval->start_ns = self->has_early_wait ? self->early_wait_ns : interval->start_ns;
    self->early_wait_ns = interval->start_ns;
    return self->has_early_wait = interval->state == TL_STATE_READY && next == TL_STATE_WAITING &&
                                  tl_state_is_on_cpu(self->previous.state) &&
                                  !(self->snapshot->facts & (TL_FACT_PREEMPTIONS | TL_FACT_JOBS));
}

/* @next is NONE after the last interval. */
static void step(TlJobWalk *self, TlInterval interval, TlState next)
{
    const TlSnapshot *snapshot = self->snapshot;
    if (joins_next_wait(self, &interval, next))
        return;
    TlRange range = tl_range_clip((TlRange){ interval.start_ns, interval.end_ns }, snapshot->range);
    TlState lane_state = interval.state;
    if (tl_job_walk_is_unseen_wait(self, &interval, next))
        interval.state = TL_STATE_WAITING;

    if (self->previous.state == TL_STATE_UNKNOWN &&
        tl_job_walk_has_event(self, TL_EVENT_TASK_CREATE, interval.start_ns)) {
        self->previous.state = TL_STATE_NONE; /* the system has started again */
        end_life(self, range.start_ns);
    }

    bool was_working = self->phase == TL_PHASE_WORKING;
    self->is_stale &= tl_state_is_on_cpu(interval.state);
    if (interval.state == TL_STATE_NONE)
        end_life(self, range.start_ns);
    else if (interval.state == TL_STATE_UNKNOWN)
        go_blind(self, range.start_ns, true);
    else if (is_rest(snapshot, tl_job_walk_get_task(self), &interval, self->previous.state))
        rest(self, &interval, lane_state, next);
    else if (interval.state != TL_STATE_SUSPENDED && !self->is_stale &&
             (self->phase == TL_PHASE_RESTING || self->phase == TL_PHASE_BLIND))
        begin_job(self, &interval);
    self->previous = interval;

    /* Some lanes go on through a loss, but what they show there may be stale. */
    int64_t lost_ns = range.end_ns;
    TlRange inside = { range.start_ns + (was_working && self->phase == TL_PHASE_WORKING ? 0 : 1), range.end_ns - 1 };
    bool has_loss = interval.state > TL_STATE_UNKNOWN && tl_loss_find_start(snapshot, inside, &lost_ns);
    if (has_loss && lost_ns == inside.start_ns)
        lost_ns = range.start_ns;
    if (self->phase == TL_PHASE_WORKING)
        work(&self->job, interval.state, (TlRange){ range.start_ns, lost_ns });
    if (has_loss && self->phase != TL_PHASE_STARTING) {
        go_blind(self, lost_ns, false);
        self->is_stale = tl_state_is_on_cpu(interval.state);
    }
}

/* A job that ends as the next begins leaves no mark in the lane. Leaves in @interval what follows the last such end. */
static void pass_finishes(TlJobWalk *self, TlInterval *interval)
{
    const TlColumn *clues = &self->task->clues;
    size_t i = tl_column_count_until(clues, sizeof(TlClue), 0, interval->start_ns - 1);
    for (const TlClue *clue; i < clues->length && (clue = tl_column_get(clues, TlClue, i))->time_ns < interval->end_ns;
         i++) {
        TlInterval before = *interval;
        interval->start_ns = before.end_ns = clue->time_ns;
        if (before.start_ns < before.end_ns)
            step(self, before, TL_STATE_SUSPENDED);
        if (clue->kind == TL_CLUE_FINISH && tl_state_is_on_cpu(self->previous.state))
            step(self, (TlInterval){ .start_ns = clue->time_ns, .end_ns = clue->time_ns, .state = TL_STATE_SUSPENDED },
                 interval->state);
    }
}

/* A trace may end while the scheduler is held, before the ready events that would show who was kept waiting. */
static void report_overdue(TlJobWalk *self)
{
    int64_t end_ns = self->snapshot->range.end_ns;
    TlLateness lateness;
    if (tl_task_find_overdue(self->snapshot, tl_job_walk_get_task(self), &lateness)) {
        TlRange range = { lateness.due_ns, end_ns };
        report(self, &(TlJob){ tl_job_walk_get_task(self), TL_JOB_UNFINISHED, range, true, .ready_ns = end_ns,
                               .previous_ns = TL_TIME_MIN, .next_ns = TL_TIME_MAX, .widest = range });
    } else if (lateness.hold.start_ns < end_ns &&
               (self->task->due_ns >= TL_TIME_MAX || self->task->awaited != TL_NO_ENTITY)) {
        report_possible(self, (TlRange){ MAX(lateness.earliest_ns, self->since_ns), end_ns }, TL_JOB_DUE_UNKNOWN);
    }
}

static void finish(TlJobWalk *self)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlRange last = { self->since_ns, snapshot->range.end_ns };
    if (self->phase == TL_PHASE_BLIND && self->previous.state == TL_STATE_UNKNOWN)
        report_possible(self, last, TL_JOB_STATE_UNKNOWN);
    else if (self->phase == TL_PHASE_RESTING && !(snapshot->facts & TL_FACT_WAKE_UPS))
        report_possible(self, last, TL_JOB_WAKE_UP_UNKNOWN);
    else if (self->phase == TL_PHASE_RESTING && self->previous.state != TL_STATE_SUSPENDED)
        report_overdue(self);
    end_job(self, last.end_ns, TL_JOB_UNFINISHED);
}

/* The start of the last interval up to @time_ns from which a walk sees what one from the very start would: where the
 * rest before it leaves no doubt. Returns the state before that in @before. */
static int64_t find_starting_point(TlJobWalk *self, int64_t time_ns, TlInterval *before)
{
    const TlSeries *series = &self->task->series;
    TlInterval interval = tl_series_at(series, time_ns);
    int n_rests = 0;
    for (; interval.start_ns > TL_TIME_MIN; interval = *before) {
        *before = tl_series_at(series, interval.start_ns - 1);
        bool is_boundary = interval.state <= TL_STATE_UNKNOWN ||
                           is_rest(self->snapshot, tl_job_walk_get_task(self), &interval, before->state);
        if (is_boundary && (interval.state <= TL_STATE_UNKNOWN || ++n_rests == 2))
            return interval.start_ns;
    }
    *before = (TlInterval){ .state = TL_STATE_NONE };
    return TL_TIME_MIN;
}

/* The snapshot may be a later one than the walk has seen. */
static void bind(TlJobWalk *self, const TlJobQuery *query)
{
    if (self->snapshot == NULL)
        *self = (TlJobWalk){ .activated_ns = TL_TIME_MIN, .least_execution_ns = INT64_MAX };
    self->snapshot = query->snapshot;
    self->task = &query->snapshot->entities[query->task];
    self->func = query->func;
    self->data = query->data;
    self->goes_on = true;
}

static void walk(TlJobWalk *self, TlSeriesCursor *cursor, int64_t settled_ns, const TlProgress *progress)
{
    const TlSnapshot *snapshot = self->snapshot;
    for (bool has_next = true; has_next && self->goes_on && tl_snapshot_keep_going(snapshot, progress);) {
        TlInterval interval = cursor->interval;
        if (settled_ns < TL_TIME_MAX && interval.end_ns >= settled_ns)
            break;
        has_next = tl_series_cursor_next(cursor) && cursor->interval.start_ns <= snapshot->range.end_ns;
        if (self->task->flags & TL_ENTITY_ENDS_JOBS && tl_state_is_on_cpu(interval.state))
            pass_finishes(self, &interval);
        step(self, interval, has_next ? cursor->interval.state : TL_STATE_NONE);
    }
    self->place = tl_series_cursor_get_place(cursor);
    if (settled_ns == TL_TIME_MAX)
        finish(self);
}

void tl_inferred_jobs_walk_on(TlJobWalk *self, const TlJobQuery *query, int64_t settled_ns)
{
    bind(self, query);
    TlSeriesCursor cursor;
    tl_series_cursor_resume(&cursor, &self->task->series, self->place);
    walk(self, &cursor, settled_ns, query->progress);
}

void tl_inferred_jobs_walk_from(const TlJobQuery *query, int64_t from_ns)
{
    TlJobWalk self = { 0 };
    bind(&self, query);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self.task->series, find_starting_point(&self, from_ns, &self.previous));
    walk(&self, &cursor, TL_TIME_MAX, query->progress);
}
