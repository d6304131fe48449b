/* The calls that a trace records itself. */
#include "tl-calls.h"

#include "tl-evidence.h"

void tl_call_report(const TlCallQuery *query, TlCall call)
{
    /* The first event after a loss may well be an entry, but the last before it may only seem to be an exit. */
    TlRange inside = { MIN(call.range.start_ns + 1, call.range.end_ns), call.range.end_ns };
    int64_t lost_ns;
    if (tl_spans_get_length(&query->snapshot->losses) > 0 && tl_loss_find_start(query->snapshot, inside, &lost_ns)) {
        lost_ns = lost_ns == inside.start_ns ? call.range.start_ns : lost_ns;
        call.outcome = TL_CALL_DAMAGED;
        call.self_ns = MAX(call.self_ns - (call.range.end_ns - lost_ns), 0);
        call.range.end_ns = lost_ns;
    }
    query->func(&call, query->data);
}

/* Lanes */

static bool has_task_ended(const TlSnapshot *snapshot, const TlCall *call)
{
    const TlEntity *task = &snapshot->entities[call->task];
    return task->kind == TL_ENTITY_TASK && tl_series_at(&task->series, call->range.end_ns).state == TL_STATE_NONE;
}

/* A call without an exit lasted until its lane gives it up only if something cut it off there. Otherwise the exit may
 * have come at any time before, as it may at the trace's end if this lane's exits are not recorded at all. */
static void end_call(TlCallWalk *self, const TlCallQuery *query, TlCallOutcome outcome)
{
    const TlSnapshot *snapshot = query->snapshot;
    TlCall call = self->call;
    self->call.lane = TL_NO_ENTITY;
    if (self->lacks_exit)
        outcome = call.range.end_ns >= snapshot->range.end_ns ? TL_CALL_UNFINISHED : TL_CALL_CUT;
    bool is_unexplained = self->lacks_exit && outcome == TL_CALL_CUT && !has_task_ended(snapshot, &call) &&
                          !tl_snapshot_has_loss(snapshot, (TlRange){ call.range.start_ns + 1, call.range.end_ns });
    self->has_had_exit |= outcome == TL_CALL_WHOLE;
    self->has_lacked_exit |= is_unexplained;
    call.outcome = outcome == TL_CALL_WHOLE && !self->has_entry ? TL_CALL_CUT : outcome;
    if (!self->has_entry)
        call.most_ns = call.range.end_ns - tl_loss_find_end(snapshot, call.range.start_ns);
    if (is_unexplained || (self->has_lacked_exit && !self->has_had_exit)) {
        call.most_ns = MAX(call.most_ns, tl_range_length(call.range));
        call.range.end_ns = call.range.start_ns;
        call.self_ns = 0;
    }
    tl_call_report(query, call);
}

/* @inner is on the next deeper lane, if there is one. */
static int64_t sum_nested_time(TlSeriesCursor *inner, TlRange range)
{
    if (inner->series == NULL || tl_range_length(range) == 0)
        return 0;
    tl_series_cursor_advance(inner, range.start_ns);
    if (inner->interval.state == TL_REGION_NONE && inner->interval.end_ns >= range.end_ns)
        return 0;
    return tl_range_length(range) - tl_series_sum(inner->series, range).ns[TL_REGION_NONE];
}

static void add_piece(TlCallWalk *self, const TlSnapshot *snapshot, const TlInterval *piece, TlSeriesCursor *inner)
{
    TlRange range = { piece->start_ns, CLAMP(snapshot->range.end_ns, piece->start_ns, piece->end_ns) };
    if (self->call.lane == TL_NO_ENTITY) {
        self->call = (TlCall){ (TlEntityId)piece->value, .task = snapshot->entities[self->source].parent,
                               .lane = self->source, .range = range };
        self->has_entry = piece->state == TL_REGION_ENTERED || piece->state == TL_REGION_UNFINISHED;
        self->lacks_exit = piece->state == TL_REGION_UNFINISHED;
    }
    self->call.range.end_ns = range.end_ns;
    if (piece->state != TL_REGION_PAUSED)
        self->call.self_ns += tl_range_length(range) - sum_nested_time(inner, range);
}

static void walk_lane(TlCallWalk *self, const TlCallQuery *query, int64_t settled_ns)
{
    const TlSnapshot *snapshot = query->snapshot;
    const TlEntity *lane = &snapshot->entities[self->source];
    TlEntityId deeper = tl_snapshot_next_lane(snapshot, lane->parent, TL_ENTITY_REGION_LANE, self->source);
    TlSeriesCursor cursor;
    TlSeriesCursor inner = { 0 };
    const TlInterval *piece = &cursor.interval;
    tl_series_cursor_resume(&cursor, &lane->series, self->place);
    if (deeper != TL_NO_ENTITY)
        tl_series_cursor_init(&inner, &snapshot->entities[deeper].series, piece->start_ns);
    while (piece->start_ns < settled_ns && tl_snapshot_keep_going(snapshot, query->progress)) {
        bool goes_on = (piece->state == TL_REGION_CONTINUED || piece->state == TL_REGION_PAUSED) &&
                       piece->value == self->call.region;
        self->lacks_exit |= piece->state == TL_REGION_NONE && piece->value != TL_NO_ENTITY; /* the mark of a cut */
        if (self->call.lane != TL_NO_ENTITY && !goes_on)
            end_call(self, query, TL_CALL_WHOLE);
        if (settled_ns < TL_TIME_MAX && piece->end_ns >= settled_ns)
            break;
        if (piece->state != TL_REGION_NONE)
            add_piece(self, snapshot, piece, &inner);
        if (!tl_series_cursor_next(&cursor))
            break;
    }
    self->place = tl_series_cursor_get_place(&cursor);
    if (settled_ns == TL_TIME_MAX && self->call.lane != TL_NO_ENTITY)
        end_call(self, query, TL_CALL_UNFINISHED);
}

/* Spans */

static void report_span(const TlCallQuery *query, TlEntityId region, TlEntityId task, TlRange range,
                        TlCallOutcome outcome)
{
    tl_call_report(query, (TlCall){ region, NULL, task, region, outcome, range, tl_range_length(range) });
}

static void walk_spans(TlCallWalk *self, const TlCallQuery *query, int64_t settled_ns)
{
    const TlSnapshot *snapshot = query->snapshot;
    const TlEntity *region = &snapshot->entities[self->source];
    for (; self->place.index < tl_spans_get_length(&region->spans); self->place.index++) {
        const TlSpan *span = tl_spans_get(&region->spans, self->place.index);
        if (span->end_ns >= settled_ns || !tl_snapshot_keep_going(snapshot, query->progress))
            return;
        report_span(query, self->source, span->from, (TlRange){ span->start_ns, span->end_ns }, TL_CALL_WHOLE);
    }
    if (settled_ns < TL_TIME_MAX)
        return;
    for (size_t i = 0; i < region->entries.length; i++) {
        TlRange range = { *tl_column_get(&region->entries, int64_t, i), snapshot->range.end_ns };
        range.end_ns = tl_snapshot_has_loss(snapshot, range) ? range.end_ns : range.start_ns;
        report_span(query, self->source, TL_NO_ENTITY, range, TL_CALL_DAMAGED);
    }
    if (region->open_ns <= snapshot->range.end_ns)
        report_span(query, self->source, TL_NO_ENTITY, (TlRange){ region->open_ns, snapshot->range.end_ns },
                    TL_CALL_UNFINISHED);
}

void tl_calls_walk_on(GArray *walks, const TlCallQuery *query, int64_t settled_ns)
{
    guint index = 0;
    for (TlEntityId id = 1; id < query->snapshot->n_entities; id++) {
        TlEntityKind kind = query->snapshot->entities[id].kind;
        if (kind != TL_ENTITY_REGION_LANE && kind != TL_ENTITY_REGION)
            continue;
        if (index == walks->len || g_array_index(walks, TlCallWalk, index).source != id)
            g_array_insert_vals(walks, index, &(TlCallWalk){ id }, 1);
        TlCallWalk *walk = &g_array_index(walks, TlCallWalk, index++);
        (kind == TL_ENTITY_REGION ? walk_spans : walk_lane)(walk, query, settled_ns);
    }
}
