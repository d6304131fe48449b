/* What the trace says of a wait: whether it was one, what ended it, and whether it may have been for a lock. */
#include "tl-job-walk-private.h"

static bool has_handover(TlJobWalk *self, int64_t time_ns)
{
    const TlColumn *clues = &self->task->clues;
    if (self->n_clues_passed == clues->length)
        return false;
    self->n_clues_passed = tl_column_count_until(clues, sizeof(TlClue), self->n_clues_passed, time_ns - 1);
    for (size_t i = self->n_clues_passed; i < clues->length; i++) {
        const TlClue *clue = tl_column_get(clues, TlClue, i);
        const TlEntity *object = &self->snapshot->entities[clue->object];
        if (clue->time_ns > time_ns)
            break;
        /* A clue may be older than the first event that shows that locks are recorded. A kernel that does not
         * name preemptions also gives one where it may only have queued the task anew. */
        bool may_be_any = !(self->snapshot->facts & TL_FACT_LOCKS) ||
                          (self->phase == TL_PHASE_BLIND && !(self->snapshot->facts & TL_FACT_PREEMPTIONS));
        bool is_lock = object->kind == TL_ENTITY_MUTEX || object->flags & TL_ENTITY_IS_LOCK ||
                       (object->kind == TL_ENTITY_OBJECT && self->phase == TL_PHASE_BLIND && self->has_lost_wait);
        if (clue->kind == TL_CLUE_HANDOVER && (clue->object == TL_NO_ENTITY ? may_be_any : is_lock))
            return true;
    }
    return false;
}

const TlLateness *tl_job_walk_find_lateness(TlJobWalk *self, int64_t ready_ns)
{
    const TlColumn *column = &self->task->lateness;
    if (self->n_lateness_passed == column->length)
        return NULL;
    self->n_lateness_passed = tl_column_count_until(column, sizeof(TlLateness), self->n_lateness_passed, ready_ns - 1);
    const TlLateness *next =
        self->n_lateness_passed < column->length ? tl_column_get(column, TlLateness, self->n_lateness_passed) : NULL;
    return next != NULL && next->ready_ns == ready_ns ? next : NULL;
}

bool tl_job_walk_has_event(const TlJobWalk *self, TlEventKind kind, int64_t time_ns)
{
    return tl_event_log_find_at(&self->snapshot->events, time_ns, kind, tl_job_walk_get_task(self), NULL);
}

bool tl_job_walk_may_end_lock_wait(TlJobWalk *self, int64_t time_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    return has_handover(self, time_ns) ||
           tl_wait_is_part_of_job(snapshot, tl_job_walk_get_task(self), &self->previous) ||
           tl_snapshot_has_loss(snapshot, (TlRange){ time_ns, time_ns });
}

bool tl_job_walk_is_woken_at(const TlJobWalk *self, int64_t time_ns)
{
    return self->snapshot->facts & TL_FACT_WAKE_UPS && !(self->task->flags & TL_ENTITY_ENDS_JOBS) &&
           tl_job_walk_has_event(self, TL_EVENT_WAKE, time_ns);
}

/* Whether a task that left its CPU at @time_ns with no word of a wait was still ready. */
static bool was_preempted(const TlJobWalk *self, int64_t time_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    bool announces_waits = self->has_announced_wait && !self->has_waited_unseen;
    if (snapshot->facts & TL_FACT_PREEMPTIONS ||
        (snapshot->facts & TL_FACT_WAIT_OBJECTS && (snapshot->n_cpus == 1 || announces_waits)))
        return true;
    /* Without wake-ups every switch comes here, and the search for its CPU would take most of the time. */
    if (snapshot->cpus->len != 1 && !(snapshot->facts & TL_FACT_WAKE_UPS))
        return false;
    TlEntityId cpu = snapshot->cpus->len == 1
                         ? g_array_index(snapshot->cpus, TlEntityId, 0)
                         : tl_snapshot_find_cpu_of(snapshot, tl_job_walk_get_task(self), self->previous.start_ns);
    TlEntityId next = (TlEntityId)tl_series_at(&snapshot->entities[cpu].series, time_ns).value;
    return tl_snapshot_compare_urgency(snapshot, next, tl_job_walk_get_task(self), time_ns) > 0;
}

bool tl_job_walk_is_unseen_wait(TlJobWalk *self, const TlInterval *interval, TlState next)
{
    if (interval->state != TL_STATE_READY || !tl_state_is_on_cpu(self->previous.state) ||
        self->task->flags & TL_ENTITY_ENDS_JOBS)
        return false;
    self->has_waited_unseen |= next == TL_STATE_READY;
    bool is_settled = next > TL_STATE_UNKNOWN && self->snapshot->facts & TL_FACT_WAKE_UPS &&
                      (next == TL_STATE_READY ||
                       !tl_snapshot_has_loss(self->snapshot, (TlRange){ interval->start_ns, interval->end_ns }));
    return is_settled ? next == TL_STATE_READY : !was_preempted(self, interval->start_ns);
}

/* A rest that outlasts the recording has no waker to go by. It counts as a rest if it looks like those before it. */
static bool is_unusual(const TlJobWalk *self, const TlInterval *rest)
{
    const TlColumn *clues = &self->task->clues;
    if (clues->length > 0 && tl_column_get(clues, TlClue, clues->length - 1)->kind == TL_CLUE_REST &&
        rest->end_ns == TL_TIME_MAX)
        return false;
    int64_t ns = MIN(rest->end_ns, self->snapshot->range.end_ns) - rest->start_ns;
    return self->has_had_doubtful_rest || ns == 0 || ns > self->longest_rest_ns ||
           self->job.execution_ns < self->least_execution_ns - self->least_execution_ns / 10 ||
           self->job.execution_ns > 2 * self->most_execution_ns;
}

bool tl_job_walk_may_be_lock_wait(TlJobWalk *self, const TlInterval *rest, TlState lane_state, TlState next)
{
    const TlSnapshot *snapshot = self->snapshot;
    bool is_open = next <= TL_STATE_UNKNOWN;
    TlEntityId object;
    if (rest->state == TL_STATE_SUSPENDED)
        return false;
    if (lane_state == TL_STATE_READY && (is_open ? !self->has_waited_unseen : next != TL_STATE_READY))
        return true; /* it may not have waited at all */
    if (rest->state == TL_STATE_WAITING && !(snapshot->facts & TL_FACT_WAKE_UPS) &&
        snapshot->task_urgency == TL_URGENCY_UNKNOWN)
        return true; /* nor here */
    if (!(snapshot->facts & TL_FACT_LOCKS) && !is_open &&
        tl_snapshot_has_loss(snapshot, (TlRange){ rest->start_ns, rest->end_ns }))
        return true; /* its waker may be lost */
    if (!is_open && has_handover(self, rest->end_ns))
        return true;
    if (!is_open && snapshot->facts & TL_FACT_WAKE_UPS) /* what nothing has woken may only have been preempted */
        return rest->state == TL_STATE_WAITING && next != TL_STATE_READY &&
               !tl_job_walk_is_woken_at(self, rest->end_ns);
    if (rest->state == TL_STATE_BLOCKED &&
        tl_wait_find_cause(snapshot, tl_job_walk_get_task(self), rest->start_ns, &object))
        return is_open && tl_semaphore_may_be_held(snapshot, object, tl_job_walk_get_task(self), rest->start_ns);
    return !(snapshot->facts & TL_FACT_LOCKS) && (!is_open || is_unusual(self, rest));
}
