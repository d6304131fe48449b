/* The intervals that rules define: each runs from an event with one text to the next with another. */
#include "tl-calls.h"

#include "tl-event-search.h"
#include "tl-naming.h"
#include "tl-text.h"

typedef struct {
    bool begins, ends;
} Match;

/* A text may use the recorded names or those that people see, whichever the output has. */
typedef struct {
    const TlSnapshot *namings[2];
    size_t n_namings;
    GString *description;
} Reading;

/* Where one text holds the other, as "erase done" holds "erase", an event with both counts as the longer. */
static Match match(const TlRule *interval, const Reading *reading, const TlEvent *event, bool is_open)
{
    Match found = { false, false };
    for (size_t i = 0; i < reading->n_namings; i++) {
        const TlSnapshot *snapshot = reading->namings[i];
        tl_snapshot_describe_event(snapshot, event, g_string_truncate(reading->description, 0));
        found.begins |= tl_event_holds_text(snapshot, event, reading->description->str, interval->from);
        found.ends |= tl_event_holds_text(snapshot, event, reading->description->str, interval->to);
    }
    if (!found.begins || !found.ends)
        return found;
    Match longer = { tl_text_contains(interval->from, interval->to), tl_text_contains(interval->to, interval->from) };
    return longer.begins || longer.ends ? longer : (Match){ !is_open, is_open };
}

static void end(TlCallWalk *self, const TlCallQuery *query, int64_t time_ns, TlCallOutcome outcome)
{
    TlCall call = self->call;
    if (call.lane == TL_NO_ENTITY)
        return;
    call.outcome = outcome;
    call.range.end_ns = time_ns;
    call.self_ns = tl_range_length(call.range);
    self->call.lane = TL_NO_ENTITY;
    tl_call_report(query, call);
}

/* A sample needs a lane. For an event that concerns nothing, the first entity's is as good as any. */
static TlEntityId find_lane(const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlEntityId choices[] = { tl_snapshot_next_lane(snapshot, event->task, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY),
                                   event->task, event->cpu, event->object };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i] != TL_NO_ENTITY)
            return choices[i];
    return snapshot->n_entities > 1;
}

/* A second start before the end changes nothing, unless the end may have been lost between the two. */
static void begin(TlCallWalk *self, const TlRule *interval, const TlCallQuery *query, const TlEvent *event)
{
    if (self->call.lane != TL_NO_ENTITY &&
        tl_snapshot_has_loss(query->snapshot, (TlRange){ self->call.range.start_ns + 1, event->time_ns }))
        end(self, query, event->time_ns, TL_CALL_DAMAGED);
    if (self->call.lane == TL_NO_ENTITY)
        self->call = (TlCall){ TL_NO_ENTITY, interval, event->task, find_lane(query->snapshot, event),
                               .range.start_ns = event->time_ns };
}

void tl_interval_walk_on(TlCallWalk *self, const TlRule *interval, const TlCallQuery *query, int64_t settled_ns)
{
    const TlSnapshot *snapshot = query->snapshot;
    g_autoptr(GString) description = g_string_new(NULL);
    g_autoptr(TlSnapshot) recorded = tl_snapshot_dup_named(snapshot, TL_NAMING_FOR_SCRIPTS);
    g_autoptr(TlSnapshot) shown = tl_snapshot_dup_named(snapshot, TL_NAMING_FOR_PEOPLE);
    Reading reading = { { recorded, shown }, recorded != shown ? 2 : 1, description };
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, self->place.index);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL && event->time_ns < settled_ns &&
                               tl_snapshot_keep_going(snapshot, query->progress);
         self->place.index++) {
        Match found = match(interval, &reading, event, self->call.lane != TL_NO_ENTITY);
        if (found.ends)
            end(self, query, event->time_ns, TL_CALL_WHOLE);
        if (found.begins)
            begin(self, interval, query, event);
    }
    if (settled_ns == TL_TIME_MAX)
        end(self, query, snapshot->range.end_ns, TL_CALL_UNFINISHED);
}
