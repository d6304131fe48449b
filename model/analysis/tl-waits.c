#include "tl-waits.h"

#include "tl-api-calls.h"

#include <glib/gi18n.h>

bool tl_wait_find_cause(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEntityId *object)
{
    const TlEntity *entity = &snapshot->entities[task];
    size_t count = entity->kind == TL_ENTITY_TASK
                       ? tl_column_count_until(&entity->counterparts, sizeof(TlCounterpart), 0, start_ns)
                       : 0;
    TlCounterpart cause =
        count > 0 ? *tl_column_get(&entity->counterparts, TlCounterpart, count - 1) : (TlCounterpart){ 0 };
    *object = cause.entity;
    return cause.is_recorded;
}

const char *tl_wait_name_cause(const TlSnapshot *snapshot, TlEntityId task, TlEntityId object)
{
    return object == TL_NO_ENTITY ? _("a delay to pass")
           : object == task       ? _("a notification")
                                  : snapshot->entities[object].name;
}

char *tl_wait_dup_label(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns)
{
    TlInterval wait = tl_series_at(&snapshot->entities[task].series, time_ns);
    if (snapshot->entities[task].kind != TL_ENTITY_TASK || wait.state != TL_STATE_BLOCKED)
        return NULL;
    TlEvent call;
    if (tl_api_call_find_blocker(snapshot, task, wait.start_ns, &call)) {
        g_autofree char *text = tl_api_call_dup_text(snapshot, &call);
        return tl_api_call_fails_after(snapshot, &call, wait.end_ns) ? g_strdup_printf(_("%s fails"), text)
                                                                     : g_steal_pointer(&text);
    }
    TlEntityId object;
    if (!tl_wait_find_cause(snapshot, task, wait.start_ns, &object) || object == TL_NO_ENTITY || object == task)
        return NULL;
    return g_strdup_printf(_("waits for %s"), snapshot->entities[object].name);
}

TlEntityId tl_wait_find_lock(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait)
{
    TlEntityId id;
    if (wait->state != TL_STATE_BLOCKED || !tl_wait_find_cause(snapshot, task, wait->start_ns, &id))
        return TL_NO_ENTITY;
    if (snapshot->entities[id].kind == TL_ENTITY_MUTEX)
        return id;
    if (!(snapshot->entities[id].flags & TL_ENTITY_IS_LOCK))
        return TL_NO_ENTITY;
    /* A semaphore may serve as a lock at one time and as a signal at another. */
    TlInterval hold = tl_series_at(tl_lock_get_holders(snapshot, id), wait->start_ns);
    bool is_signal = hold.value == task || (hold.value != TL_NO_ENTITY && hold.state == TL_REGION_NONE);
    return is_signal ? TL_NO_ENTITY : id;
}

bool tl_wait_is_part_of_job(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait)
{
    TlEntityId id;
    if (wait->state != TL_STATE_BLOCKED || !tl_wait_find_cause(snapshot, task, wait->start_ns, &id) ||
        id == TL_NO_ENTITY)
        return false;
    if (snapshot->entities[id].kind == TL_ENTITY_TASK)
        return id != task && snapshot->facts & TL_FACT_FLOWS;
    return snapshot->entities[id].flags & TL_ENTITY_IS_STALL || tl_wait_find_lock(snapshot, task, wait) != TL_NO_ENTITY;
}

bool tl_semaphore_may_be_held(const TlSnapshot *snapshot, TlEntityId object, TlEntityId waiter, int64_t time_ns)
{
    const TlEntity *semaphore = &snapshot->entities[object];
    if (semaphore->flags & TL_ENTITY_MAY_BE_LOCK)
        return true;
    if (semaphore->kind != TL_ENTITY_SEMAPHORE || semaphore->flags & TL_ENTITY_IS_SIGNAL)
        return false;
    int64_t taker = tl_series_at(tl_lock_get_holders(snapshot, object), time_ns).value;
    if (snapshot->entities[taker].kind == TL_ENTITY_TASK)
        return taker != waiter;
    /* If it has never ended a wait, it may have been taken before the recording. */
    return semaphore->tally.count == 0 && snapshot->entities[waiter].series.initial_state == TL_STATE_UNKNOWN;
}

bool tl_task_find_overdue(const TlSnapshot *snapshot, TlEntityId task, TlLateness *lateness)
{
    int64_t end_ns = snapshot->range.end_ns;
    *lateness = (TlLateness){ end_ns, snapshot->entities[task].due_ns, end_ns, { end_ns, end_ns } };
    if (snapshot->cpus->len != 1 || !(snapshot->facts & TL_FACT_WAKE_UPS))
        return false;
    const TlEntity *cpu = &snapshot->entities[g_array_index(snapshot->cpus, TlEntityId, 0)];
    bool has_ticks = cpu->due_ns < TL_TIME_MAX;
    int64_t held_ns = has_ticks ? cpu->due_ns : lateness->due_ns;
    if (held_ns >= end_ns - TL_SHORTEST_HOLD_NS)
        return false;
    /* A CPU that sleeps needs no ticks, and one that changes tasks is not held. */
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    tl_series_cursor_init(&cursor, &cpu->series, held_ns);
    tl_series_cursor_summarize(&cursor, (TlRange){ held_ns, end_ns }, &summary);
    lateness->holder = (TlEntityId)summary.longest_label;
    TlStateTimes times = tl_series_sum(&snapshot->entities[lateness->holder].series, (TlRange){ held_ns, end_ns });
    if (summary.times.ns[TL_STATE_IDLE] > 0 ||
        times.ns[TL_STATE_READY] + times.ns[TL_STATE_BLOCKED] > TL_SHORTEST_HOLD_NS)
        return false;
    lateness->hold.start_ns = lateness->earliest_ns = held_ns;
    TlInterval wait = tl_series_at(&snapshot->entities[task].series, end_ns);
    return wait.state == TL_STATE_BLOCKED && lateness->due_ns >= MAX(wait.start_ns, held_ns - TL_SHORTEST_HOLD_NS) &&
           lateness->due_ns < end_ns;
}

bool tl_task_find_end(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns, int64_t *end_ns)
{
    TlInterval last = tl_series_at(&snapshot->entities[task].series, time_ns);
    *end_ns = last.start_ns;
    return snapshot->entities[task].kind == TL_ENTITY_TASK && last.state == TL_STATE_NONE &&
           last.start_ns > snapshot->range.start_ns;
}

TlRange tl_interrupt_find_run(const TlSnapshot *snapshot, TlEntityId interrupt, int64_t time_ns)
{
    for (int64_t at_ns = time_ns; at_ns >= time_ns - 1;
         at_ns--) { /* what it did last may share an instant with its end */
        for (TlEntityId lane = TL_NO_ENTITY;
             (lane = tl_snapshot_next_lane(snapshot, interrupt, TL_ENTITY_INTERRUPT_LANE, lane)) != TL_NO_ENTITY;) {
            const TlSeries *series = &snapshot->entities[lane].series;
            TlInterval first = tl_series_at(series, at_ns), last = first, other;
            if (!tl_state_is_on_cpu(first.state))
                continue;
            while (first.start_ns > TL_TIME_MIN &&
                   (other = tl_series_at(series, first.start_ns - 1)).state != first.state &&
                   tl_state_is_on_cpu(other.state))
                first = other;
            while (last.end_ns < TL_TIME_MAX && (other = tl_series_at(series, last.end_ns)).state != last.state &&
                   tl_state_is_on_cpu(other.state))
                last = other;
            return (TlRange){ first.start_ns, last.end_ns };
        }
    }
    return (TlRange){ time_ns, time_ns };
}

const TlSeries *tl_lock_get_holders(const TlSnapshot *snapshot, TlEntityId lock)
{
    return &snapshot->entities[tl_snapshot_next_lane(snapshot, lock, TL_ENTITY_HOLDER_LANE, TL_NO_ENTITY)].series;
}

TlEntityId tl_lock_find_holder(const TlSnapshot *snapshot, TlEntityId lock, int64_t time_ns)
{
    TlInterval hold = tl_series_at(tl_lock_get_holders(snapshot, lock), time_ns);
    return hold.state != TL_REGION_NONE ? hold.value : TL_NO_ENTITY;
}

TlTally *tl_waits_dup_tallies(const TlSnapshot *snapshot)
{
    TlTally *tallies = g_new0(TlTally, snapshot->n_entities);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        tallies[id] = snapshot->entities[id].tally;
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *task = &snapshot->entities[id];
        TlInterval wait = tl_series_at(&task->series, snapshot->range.end_ns);
        if (task->awaited == TL_NO_ENTITY || wait.state != TL_STATE_BLOCKED)
            continue;
        TlRange seen = tl_range_clip((TlRange){ wait.start_ns, wait.end_ns }, snapshot->range);
        tl_tally_add_wait(&tallies[task->awaited], tl_range_length(seen), seen.start_ns, id);
    }
    return tallies;
}
