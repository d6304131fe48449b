#include "tl-cut-heaps.h"

#include "tl-evidence.h"
#include "tl-notes.h"

typedef struct {
    TlCarriedHeap carried;
    int64_t old_bytes; /* in blocks whose addresses are not known */
    GHashTable *live;  /* TlCarriedBlock by address */
    GArray *freed;     /* those of them that are freed after the cut */
    bool lacks_sizes;
} Heap;

static void free_heap(void *data)
{
    Heap *heap = data;
    g_hash_table_unref(heap->live);
    g_array_unref(heap->freed);
    g_free(heap);
}

static int64_t add_block(Heap *heap, int64_t address, int64_t bytes)
{
    TlCarriedBlock *block = g_new(TlCarriedBlock, 1);
    *block = (TlCarriedBlock){ address, CLAMP(bytes, 0, (int64_t)UINT32_MAX) };
    g_hash_table_replace(heap->live, &block->address, block);
    return block->bytes;
}

static Heap *new_heap(const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *entity = &snapshot->entities[id];
    bool is_known = tl_heap_is_first_level_known(snapshot, id);
    Heap *heap = g_new(Heap, 1);
    *heap = (Heap){ { entity->id, entity->recorded_name, entity->initial_bytes, entity->capacity, is_known,
                      tl_series_is_used(&entity->series) },
                    entity->initial_bytes,
                    g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                    g_array_new(FALSE, FALSE, sizeof(TlCarriedBlock)) };
    const TlCarriedHeap *earlier = tl_carried_find_heap(&snapshot->carried, entity);
    for (size_t i = 0; earlier != NULL && entity->initial_bytes > 0 && i < earlier->n_blocks; i++)
        heap->old_bytes -= add_block(heap, earlier->blocks[i].address, earlier->blocks[i].bytes);
    return heap;
}

/* An allocation at the address of a block frees that too: its own free must have been lost. */
static void apply_event(Heap *heap, const TlEvent *event)
{
    const TlCarriedBlock *block = g_hash_table_lookup(heap->live, &event->detail);
    if (block != NULL) {
        heap->carried.bytes -= block->bytes;
        g_hash_table_remove(heap->live, &event->detail);
    } else if (event->kind == TL_EVENT_FREE) {
        int64_t bytes = CLAMP(event->value, 0, MAX(heap->old_bytes, 0));
        heap->old_bytes -= bytes;
        heap->carried.bytes -= bytes;
        heap->carried.is_known &= event->value >= 0 || event->detail == 0;
    }
    if (event->kind == TL_EVENT_ALLOCATE) {
        heap->carried.bytes += add_block(heap, event->detail, event->value);
        heap->lacks_sizes |= event->value < 0;
    }
}

static Heap *find_heap(GHashTable *heaps, const TlEvent *event)
{
    bool is_on_heap = event->kind == TL_EVENT_ALLOCATE || event->kind == TL_EVENT_FREE;
    return is_on_heap ? g_hash_table_lookup(heaps, GUINT_TO_POINTER(event->object)) : NULL;
}

/* Returns: (transfer full): each Heap by its entity, as it stands before @row. */
static GHashTable *measure(const TlSnapshot *snapshot, const GArray *ids, uint64_t row)
{
    GHashTable *heaps = g_hash_table_new_full(NULL, NULL, NULL, free_heap);
    for (guint i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        g_hash_table_insert(heaps, GUINT_TO_POINTER(id), new_heap(snapshot, id));
    }
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    int64_t time_ns = TL_TIME_MIN;
    for (const TlEvent *event; ids->len > 0 && (event = tl_event_reader_next(&reader)) != NULL;) {
        time_ns = event->time_ns;
        if (reader.row > row)
            break;
        Heap *heap = find_heap(heaps, event);
        if (heap != NULL)
            apply_event(heap, event);
    }
    bool has_loss = tl_snapshot_has_loss(snapshot, (TlRange){ TL_TIME_MIN, time_ns });
    GHashTableIter each;
    g_hash_table_iter_init(&each, heaps);
    for (Heap *heap; has_loss && g_hash_table_iter_next(&each, NULL, (void **)&heap);)
        heap->carried.is_known = false;
    return heaps;
}

/* A free need not give its block's size. The blocks that are freed soonest are the ones that the range needs. */
static void find_freed_blocks(const TlSnapshot *snapshot, GHashTable *heaps, uint64_t row)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, MIN(row, snapshot->events.length));
    size_t n_left = g_hash_table_size(heaps) > 0 ? TL_NOTES_MOST_BLOCKS : 0;
    for (const TlEvent *event; n_left > 0 && (event = tl_event_reader_next(&reader)) != NULL;) {
        Heap *heap = find_heap(heaps, event);
        const TlCarriedBlock *block = heap != NULL ? g_hash_table_lookup(heap->live, &event->detail) : NULL;
        if (block == NULL || heap->lacks_sizes)
            continue;
        g_array_append_vals(heap->freed, block, 1);
        g_hash_table_remove(heap->live, &event->detail);
        n_left--;
    }
}

static void clear_carried(void *heap)
{
    g_free((void *)((TlCarriedHeap *)heap)->blocks);
}

GArray *tl_cut_heaps_list(const TlSnapshot *snapshot, uint64_t row)
{
    g_autoptr(GArray) ids = tl_snapshot_list(snapshot, TL_ENTITY_HEAP);
    g_autoptr(GHashTable) heaps = measure(snapshot, ids, row);
    find_freed_blocks(snapshot, heaps, row);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(TlCarriedHeap));
    g_array_set_clear_func(list, clear_carried);
    size_t size = 0;
    for (guint i = 0; i < ids->len; i++) {
        Heap *heap = g_hash_table_lookup(heaps, GUINT_TO_POINTER(g_array_index(ids, TlEntityId, i)));
        TlCarriedHeap *carried = &heap->carried;
        if (heap->lacks_sizes)
            *carried = (TlCarriedHeap){ carried->id, carried->name, .capacity = carried->capacity };
        if ((carried->bytes == 0 && carried->capacity == 0 && !carried->is_known) ||
            (size += TL_NOTES_ITEM_SIZE + strlen(carried->id) + strlen(carried->name)) > TL_NOTES_MOST_HEAPS_SIZE)
            continue;
        carried->blocks = g_array_steal(heap->freed, &carried->n_blocks);
        g_array_append_vals(list, carried, 1);
    }
    return list;
}

bool tl_cut_heaps_agree(const TlSnapshot *whole, const TlSnapshot *part, int64_t time_ns)
{
    if (part->carried.n_heaps == 0)
        return true;
    g_autoptr(GArray) wanted = tl_cut_heaps_list(whole, tl_event_log_find(&whole->events, time_ns + 1));
    const TlCarried original = { .heaps = (void *)wanted->data, .n_heaps = wanted->len };
    g_autoptr(GArray) ids = tl_snapshot_list(part, TL_ENTITY_HEAP);
    g_autoptr(GHashTable) heaps = measure(part, ids, tl_event_log_find(&part->events, time_ns + 1));
    for (guint i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        const Heap *heap = g_hash_table_lookup(heaps, GUINT_TO_POINTER(id));
        const TlCarriedHeap *other = tl_carried_find_heap(&original, &part->entities[id]);
        bool has_level = part->entities[id].flags & TL_ENTITY_HAS_FIRST_LEVEL || part->entities[id].initial_bytes > 0;
        if (has_level && (!heap->lacks_sizes || heap->carried.is_known) &&
            (other != NULL ? other->bytes : 0) != heap->carried.bytes)
            return false;
    }
    return true;
}
