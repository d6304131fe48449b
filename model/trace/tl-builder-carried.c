/* Keeps what a saved range carries, and lets its heaps go on from their levels at the cut. */
#include "tl-builder-private.h"

const TlCarriedHeap *tl_carried_find_heap(const TlCarried *self, const TlEntity *heap)
{
    for (size_t i = 0; i < self->n_heaps && heap->kind == TL_ENTITY_HEAP; i++)
        if (g_str_equal(self->heaps[i].id, heap->id) &&
            (heap->id[0] != '\0' || g_str_equal(self->heaps[i].name, heap->recorded_name)))
            return &self->heaps[i];
    return NULL;
}

void tl_builder_call_before_events(TlBuilder *self, void (*func)(void *data), void *data)
{
    self->before_events = func;
    self->before_events_data = data;
}

static void *keep(TlBuilder *self, const void *data, size_t size)
{
    return size > 0 ? memcpy(tl_arena_alloc(self->trace.arena, size), data, size) : NULL;
}

void tl_builder_set_carried(TlBuilder *self, const TlCarried *carried)
{
    TlBookmark *bookmarks = keep(self, carried->bookmarks, carried->n_bookmarks * sizeof *bookmarks);
    for (size_t i = 0; i < carried->n_bookmarks; i++)
        bookmarks[i].note = keep(self, bookmarks[i].note, strlen(bookmarks[i].note) + 1);
    TlCarriedHeap *heaps = keep(self, carried->heaps, carried->n_heaps * sizeof *heaps);
    for (size_t i = 0; i < carried->n_heaps; i++) {
        heaps[i].id = tl_builder_intern(self, heaps[i].id);
        heaps[i].name = tl_builder_intern(self, heaps[i].name);
        heaps[i].blocks = keep(self, heaps[i].blocks, heaps[i].n_blocks * sizeof *heaps[i].blocks);
    }
    self->trace.carried = (TlCarried){ bookmarks, carried->n_bookmarks, heaps, carried->n_heaps };
}

static void resume_heap(TlBuilder *self, TlEntityId id, const TlCarriedHeap *carried)
{
    TlEntity *heap = &self->entities[id];
    heap->capacity = heap->capacity > 0 ? heap->capacity : carried->capacity;
    if (self->drafts[id].lacks_freed_size) /* so the level is right only up to that free */
        return;
    heap->initial_bytes = carried->bytes;
    heap->flags = (heap->flags & ~TL_ENTITY_HAS_FIRST_LEVEL) | (carried->is_known ? TL_ENTITY_HAS_FIRST_LEVEL : 0);
    self->trace.facts |= carried->has_sizes ? TL_FACT_ALLOCATIONS : 0;
    if (carried->has_sizes && !tl_series_is_used(&heap->series))
        tl_builder_set_step(self, id, self->trace.range.start_ns, TL_STATE_RUNNING, 0);
}

void tl_builder_resume_heaps(TlBuilder *self)
{
    const TlCarried *carried = &self->trace.carried;
    g_autofree TlEntityId *ids = g_new0(TlEntityId, carried->n_heaps);
    for (TlEntityId id = self->trace.n_entities; carried->n_heaps > 0 && id-- > 1;) {
        const TlCarriedHeap *heap = tl_carried_find_heap(carried, &self->entities[id]);
        if (heap != NULL)
            ids[heap - carried->heaps] = id;
    }
    for (size_t i = 0; i < carried->n_heaps; i++) {
        if (ids[i] == TL_NO_ENTITY) { /* no event of the range names it */
            ids[i] = tl_builder_add_entity(self, TL_ENTITY_HEAP, carried->heaps[i].name);
            tl_builder_set_id(self, ids[i], carried->heaps[i].id);
        }
        if (ids[i] != TL_NO_ENTITY)
            resume_heap(self, ids[i], &carried->heaps[i]);
    }
}
