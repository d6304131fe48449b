#include "tl-snapshot.h"

#include <string.h>

TlSnapshot *tl_snapshot_ref(TlSnapshot *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlSnapshot *self = data;
    g_free((void *)self->entities);
    if (self->origin != NULL) {
        g_atomic_rc_box_release_full(self->origin, clear);
        return;
    }
    g_free((void *)self->warnings);
    g_free((void *)self->properties);
    g_free((void *)self->offers);
    g_array_unref(self->cpus);
    tl_arena_unref(self->arena);
}

void tl_snapshot_unref(TlSnapshot *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

int64_t tl_snapshot_find_agreement(const TlSnapshot *self, const TlSnapshot *earlier)
{
    if (self->arena != earlier->arena || self->events.length < earlier->events.length ||
        self->n_entities < earlier->n_entities || self->revisions.length < earlier->revisions.length ||
        self->names_edition != earlier->names_edition)
        return TL_TIME_MIN;
    int64_t time_ns = earlier->range.end_ns;
    for (size_t i = earlier->revisions.length; i < self->revisions.length; i++)
        time_ns = MIN(time_ns, *tl_column_get(&self->revisions, int64_t, i));
    return time_ns;
}

static int compare_numbers(const void *a, const void *b, void *data)
{
    const TlEntity *entities = data;
    uint32_t first = entities[*(const TlEntityId *)a].number;
    uint32_t second = entities[*(const TlEntityId *)b].number;
    return (first > second) - (first < second);
}

GArray *tl_snapshot_list(const TlSnapshot *self, TlEntityKind kind)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId id = 1; id < self->n_entities; id++)
        if (self->entities[id].kind == kind)
            g_array_append_val(ids, id);
    if (kind == TL_ENTITY_CPU)
        g_array_sort_with_data(ids, compare_numbers, (void *)self->entities);
    return ids;
}

TlEntityId tl_snapshot_next_lane(const TlSnapshot *self, TlEntityId owner, TlEntityKind kind, TlEntityId after)
{
    TlEntityId id = after != TL_NO_ENTITY ? self->entities[after].next_lane : self->entities[owner].first_lane;
    while (id != TL_NO_ENTITY && self->entities[id].kind != kind)
        id = self->entities[id].next_lane;
    return id;
}

bool tl_snapshot_has_interrupt_occurred(const TlSnapshot *self, TlEntityId interrupt)
{
    return self->entities[interrupt].entries.length > 0 ||
           tl_snapshot_next_lane(self, interrupt, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY) != TL_NO_ENTITY;
}

TlEntityId tl_snapshot_get_subject(const TlSnapshot *self, TlEntityId lane)
{
    return self->entities[lane].kind >= TL_ENTITY_REGION_LANE ? self->entities[lane].parent : lane;
}

TlEntityId tl_snapshot_find_cpu_of(const TlSnapshot *self, TlEntityId holder, int64_t time_ns)
{
    const GArray *cpus = self->cpus;
    for (size_t i = 0; i < cpus->len; i++) {
        TlEntityId cpu = g_array_index(cpus, TlEntityId, i);
        if (tl_series_at(&self->entities[cpu].series, time_ns).value == holder)
            return cpu;
    }
    return TL_NO_ENTITY;
}

bool tl_snapshot_get_priority(const TlSnapshot *self, TlEntityId id, int64_t time_ns, int32_t *priority)
{
    TlEntityId lane = tl_snapshot_next_lane(self, id, TL_ENTITY_PRIORITY_LANE, TL_NO_ENTITY);
    TlInterval change = tl_series_at(&self->entities[lane].series, time_ns);
    *priority = change.state != TL_STATE_NONE ? (int32_t)change.value : self->entities[id].priority;
    bool is_too_early = lane != TL_NO_ENTITY && change.state == TL_STATE_NONE && time_ns >= self->range.start_ns;
    return self->entities[id].flags & TL_ENTITY_HAS_PRIORITY && !is_too_early;
}

int tl_snapshot_compare_urgency(const TlSnapshot *self, TlEntityId a, TlEntityId b, int64_t time_ns)
{
    int32_t first;
    int32_t second;
    if (!tl_snapshot_get_priority(self, a, time_ns, &first) || !tl_snapshot_get_priority(self, b, time_ns, &second))
        return 0;
    return ((first > second) - (first < second)) * self->task_urgency;
}

const char *tl_snapshot_get_property(const TlSnapshot *self, const char *key)
{
    for (size_t i = 0; i < self->n_properties; i++)
        if (strcmp(self->properties[i].key, key) == 0)
            return self->properties[i].value;
    return NULL;
}

const TlEventType *tl_snapshot_get_event_type(const TlSnapshot *self, const TlEvent *event)
{
    return tl_column_get(&self->event_types, TlEventType, event->type);
}
