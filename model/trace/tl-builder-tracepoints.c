/* A trace that names no task would have an empty timeline, so each of its types of event gets a lane. */
#include "tl-builder-private.h"

static bool has_lanes_of_tasks(const TlBuilder *self)
{
    for (TlEntityId id = 1; id < self->trace.n_entities; id++) {
        TlEntityKind kind = self->entities[id].kind;
        if (kind == TL_ENTITY_TASK || kind == TL_ENTITY_INTERRUPT || kind == TL_ENTITY_REGION_LANE)
            return true;
    }
    return false;
}

void tl_builder_add_tracepoints(TlBuilder *self)
{
    if (has_lanes_of_tasks(self))
        return;
    /* By name, since each process may declare a tracepoint anew. */
    g_autoptr(GHashTable) lanes = g_hash_table_new(NULL, NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &self->trace.events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        if (event->kind != TL_EVENT_OTHER && event->kind != TL_EVENT_MESSAGE)
            continue;
        const char *name = tl_snapshot_get_event_type(&self->trace, event)->name;
        TlEntityId lane = GPOINTER_TO_UINT(g_hash_table_lookup(lanes, name));
        if (lane == TL_NO_ENTITY) {
            lane = tl_builder_add_entity(self, TL_ENTITY_OBJECT, name);
            g_hash_table_insert(lanes, (char *)name, GUINT_TO_POINTER(lane));
        }
        if (lane != TL_NO_ENTITY)
            *tl_column_add(&self->entities[lane].entries, int64_t, self->trace.arena) = event->time_ns;
    }
}
