/* The builder's series and spans. */
#include "tl-builder-private.h"

#include <glib/gi18n.h>

void tl_builder_set_preexisting(TlBuilder *self, TlEntityId task)
{
    if (task != TL_NO_ENTITY && !tl_series_is_used(&self->entities[task].series))
        tl_series_init(&self->entities[task].series, TL_SERIES_STATES, TL_STATE_UNKNOWN);
}

/* A run too short for the clock must not join two waits for different things. */
static bool begins_other_wait(const TlBuilder *self, TlEntityId task, int64_t time_ns)
{
    const TlEntityDraft *draft = &self->drafts[task];
    const TlSeries *series = &self->entities[task].series;
    return draft->intent.entity != draft->last_counterpart.entity && series->has_held &&
           series->held.state == TL_STATE_BLOCKED && series->latest.since_ns >= time_ns;
}

G_GNUC_NO_INLINE static void set_state_at_wait(TlBuilder *self, TlEntityId task, int64_t time_ns, TlState state)
{
    if (state == TL_STATE_BLOCKED && begins_other_wait(self, task, time_ns))
        tl_builder_push_step(self, task, time_ns, state, 0);
    else
        tl_builder_set_step(self, task, time_ns, state, 0);
    tl_builder_follow_wait(self, task, time_ns, state);
}

void tl_builder_set_task_state(TlBuilder *self, TlEntityId task, int64_t time_ns, TlState state)
{
    if ((state == TL_STATE_BLOCKED) != self->drafts[task].is_blocked)
        set_state_at_wait(self, task, time_ns, state);
    else
        tl_builder_set_step(self, task, time_ns, state, 0);
}

void tl_builder_forget_readiness(TlBuilder *self, TlEntityId task)
{
    if (self->entities[task].series.latest.state == TL_STATE_READY)
        tl_builder_amend_step(self, task, TL_STATE_UNKNOWN);
}

void tl_builder_repeat_task_state(TlBuilder *self, TlEntityId task, int64_t time_ns)
{
    tl_builder_push_step(self, task, time_ns, self->entities[task].series.latest.state, 0);
}

void tl_builder_add_pace(TlBuilder *self, TlEntityId task, int64_t step_ns)
{
    TlEntity *entity = &self->entities[task];
    entity->flags |= TL_ENTITY_IS_PACED;
    entity->pace_ns = step_ns > 0 ? MIN(entity->pace_ns, step_ns) : entity->pace_ns;
}

void tl_builder_set_due(TlBuilder *self, TlEntityId id, int64_t due_ns)
{
    if (id != TL_NO_ENTITY)
        self->entities[id].due_ns = CLAMP(due_ns, TL_TIME_MIN, TL_TIME_MAX);
}

static inline TlState apply_idling(const TlBuilder *self, TlState state, TlEntityId holder)
{
    return self->entities[holder].flags & TL_ENTITY_IS_IDLE ? TL_STATE_IDLE : state;
}

void tl_builder_set_cpu_state(TlBuilder *self, TlEntityId cpu, int64_t time_ns, TlState state, TlEntityId holder)
{
    self->drafts[holder].has_held_cpu = true;
    tl_builder_note_write(self, holder, time_ns);
    if (G_UNLIKELY(self->entities[cpu].settled_ns == TL_TIME_MAX) &&
        (state == TL_STATE_IDLE || self->entities[holder].kind == TL_ENTITY_TASK))
        self->entities[cpu].settled_ns = time_ns;
    tl_builder_set_step(self, cpu, time_ns, apply_idling(self, state, holder), holder);
}

static void rewrite_idling_of(TlBuilder *self, TlEntityId cpu)
{
    TlSeries old = self->entities[cpu].series;
    tl_series_init(&self->entities[cpu].series, old.kind, old.initial_state);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &old, TL_TIME_MIN);
    while (tl_series_cursor_next(&cursor)) {
        const TlInterval *interval = &cursor.interval;
        bool idled_in_task = interval->state == TL_STATE_IDLE && interval->value != TL_NO_ENTITY;
        tl_builder_set_cpu_state(self, cpu, interval->start_ns, idled_in_task ? TL_STATE_RUNNING : interval->state,
                                 interval->value);
    }
}

void tl_builder_rewrite_idling(TlBuilder *self)
{
    for (TlEntityId id = 1; id < self->trace.n_entities; id++)
        if (self->entities[id].kind == TL_ENTITY_CPU)
            rewrite_idling_of(self, id);
    self->idling_changed = false;
}

void tl_builder_set_cpu_raised(TlBuilder *self, TlEntityId cpu, int64_t time_ns, bool raised)
{
    tl_builder_set_step(self, tl_builder_get_own_lane(self, cpu, TL_ENTITY_RAISED_LANE), time_ns,
                        raised ? TL_STATE_SOFTIRQ : TL_STATE_NONE, 0);
}

void tl_builder_set_interrupt_state(TlBuilder *self, TlEntityId interrupt, TlEntityId cpu, int64_t time_ns,
                                    TlState state)
{
    TlEntityKind kind = state != TL_STATE_NONE ? TL_ENTITY_INTERRUPT_LANE : TL_ENTITY_NONE;
    tl_builder_set_step(self, tl_builder_get_paired_lane(self, interrupt, cpu, kind), time_ns, state, 0);
}

G_GNUC_NO_INLINE static void change_priority(TlBuilder *self, TlEntityId id, int64_t time_ns, int32_t priority)
{
    TlEntity *entity = &self->entities[id];
    if (entity->kind != TL_ENTITY_TASK && entity->kind != TL_ENTITY_INTERRUPT)
        return;
    if (!(entity->flags & TL_ENTITY_HAS_PRIORITY)) {
        entity->flags |= TL_ENTITY_HAS_PRIORITY;
        entity->priority = priority;
    }
    /* Most tasks keep their priority, and so need no lane for it. */
    int32_t first = entity->priority;
    if (priority != first && self->drafts[id].own_lane == TL_NO_ENTITY) {
        TlEntityId lane = tl_builder_get_own_lane(self, id, TL_ENTITY_PRIORITY_LANE);
        if (lane != TL_NO_ENTITY) /* this repeats what was known, so it revises nothing */
            tl_series_set(&self->entities[lane].series, self->trace.arena, MIN(self->trace.range.start_ns, time_ns),
                          TL_STATE_RUNNING, first);
    }
    tl_builder_set_step(self, self->drafts[id].own_lane, time_ns, TL_STATE_RUNNING, priority);
}

void tl_builder_set_priority(TlBuilder *self, TlEntityId id, int64_t time_ns, int32_t priority)
{
    const TlEntity *entity = &self->entities[id];
    if (entity->priority != priority || !(entity->flags & TL_ENTITY_HAS_PRIORITY) ||
        self->drafts[id].own_lane != TL_NO_ENTITY)
        change_priority(self, id, time_ns, priority);
}

void tl_builder_begin_priorities(TlBuilder *self, TlEntityId task, int64_t time_ns, int32_t priority)
{
    if (self->entities[task].kind == TL_ENTITY_TASK && !(self->entities[task].flags & TL_ENTITY_HAS_PRIORITY))
        tl_builder_get_own_lane(self, task, TL_ENTITY_PRIORITY_LANE);
    tl_builder_set_priority(self, task, time_ns, priority);
}

void tl_builder_add_ranking(TlBuilder *self, TlRanking ranking)
{
    enum {
        MOST_RANKINGS = 8192,
    };
    TlColumn *rankings = &self->trace.rankings;
    tl_builder_note_write(self, TL_NO_ENTITY, ranking.time_ns);
    if (rankings->length <= MOST_RANKINGS) {
        ranking = rankings->length < MOST_RANKINGS ? ranking : (TlRanking){ ranking.time_ns };
        *tl_column_add(rankings, TlRanking, self->trace.arena) = ranking;
    }
}

void tl_builder_set_usual_priority(TlBuilder *self, TlEntityId id, int32_t priority)
{
    if (self->drafts[id].own_lane != TL_NO_ENTITY)
        self->entities[id].priority = priority;
}

void tl_builder_set_machine_state(TlBuilder *self, TlEntityId machine, int64_t time_ns, TlEntityId state)
{
    if (self->entities[machine].kind == TL_ENTITY_MACHINE)
        tl_builder_push_step(self, machine, time_ns, TL_REGION_ENTERED, state);
}

void tl_builder_add_sample(TlBuilder *self, TlEntityId counter, int64_t time_ns, int64_t value)
{
    if (self->entities[counter].kind == TL_ENTITY_COUNTER)
        tl_builder_push_step(self, counter, time_ns, TL_STATE_RUNNING, value);
}

static TlEntityId find_region_lane(const TlBuilder *self, TlEntityId owner, unsigned depth)
{
    const GArray *lanes = self->drafts[owner].indexed_lanes;
    return lanes != NULL && depth < lanes->len ? g_array_index(lanes, TlEntityId, depth) : TL_NO_ENTITY;
}

static const TlSeriesStep *get_call(const TlBuilder *self, TlEntityId lane)
{
    return &self->entities[lane].series.latest;
}

unsigned tl_builder_open_region(TlBuilder *self, TlEntityId owner, int64_t time_ns, TlEntityId region,
                                TlRegionPhase phase)
{
    unsigned depth = self->drafts[owner].region_depth;
    if (owner == TL_NO_ENTITY || region == TL_NO_ENTITY)
        return TL_MAX_REGION_DEPTH;
    if (depth == TL_MAX_REGION_DEPTH) {
        tl_builder_doubt(self, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("A region was nested more than 1,024 deep, and is left out."));
        return depth;
    }

    TlEntityId lane = find_region_lane(self, owner, depth);
    if (lane == TL_NO_ENTITY) {
        lane = tl_builder_add_lane(self, owner, TL_ENTITY_REGION_LANE, depth);
        if (lane == TL_NO_ENTITY)
            return TL_MAX_REGION_DEPTH;
        if (self->drafts[owner].indexed_lanes == NULL)
            self->drafts[owner].indexed_lanes = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
        g_array_append_val(self->drafts[owner].indexed_lanes, lane);
    }
    tl_builder_push_step(self, lane, time_ns, phase, region);
    self->drafts[owner].region_depth++;
    return depth;
}

void tl_builder_set_region_phase(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns,
                                 TlRegionPhase phase)
{
    TlEntityId lane = find_region_lane(self, owner, depth);
    const TlSeriesStep *call = get_call(self, lane);
    bool goes_on_anyway = call->state == TL_REGION_ENTERED && phase == TL_REGION_CONTINUED;
    if (call->state != TL_REGION_NONE && !goes_on_anyway)
        tl_builder_set_step(self, lane, time_ns, phase, call->value);
}

void tl_builder_close_region(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns)
{
    tl_builder_set_step(self, find_region_lane(self, owner, depth), time_ns, TL_REGION_NONE, TL_NO_ENTITY);
    unsigned *open = &self->drafts[owner].region_depth;
    while (*open > 0 && get_call(self, find_region_lane(self, owner, *open - 1))->state == TL_REGION_NONE)
        (*open)--;
}

void tl_builder_abandon_region(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns)
{
    TlEntityId lane = find_region_lane(self, owner, depth);
    if (get_call(self, lane)->state != TL_REGION_NONE)
        tl_builder_amend_step(self, lane, TL_REGION_UNFINISHED);
    tl_builder_close_region(self, owner, depth, time_ns);
}

void tl_builder_cut_region(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns)
{
    TlEntityId lane = find_region_lane(self, owner, depth);
    if (get_call(self, lane)->state != TL_REGION_NONE)
        tl_builder_push_step(self, lane, time_ns, TL_REGION_NONE, get_call(self, lane)->value);
    tl_builder_close_region(self, owner, depth, time_ns);
}

void tl_builder_set_open_span(TlBuilder *self, TlEntityId region, int64_t start_ns)
{
    if (self->entities[region].kind == TL_ENTITY_REGION)
        self->entities[region].open_ns = start_ns;
}

void tl_builder_add_lost_span(TlBuilder *self, TlEntityId region, int64_t start_ns)
{
    if (self->entities[region].kind == TL_ENTITY_REGION)
        *tl_column_add(&self->entities[region].entries, int64_t, self->trace.arena) = start_ns;
}

static void append_span(TlBuilder *self, TlSpans *spans, TlSpan span)
{
    span.start_ns = CLAMP(span.start_ns, TL_TIME_MIN + 1, TL_TIME_MAX - 1);
    span.end_ns = CLAMP(span.end_ns, span.start_ns, TL_TIME_MAX - 1);
    tl_spans_append(spans, self->trace.arena, &span);
}

void tl_builder_add_span(TlBuilder *self, TlEntityId owner, const TlSpan *span)
{
    if (owner == TL_NO_ENTITY)
        return;
    tl_builder_note_write(self, owner, span->end_ns);
    append_span(self, &self->entities[owner].spans, *span);
}

void tl_builder_count_damaged_job(TlBuilder *self, TlEntityId task)
{
    TlEntity *entity = &self->entities[task];
    entity->tally.n_damaged_jobs += entity->kind == TL_ENTITY_TASK && entity->entries.length > 0;
}

void tl_builder_add_flow(TlBuilder *self, TlEntityId from, int64_t send_ns, TlEntityId to, int64_t receive_ns,
                         int64_t tag, int64_t bytes)
{
    TlSpan flow = { MIN(send_ns, receive_ns), MAX(send_ns, receive_ns), from, to, tag, bytes, receive_ns < send_ns };
    if (from == TL_NO_ENTITY || to == TL_NO_ENTITY)
        return;
    append_span(self, &self->trace.flows, flow);
    const TlSpan *stored = tl_spans_get(&self->trace.flows, tl_spans_get_length(&self->trace.flows) - 1);
    if (!stored->reversed)
        tl_builder_store_flow(self, to, &(TlFlow){ stored->start_ns, stored->end_ns, from, .kind = TL_FLOW_MESSAGE });
}

void tl_builder_count_lost_events(TlBuilder *self, uint64_t n_events)
{
    self->trace.n_lost_events += MIN(n_events, INT64_MAX - self->trace.n_lost_events);
}

void tl_builder_add_loss(TlBuilder *self, TlEntityId cpu, TlRange range, uint64_t n_events)
{
    tl_builder_note_write(self, TL_NO_ENTITY, range.start_ns);
    n_events = MIN(n_events, INT64_MAX - self->trace.n_lost_events);
    append_span(self, &self->trace.losses, (TlSpan){ range.start_ns, range.end_ns, cpu, .value = (int64_t)n_events });
    self->trace.n_lost_events += n_events;
    self->known_since_ns = MAX(self->known_since_ns, range.end_ns);
    tl_series_push(&self->trace.lost_time, self->trace.arena, range.start_ns, TL_STATE_UNKNOWN, 0);
    tl_series_set(&self->trace.lost_time, self->trace.arena, range.end_ns, TL_STATE_NONE, 0);
    tl_builder_forget_objects(self, range.start_ns);
}
