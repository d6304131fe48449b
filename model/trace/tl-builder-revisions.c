/* A later event can change the past: a semaphore turns out to be a lock, or a loss is noticed. Each snapshot says how
 * far back that has reached, so that an analysis knows whether it can go on where it stopped. */
#include "tl-builder-private.h"

static TlEntityTraits get_entity_traits(const TlEntity *entity)
{
    return (TlEntityTraits){ entity->kind,
                             entity->flags,
                             entity->name,
                             entity->settled_ns,
                             entity->kind == TL_ENTITY_INTERRUPT_LANE ? entity->next_lane : TL_NO_ENTITY,
                             entity->number,
                             entity->series.initial_state,
                             entity->kind == TL_ENTITY_SEMAPHORE && entity->tally.count > 0 };
}

static bool entity_traits_equal(const TlEntityTraits *a, const TlEntityTraits *b)
{
    return a->kind == b->kind && a->flags == b->flags && a->name == b->name && a->settled_ns == b->settled_ns &&
           a->next_lane == b->next_lane && a->number == b->number && a->initial_state == b->initial_state &&
           a->has_ended_wait == b->has_ended_wait;
}

static TlTraceTraits get_trace_traits(const TlBuilder *self)
{
    const TlSnapshot *trace = &self->trace;
    TlTraceTraits traits = { trace->range.start_ns, trace->facts, trace->task_urgency,
                             .n_cpus = self->n_of_kind[TL_ENTITY_CPU] };
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        traits.doubts |= (unsigned)(trace->doubts[doubt] != NULL) << doubt;
    return traits;
}

static bool trace_traits_equal(const TlTraceTraits *a, const TlTraceTraits *b)
{
    return a->start_ns == b->start_ns && a->facts == b->facts && a->task_urgency == b->task_urgency &&
           a->doubts == b->doubts && a->n_cpus == b->n_cpus;
}

void tl_builder_publish_revisions(TlBuilder *self)
{
    for (TlEntityId id = 1; id < self->trace.n_entities; id++) {
        TlEntityDraft *draft = &self->drafts[id];
        TlEntityTraits traits = get_entity_traits(&self->entities[id]);
        if (draft->published.kind != TL_ENTITY_NONE && !entity_traits_equal(&traits, &draft->published))
            self->revised_ns = MIN(self->revised_ns, draft->since_ns);
        draft->published = traits;
    }
    TlTraceTraits traits = get_trace_traits(self);
    if (!trace_traits_equal(&traits, &self->published))
        self->revised_ns = TL_TIME_MIN;
    self->published = traits;

    if (self->revised_ns < TL_TIME_MAX)
        *tl_column_add(&self->trace.revisions, int64_t, self->trace.arena) = self->revised_ns;
    self->revised_ns = TL_TIME_MAX;
    self->published_ns = self->trace.events.length > 0 ? self->trace.range.end_ns : TL_TIME_MIN;
}
