#include "tl-range-tallies.h"

#include "tl-waits.h"

/* As in the builder, a wait that runs into lost events is left out. */
static void add_waits(TlTally *tallies, const TlQuery *query, TlEntityId task)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &query->snapshot->entities[task].series, query->range.start_ns);
    for (bool has_next = true; has_next && cursor.interval.start_ns <= query->range.end_ns;) {
        TlInterval wait = cursor.interval;
        TlEntityId object;
        has_next = tl_series_cursor_next(&cursor) && tl_snapshot_keep_going(query->snapshot, query->progress);
        if (wait.state != TL_STATE_BLOCKED || cursor.interval.state == TL_STATE_UNKNOWN ||
            !tl_wait_find_cause(query->snapshot, task, wait.start_ns, &object))
            continue;
        TlRange seen = tl_range_clip((TlRange){ wait.start_ns, wait.end_ns }, query->range);
        tl_tally_add_wait(&tallies[object], tl_range_length(seen), seen.start_ns, task);
        tallies[object].count -= MAX(wait.start_ns, query->snapshot->range.start_ns) < query->range.start_ns;
    }
}

static void add_event(TlTally *tallies, const TlSnapshot *snapshot, const TlEvent *event)
{
    tallies[event->object].n_failures += event->kind == TL_EVENT_WAIT_FAILED;
    if (event->kind != TL_EVENT_STACK_LEFT)
        return;
    TlTally *stack = &tallies[tl_snapshot_next_lane(snapshot, event->object, TL_ENTITY_STACK_LANE, TL_NO_ENTITY)];
    if (stack->count++ == 0 || event->value < stack->peak)
        *stack = (TlTally){ stack->count, .peak = event->value, .peak_ns = event->time_ns };
}

TlTally *tl_query_dup_tallies(const TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    if (tl_range_length(query->range) == tl_range_length(snapshot->range))
        return tl_waits_dup_tallies(snapshot);

    TlTally *tallies = g_new0(TlTally, snapshot->n_entities);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_TASK)
            add_waits(tallies, query, id);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, query->range.start_ns));
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL &&
                               event->time_ns <= query->range.end_ns &&
                               tl_snapshot_keep_going(query->snapshot, query->progress);)
        add_event(tallies, snapshot, event);
    return tallies;
}
