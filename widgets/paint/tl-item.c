#include "tl-item.h"

#include <stdlib.h>

enum {
    MAX_CANDIDATES = 64, /* how many neighbours are compared, where thousands share a pixel */
};

static TlItem from_cursor(const TlSnapshot *snapshot, TlEntityId lane, const TlSeriesCursor *cursor)
{
    TlRange range = { cursor->interval.start_ns, cursor->interval.end_ns };
    return (TlItem){ TL_ITEM_INTERVAL, lane, tl_range_clip(range, snapshot->range), cursor->index };
}

static TlItem from_span(TlItemKind kind, TlEntityId lane, const TlSpans *spans, size_t index)
{
    const TlSpan *span = tl_spans_get(spans, index);
    return (TlItem){ kind, lane, { span->start_ns, span->end_ns }, index };
}

static TlRange around(int64_t time_ns, int64_t reach_ns)
{
    return (TlRange){ time_ns - MIN(reach_ns, time_ns - TL_TIME_MIN), time_ns + MIN(reach_ns, TL_TIME_MAX - time_ns) };
}

static int64_t distance(TlRange range, int64_t time_ns)
{
    return llabs(time_ns - CLAMP(time_ns, range.start_ns, range.end_ns));
}

/* How much an interval stands out when it is too short to be drawn in full. */
static int get_weight(const TlEntity *lane, const TlInterval *interval)
{
    if (interval->state == TL_STATE_NONE || lane->series.kind == TL_SERIES_NUMBERS)
        return 0;
    if (lane->kind == TL_ENTITY_REGION_LANE || lane->kind == TL_ENTITY_MACHINE)
        return 2;
    return tl_state_is_busy(interval->state) || interval->state == TL_STATE_INTERRUPTED ? 2
           : interval->state == TL_STATE_READY                                          ? 1
                                                                                        : 0;
}

static TlItem find_interval(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, int64_t reach_ns)
{
    const TlEntity *lane = &snapshot->entities[id];
    TlRange near = tl_range_clip(around(time_ns, reach_ns), snapshot->range);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &lane->series, time_ns);
    TlItem best = from_cursor(snapshot, id, &cursor);
    int best_weight = get_weight(lane, &cursor.interval);
    if (cursor.interval.state == TL_STATE_NONE || distance(snapshot->range, time_ns) > 0)
        best = (TlItem){ .kind = TL_ITEM_LANE, .lane = id };

    int64_t best_distance = 0;
    tl_series_cursor_init_before(&cursor, &lane->series, near.start_ns);
    for (int i = 0; i < MAX_CANDIDATES && cursor.interval.start_ns <= near.end_ns; i++) {
        TlItem item = from_cursor(snapshot, id, &cursor);
        int weight = tl_range_length(item.range) <= reach_ns ? get_weight(lane, &cursor.interval) : 0;
        if (weight > best_weight || (weight == best_weight && distance(item.range, time_ns) < best_distance)) {
            best = item;
            best_weight = weight;
            best_distance = distance(item.range, time_ns);
        }
        if (!tl_series_cursor_next(&cursor))
            break;
    }
    return best;
}

/* The nearest span, and among equally near ones the shortest. */
static TlItem find_span(TlItemKind kind, TlEntityId lane, const TlSpans *spans, int64_t time_ns, int64_t reach_ns)
{
    TlItem best = { .kind = lane != TL_NO_ENTITY ? TL_ITEM_LANE : TL_ITEM_NONE, .lane = lane };
    size_t index = 0;
    for (int i = 0; i < MAX_CANDIDATES; i++, index++) {
        index = tl_spans_find(spans, index, around(time_ns, reach_ns));
        if (index == tl_spans_get_length(spans))
            break;
        TlItem item = from_span(kind, lane, spans, index);
        int64_t closer_by = distance(best.range, time_ns) - distance(item.range, time_ns);
        if (i == 0 || closer_by > 0 || (closer_by == 0 && tl_range_length(item.range) < tl_range_length(best.range)))
            best = item;
    }
    return best;
}

TlItem tl_item_find(const TlSnapshot *snapshot, const TlRow *row, int64_t time_ns, int64_t reach_ns)
{
    if (row->lane == TL_NO_ENTITY)
        return (TlItem){ .kind = TL_ITEM_NONE };
    if (row->kind == TL_ROW_SPANS)
        return find_span(TL_ITEM_SPAN, row->lane, &snapshot->entities[row->lane].spans, time_ns, reach_ns);
    return find_interval(snapshot, row->lane, time_ns, reach_ns);
}

TlItem tl_item_for_event(const TlEvent *event, uint64_t row)
{
    return (TlItem){ TL_ITEM_EVENT, event->task, { event->time_ns, event->time_ns }, row };
}

TlItem tl_item_for_sample(const TlSample *sample)
{
    return (TlItem){ TL_ITEM_SAMPLE, sample->lane, sample->range, sample->metric };
}

TlItem tl_item_for_entity(const TlSnapshot *snapshot, TlEntityId id)
{
    TlEntityId lane = tl_snapshot_next_lane(snapshot, id, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
    return (TlItem){ .kind = id != TL_NO_ENTITY ? TL_ITEM_LANE : TL_ITEM_NONE,
                     .lane = lane != TL_NO_ENTITY ? lane : id };
}

TlItem tl_item_for_moment(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns)
{
    TlItem whole = tl_item_for_entity(snapshot, id);
    for (TlEntityId lane = whole.lane; lane != TL_NO_ENTITY;
         lane = lane != id ? tl_snapshot_next_lane(snapshot, id, TL_ENTITY_INTERRUPT_LANE, lane) : TL_NO_ENTITY) {
        TlItem item = find_interval(snapshot, lane, time_ns, 0);
        if (item.kind == TL_ITEM_INTERVAL)
            return item;
    }
    return whole;
}

TlItem tl_item_find_loss(const TlSnapshot *snapshot, int64_t time_ns, int64_t reach_ns)
{
    return find_span(TL_ITEM_LOSS, TL_NO_ENTITY, &snapshot->losses, time_ns, reach_ns);
}

static const TlSpans *get_spans(const TlItem *self, const TlSnapshot *snapshot)
{
    return self->kind == TL_ITEM_FLOW   ? &snapshot->flows
           : self->kind == TL_ITEM_LOSS ? &snapshot->losses
                                        : &snapshot->entities[self->lane].spans;
}

const TlSpan *tl_item_get_span(const TlItem *self, const TlSnapshot *snapshot)
{
    return tl_spans_get(get_spans(self, snapshot), self->index);
}

/* Several intervals can begin at one instant, so the index tells which is meant. */
static void seek(TlSeriesCursor *cursor, const TlItem *self, const TlSnapshot *snapshot)
{
    tl_series_cursor_init_before(cursor, &snapshot->entities[self->lane].series, self->range.start_ns);
    while (cursor->index < self->index && cursor->interval.end_ns <= self->range.start_ns &&
           tl_series_cursor_next(cursor))
        ;
}

TlInterval tl_item_get_interval(const TlItem *self, const TlSnapshot *snapshot)
{
    TlSeriesCursor cursor;
    seek(&cursor, self, snapshot);
    return cursor.interval;
}

static TlItem step_forwards(TlItem self, const TlSnapshot *snapshot)
{
    TlSeriesCursor cursor;
    seek(&cursor, &self, snapshot);
    while (tl_series_cursor_next(&cursor) && cursor.interval.start_ns < snapshot->range.end_ns)
        if (cursor.interval.state != TL_STATE_NONE)
            return from_cursor(snapshot, self.lane, &cursor);
    return self;
}

static TlItem step_backwards(TlItem self, const TlSnapshot *snapshot)
{
    TlItem found = self;
    for (int64_t before_ns = self.range.start_ns; found.index == self.index && before_ns >= snapshot->range.start_ns;) {
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &snapshot->entities[self.lane].series, before_ns - 1);
        before_ns = cursor.interval.start_ns;
        while (cursor.index < self.index) {
            bool is_in_trace = cursor.interval.end_ns > snapshot->range.start_ns ||
                               cursor.interval.start_ns == snapshot->range.start_ns;
            if (cursor.interval.state != TL_STATE_NONE && is_in_trace)
                found = from_cursor(snapshot, self.lane, &cursor);
            if (!tl_series_cursor_next(&cursor))
                break;
        }
    }
    return found;
}

TlItem tl_item_step(TlItem self, const TlSnapshot *snapshot, bool forwards)
{
    if (self.kind == TL_ITEM_NONE || self.kind == TL_ITEM_LANE)
        return self;
    if (self.kind == TL_ITEM_EVENT || self.kind == TL_ITEM_SAMPLE)
        return tl_item_find_beside(snapshot, tl_item_for_entity(snapshot, self.lane).lane, self.range.start_ns,
                                   forwards);
    if (self.kind == TL_ITEM_INTERVAL)
        return forwards ? step_forwards(self, snapshot) : step_backwards(self, snapshot);
    const TlSpans *spans = get_spans(&self, snapshot);
    size_t index = forwards ? self.index + 1 : self.index - 1;
    return index < tl_spans_get_length(spans) ? from_span(self.kind, self.lane, spans, index) : self;
}

TlItem tl_item_find_beside(const TlSnapshot *snapshot, TlEntityId lane, int64_t time_ns, bool forwards)
{
    const TlEntity *entity = &snapshot->entities[lane];
    TlItem none = tl_item_for_entity(snapshot, lane);
    if (entity->kind == TL_ENTITY_REGION) {
        size_t index = tl_spans_find(&entity->spans, 0, (TlRange){ time_ns, TL_TIME_MAX }) - !forwards;
        return index < tl_spans_get_length(&entity->spans) ? from_span(TL_ITEM_SPAN, lane, &entity->spans, index)
                                                           : none;
    }
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &entity->series, time_ns);
    TlItem here = from_cursor(snapshot, lane, &cursor);
    TlItem next = cursor.interval.state != TL_STATE_NONE ? here : tl_item_step(here, snapshot, forwards);
    return next.index != here.index || cursor.interval.state != TL_STATE_NONE ? next : none;
}

int64_t tl_item_snap(const TlSnapshot *snapshot, const TlRow *row, int64_t time_ns, int64_t reach_ns)
{
    TlInterval interval = tl_series_at(&snapshot->entities[row->lane].series, time_ns);
    TlRange edges = { interval.start_ns, interval.end_ns };
    TlItem item = tl_item_find(snapshot, row, time_ns, reach_ns);
    if (item.kind == TL_ITEM_SPAN)
        edges = item.range;
    int64_t nearest_ns =
        llabs(time_ns - edges.start_ns) <= llabs(time_ns - edges.end_ns) ? edges.start_ns : edges.end_ns;
    return llabs(time_ns - nearest_ns) <= reach_ns ? nearest_ns : time_ns;
}
