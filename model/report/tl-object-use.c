#include "tl-object-use.h"

#include "tl-flows.h"

static void add_stretch(TlTally *tally, const TlQuery *query, const TlInterval *stretch, TlEntityId task)
{
    TlRange seen = tl_range_clip((TlRange){ stretch->start_ns, stretch->end_ns }, query->range);
    tl_tally_add_wait(tally, tl_range_length(seen), seen.start_ns, task);
    tally->count -= MAX(stretch->start_ns, query->snapshot->range.start_ns) < query->range.start_ns;
}

static void add_holds(TlTally *holds, const TlQuery *query, const TlSeries *holders)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init_before(&cursor, holders, query->range.start_ns);
    do {
        if (cursor.interval.state != TL_REGION_NONE)
            add_stretch(holds, query, &cursor.interval, (TlEntityId)cursor.interval.value);
    } while (cursor.interval.end_ns <= query->range.end_ns && tl_series_cursor_next(&cursor) &&
             tl_snapshot_keep_going(query->snapshot, query->progress));
}

/* As with all waits, one that runs into lost events is left out. */
static void add_room_waits(TlObjectUse *uses, const TlQuery *query, TlEntityId task)
{
    const TlColumn *causes = &query->snapshot->entities[task].counterparts;
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &query->snapshot->entities[task].series, query->range.start_ns);
    for (size_t i = 0; i < causes->length; i++) {
        const TlCounterpart *cause = tl_column_get(causes, TlCounterpart, i);
        if (!cause->is_send)
            continue;
        int64_t until_ns = i + 1 < causes->length ? tl_column_get(causes, TlCounterpart, i + 1)->time_ns : TL_TIME_MAX;
        tl_series_cursor_advance(&cursor, cause->time_ns);
        for (bool has_next = true; has_next && cursor.interval.start_ns < MIN(until_ns, query->range.end_ns + 1);) {
            TlInterval wait = cursor.interval;
            has_next = tl_series_cursor_next(&cursor) && tl_snapshot_keep_going(query->snapshot, query->progress);
            if (wait.state == TL_STATE_BLOCKED && cursor.interval.state != TL_STATE_UNKNOWN)
                add_stretch(&uses[cause->entity].room_waits, query, &wait, task);
        }
    }
}

static void count_failed_sends(TlObjectUse *use, const TlColumn *failures, TlRange range)
{
    size_t first = tl_column_count_until(failures, sizeof(TlCounterpart), 0, range.start_ns - 1);
    use->n_failed_sends = tl_column_count_until(failures, sizeof(TlCounterpart), first, range.end_ns) - first;
    if (use->n_failed_sends > 0)
        use->first_failed_send_ns = tl_column_get(failures, TlCounterpart, first)->time_ns;
}

typedef struct {
    const TlSnapshot *snapshot;
    TlObjectUse *uses;
} Walk;

static bool add_item(const TlFlow *flow, TlEntityId to, void *data)
{
    const Walk *walk = data;
    if (flow->kind == TL_FLOW_ITEM && walk->snapshot->entities[flow->via].kind == TL_ENTITY_QUEUE)
        tl_tally_add_wait(&walk->uses[flow->via].items, flow->end_ns - flow->start_ns, flow->start_ns, to);
    return true;
}

TlObjectUse *tl_query_dup_object_uses(const TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    TlObjectUse *uses = g_new0(TlObjectUse, snapshot->n_entities);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *entity = &snapshot->entities[id];
        if (entity->kind == TL_ENTITY_HOLDER_LANE)
            add_holds(&uses[entity->parent].holds, query, &entity->series);
        else if (entity->kind == TL_ENTITY_QUEUE)
            count_failed_sends(&uses[id], &entity->counterparts, query->range);
        else if (entity->kind == TL_ENTITY_TASK)
            add_room_waits(uses, query, id);
        tl_flows_walk(snapshot, id, query->range, add_item, &(Walk){ snapshot, uses }, query->progress);
    }
    return uses;
}
