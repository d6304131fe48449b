#include "tl-waits.h"

/* A call blocks within a few events; the bound keeps the search cheap enough for every label of a frame. */
enum {
    NEARBY_ROWS = 96,
    MOST_STATES_BACK = 64,
    MOST_ROWS_AHEAD = 20000,
};

static void read_up_to(TlEventReader *reader, const TlSnapshot *snapshot, int64_t time_ns)
{
    uint64_t end = tl_event_log_find(&snapshot->events, time_ns + 1);
    tl_event_reader_init(reader, &snapshot->events, end - MIN(end, NEARBY_ROWS));
}

bool tl_wait_find_cause(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEntityId *object)
{
    bool found = false;
    TlEventReader reader;
    read_up_to(&reader, snapshot, start_ns);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL && event->time_ns <= start_ns;) {
        bool is_own = event->task == task;
        if (is_own && event->kind == TL_EVENT_WAIT) {
            found = true;
            *object = event->object;
        } else if (event->kind == TL_EVENT_WAKE
                       ? event->object == task
                       : is_own && (event->kind == TL_EVENT_TAKE || event->kind == TL_EVENT_WAIT_FAILED)) {
            found = false; /* that wait was over */
        }
    }
    return found;
}

static bool ended_by_clock(const TlSnapshot *snapshot, TlEntityId task, TlInterval wait)
{
    TlEntityId object;
    if (!tl_wait_find_cause(snapshot, task, wait.start_ns, &object))
        return false;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, wait.end_ns));
    const TlEvent *event;
    for (int i = 0; object != TL_NO_ENTITY && i < MOST_ROWS_AHEAD && (event = tl_event_reader_next(&reader)) != NULL;
         i++) {
        bool is_outcome = event->kind == TL_EVENT_WAIT_FAILED || event->kind == TL_EVENT_TAKE ||
                          event->kind == TL_EVENT_GIVE || event->kind == TL_EVENT_WAIT;
        if (event->task == task && is_outcome)
            return event->kind == TL_EVENT_WAIT_FAILED;
    }
    return object == TL_NO_ENTITY;
}

static bool is_wait(unsigned state)
{
    return state == TL_STATE_BLOCKED || state == TL_STATE_WAITING || state == TL_STATE_SUSPENDED;
}

TlWake tl_wake_find_of(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns)
{
    const TlSeries *series = &snapshot->entities[task].series;
    TlInterval wait = tl_series_at(series, time_ns);
    for (int i = 0; i < MOST_STATES_BACK && !is_wait(wait.state) && wait.state > TL_STATE_UNKNOWN; i++)
        wait = tl_series_at(series, wait.start_ns - 1);
    if (snapshot->entities[task].kind != TL_ENTITY_TASK || !is_wait(wait.state) || wait.end_ns > snapshot->range.end_ns)
        return (TlWake){ 0 };

    TlEventReader reader;
    read_up_to(&reader, snapshot, wait.end_ns);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL && event->time_ns <= wait.end_ns;)
        if (event->time_ns == wait.end_ns && event->kind == TL_EVENT_WAKE && event->object == task &&
            event->task != TL_NO_ENTITY && event->task != task && !ended_by_clock(snapshot, task, wait))
            return (TlWake){ event->task, task, wait.end_ns };
    return (TlWake){ 0 };
}

TlWake tl_wake_find_by(const TlSnapshot *snapshot, TlEntityId waker, TlRange range)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, range.start_ns));
    const TlEvent *event;
    for (int i = 0;
         i < MOST_ROWS_AHEAD && (event = tl_event_reader_next(&reader)) != NULL && event->time_ns <= range.end_ns;
         i++) {
        if (event->kind != TL_EVENT_WAKE || event->task != waker)
            continue;
        TlWake wake = tl_wake_find_of(snapshot, event->object, event->time_ns);
        if (wake.waker == waker && wake.time_ns == event->time_ns)
            return wake;
        i += NEARBY_ROWS;
    }
    return (TlWake){ 0 };
}

TlEntityId tl_lock_find_holder(const TlSnapshot *snapshot, TlEntityId lock, int64_t time_ns)
{
    TlEntityId lane = tl_snapshot_next_lane(snapshot, lock, TL_ENTITY_HOLDER_LANE, TL_NO_ENTITY);
    TlInterval hold = tl_series_at(&snapshot->entities[lane].series, time_ns);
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
        TlTally *tally = &tallies[task->awaited];
        TlRange seen = tl_range_clip((TlRange){ wait.start_ns, wait.end_ns }, snapshot->range);
        int64_t ns = tl_range_length(seen);
        tally->count++;
        tally->total += MIN(ns, INT64_MAX - tally->total);
        if (ns > tally->peak) {
            tally->peak = ns;
            tally->peak_ns = seen.start_ns;
            tally->peak_task = id;
        }
    }
    return tallies;
}
