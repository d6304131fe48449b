/* Rules on how full queues, heaps and stacks get. A sample's `ns` is here a level, in the unit of its rule. */
#include "tl-check-private.h"

#include "tl-evidence.h"
#include "tl-levels.h"

#include <glib/gi18n.h>

enum {
    LARGEST_WORD = 8,
};

static int64_t convert(const TlRule *rule, const TlEntity *object, int64_t level)
{
    return rule->unit == TL_UNIT_SHARE ? tl_share_of(level, object->capacity) : level;
}

static bool is_receive(const TlSnapshot *snapshot, TlEntityId queue, int64_t time_ns)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, time_ns));
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL && event->time_ns == time_ns;)
        if (event->object == queue && (event->kind == TL_EVENT_TAKE || event->kind == TL_EVENT_GIVE))
            return event->kind == TL_EVENT_TAKE;
    return false;
}

/* A level that held for no time is a miss of its own, unless that before or after is over the limit too. */
static void judge_spikes(const TlCheck *check, TlVerdict *self, TlEntityId id, TlRange range)
{
    const TlEntity *object = &check->snapshot->entities[id];
    TlLevels levels = tl_levels_of(check->snapshot, id);
    const TlColumn *clues = &levels.source->clues;
    size_t end = tl_column_count_until(clues, sizeof(TlClue), 0, range.end_ns);
    for (size_t i = tl_column_count_until(clues, sizeof(TlClue), 0, range.start_ns - 1); i < end;) {
        int64_t time_ns = tl_column_get(clues, TlClue, i)->time_ns;
        TlRange instant = { time_ns, time_ns };
        i = tl_column_count_until(clues, sizeof(TlClue), i, time_ns);
        TlSample sample = { .lane = id,
                            convert(self->rule, object,
                                    tl_levels_convert(&levels, tl_levels_find_spike(levels.source, instant).level)),
                            instant };
        int64_t around = MAX(tl_series_at(&levels.source->series, time_ns - 1).value,
                             tl_series_at(&levels.source->series, time_ns).value);
        tl_verdict_note_value(self, &sample, false);
        if (sample.ns > self->rule->limit &&
            convert(self->rule, object, tl_levels_convert(&levels, around)) <= self->rule->limit)
            tl_verdict_note_miss(self, &sample, check->pass);
    }
}

/* Each time that the level goes over the limit is a miss. */
static int64_t walk_levels(const TlCheck *check, TlVerdict *self, TlRange range, int64_t settled_ns G_GNUC_UNUSED,
                           void *subject)
{
    TlEntityId id = GPOINTER_TO_UINT(subject);
    const TlEntity *object = &check->snapshot->entities[id];
    TlLevels levels = tl_levels_of(check->snapshot, id);
    TlInterval before = tl_series_at(&levels.source->series, range.start_ns - 1);
    bool is_first = range.start_ns == tl_pass_get_range(check->pass).start_ns;
    bool was_known = before.state != TL_STATE_NONE || (levels.base > 0 && before.start_ns == TL_TIME_MIN);
    bool was_over = !is_first && was_known &&
                    convert(self->rule, object, tl_levels_convert(&levels, before.value)) > self->rule->limit;
    TlSeriesCursor cursor;
    tl_series_cursor_init_before(&cursor, &levels.source->series, range.start_ns);
    do {
        const TlInterval *step = &cursor.interval;
        int64_t time_ns = MAX(step->start_ns, range.start_ns);
        TlSample sample = { .lane = id,
                            convert(self->rule, object, tl_levels_convert(&levels, step->value)),
                            { time_ns, time_ns } };
        /* A heap is at its base until its first event. */
        bool is_known = step->state != TL_STATE_NONE || (levels.base > 0 && step->start_ns == TL_TIME_MIN);
        bool is_over = is_known && sample.ns > self->rule->limit;
        if (is_known)
            tl_verdict_note_value(self, &sample, false);
        if (is_over && !was_over)
            tl_verdict_note_miss(self, &sample, check->pass);
        /* Before a queue's first receive, it held one more than that shows. */
        bool may_have_been_over = is_known && !was_known && step->value > 0 && object->kind == TL_ENTITY_QUEUE &&
                                  !is_over && convert(self->rule, object, step->value + 1) > self->rule->limit &&
                                  is_receive(check->snapshot, id, step->start_ns);
        if ((was_known && !is_known) || may_have_been_over)
            tl_verdict_doubt(self, _("For part of the time, the trace does not show its level."));
        was_over = is_over;
        was_known = is_known;
    } while (cursor.interval.end_ns <= range.end_ns && tl_pass_keep_going(check->pass) &&
             tl_series_cursor_next(&cursor));
    judge_spikes(check, self, id, range);
    return range.end_ns + 1;
}

void tl_check_level(const TlCheck *check, TlVerdict *self, TlEntityId id)
{
    const TlEntity *object = &check->snapshot->entities[id];
    bool is_heap = object->kind == TL_ENTITY_HEAP;
    if (self->rule->unit == TL_UNIT_SHARE && object->capacity == 0) {
        tl_verdict_doubt(self, _("Its capacity is not recorded. Give the limit as a number."));
        return;
    }
    bool cannot_exceed = object->capacity > 0 && convert(self->rule, object, object->capacity) <= self->rule->limit;
    if (!tl_series_is_used(&object->series) && !cannot_exceed)
        tl_verdict_doubt(self, is_heap ? _("The trace does not record its allocations.")
                                       : _("The trace does not show its level. Record from before the queue is made."));
    if (is_heap && !cannot_exceed && !tl_heap_is_first_level_known(check->snapshot, id))
        tl_verdict_doubt(self, _("The trace does not say how much of the heap was in use when it began. Start the "
                                 "recorder before the first allocation."));
    TlRange range = tl_pass_get_range(check->pass);
    if (!is_heap && !cannot_exceed && tl_series_at(&object->series, range.end_ns).state == TL_STATE_NONE)
        tl_verdict_doubt(self, _("For part of the time, the trace does not show its level."));
    TlCheckpointRequest request = { .subject = id,
                                    check->snapshot->events.length,
                                    { object->capacity, object->initial_bytes } };
    tl_check_in_legs(check, self, request, walk_levels, GUINT_TO_POINTER(id));
}

/* A sample gives the least since the task began, so the range only says which is the last that counts. */
void tl_check_stack(const TlCheck *check, TlVerdict *self, TlEntityId task)
{
    const TlSnapshot *snapshot = check->snapshot;
    TlEntityId lane = tl_snapshot_next_lane(snapshot, task, TL_ENTITY_STACK_LANE, TL_NO_ENTITY);
    TlTally least = snapshot->entities[lane].tally;
    TlInterval last = tl_series_at(&snapshot->entities[lane].series, tl_pass_get_range(check->pass).end_ns);
    if (lane == TL_NO_ENTITY || last.state == TL_STATE_NONE) {
        tl_verdict_doubt(
            self, _("The stacks of some tasks are not in the trace. Give the stack monitor a slot for each, and record "
                    "for longer."));
        return;
    }
    if (least.peak_ns > last.start_ns)
        least = (TlTally){ .peak = last.value, .peak_ns = last.start_ns };
    int64_t unit = snapshot->stack_unit_bytes, count = CLAMP(least.peak, 0, (int64_t)UINT32_MAX);
    TlSample sample = { .lane = lane, count * MAX(unit, 1), { least.peak_ns, least.peak_ns } };
    if (!self->has_value || sample.ns < self->value) {
        self->has_value = self->has_moment = true;
        self->value = sample.ns;
        self->is_bound = unit == 0;
        self->worst = sample;
    }
    TlInterval next = tl_series_at(&snapshot->entities[lane].series, MIN(last.end_ns, snapshot->range.end_ns));
    if (count * (unit > 0 ? unit : LARGEST_WORD) < self->rule->limit)
        tl_verdict_note_miss(self, &sample, check->pass);
    else if (next.value < count && CLAMP(next.value, 0, count) * MAX(unit, 1) < self->rule->limit)
        tl_verdict_doubt(
            self, _("The first sample after the range is under the limit, and its low may lie within the range."));
    else if (sample.ns < self->rule->limit)
        tl_verdict_doubt(self, _("The trace does not say whether it counts stacks in bytes or in words."));
}
