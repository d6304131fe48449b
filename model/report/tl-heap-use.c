#include "tl-heap-use.h"

typedef struct {
    TlHeapUse use;
    int64_t old_bytes;  /* what is left of the heap's bytes from before the trace */
    GHashTable *blocks; /* TlHeapBlock by address: all that are not freed */
    GHashTable *shares; /* TlHeapUse by task */
} Heap;

/* Larger sizes come from damage, and their sum could overflow. The builder has the same limit. */
static int64_t get_size(int64_t bytes)
{
    return CLAMP(bytes, 0, (int64_t)UINT32_MAX);
}

/* They lie before every range, and belong to no task's share. */
static void add_carried_blocks(Heap *heap, const TlCarriedHeap *carried)
{
    for (size_t i = 0; carried != NULL && i < carried->n_blocks; i++) {
        TlHeapBlock *block = g_new(TlHeapBlock, 1);
        *block = (TlHeapBlock){ heap->use.id,
                                { .entity = UINT32_MAX, .range = { INT64_MIN, INT64_MIN } },
                                carried->blocks[i].address,
                                MIN(get_size(carried->blocks[i].bytes), heap->old_bytes) };
        heap->old_bytes -= block->bytes;
        g_hash_table_replace(heap->blocks, &block->address, block);
    }
}

static Heap *new_heap(const TlQuery *query, TlEntityId id)
{
    const TlSnapshot *snapshot = query->snapshot;
    int64_t bytes = snapshot->entities[id].initial_bytes;
    Heap *heap = g_new(Heap, 1);
    *heap = (Heap){ { id, id, bytes, bytes, query->range.start_ns },
                    bytes,
                    g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                    g_hash_table_new_full(NULL, NULL, NULL, g_free) };
    for (TlEntityId share = 0; (share = tl_snapshot_next_lane(snapshot, id, TL_ENTITY_HEAP_SHARE, share)) != 0;)
        g_hash_table_insert(heap->shares, GUINT_TO_POINTER(snapshot->entities[share].number),
                            g_memdup2(&(TlHeapUse){ id, share, .peak_ns = query->range.start_ns }, sizeof(TlHeapUse)));
    add_carried_blocks(heap, tl_carried_find_heap(&snapshot->carried, &snapshot->entities[id]));
    return heap;
}

static void free_heap(void *data)
{
    Heap *heap = data;
    g_hash_table_unref(heap->blocks);
    g_hash_table_unref(heap->shares);
    g_free(heap);
}

/* Until the range begins, the peak only follows what is in use. @use may be NULL. */
static void change_use(TlHeapUse *use, TlRange range, int64_t time_ns, int64_t bytes)
{
    if (use == NULL)
        return;
    use->used += bytes;
    if (time_ns < range.start_ns || use->used > use->peak) {
        use->peak = use->used;
        use->peak_ns = MAX(time_ns, range.start_ns);
    }
}

/* NULL only past the limit of entities. */
static TlHeapUse *find_share(const Heap *heap, TlEntityId task)
{
    return g_hash_table_lookup(heap->shares, GUINT_TO_POINTER(task));
}

/* An allocation at the address of a block frees that too: its own free must have been lost. */
static void free_block(Heap *heap, TlRange range, const TlEvent *event)
{
    const TlHeapBlock *block = g_hash_table_lookup(heap->blocks, &event->detail);
    if (block != NULL) {
        change_use(&heap->use, range, event->time_ns, -get_size(block->bytes));
        change_use(find_share(heap, block->allocation.entity), range, event->time_ns, -get_size(block->bytes));
        g_hash_table_remove(heap->blocks, &event->detail);
    } else if (event->kind == TL_EVENT_FREE) {
        int64_t bytes = MIN(get_size(event->value), heap->old_bytes);
        heap->old_bytes -= bytes;
        change_use(&heap->use, range, event->time_ns, -bytes);
    }
}

static void apply_event(Heap *heap, TlRange range, const TlEvent *event, uint64_t row)
{
    if (event->kind != TL_EVENT_ALLOCATION_FAILED)
        free_block(heap, range, event);
    if (event->kind == TL_EVENT_ALLOCATE) {
        TlHeapBlock *block = g_new(TlHeapBlock, 1);
        *block = (TlHeapBlock){ event->object, tl_target_for_event(event, row), event->detail, event->value };
        g_hash_table_insert(heap->blocks, &block->address, block);
    }
    TlHeapUse *uses[] = { &heap->use, find_share(heap, event->task) };
    for (size_t i = 0; i < G_N_ELEMENTS(uses) && uses[i] != NULL; i++) {
        if (event->kind == TL_EVENT_ALLOCATE) {
            change_use(uses[i], range, event->time_ns, get_size(event->value));
            uses[i]->lacks_sizes |= event->value < 0;
        } else if (event->kind == TL_EVENT_ALLOCATION_FAILED && event->time_ns >= range.start_ns &&
                   uses[i]->n_failures++ == 0) {
            uses[i]->first_failure = tl_target_for_event(event, row);
        }
    }
}

static void read_events(const TlQuery *query, GHashTable *heaps)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &query->snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL &&
                               event->time_ns <= query->range.end_ns &&
                               tl_snapshot_keep_going(query->snapshot, query->progress);) {
        bool is_on_heap = event->kind == TL_EVENT_ALLOCATE || event->kind == TL_EVENT_FREE ||
                          event->kind == TL_EVENT_ALLOCATION_FAILED;
        Heap *heap = is_on_heap ? g_hash_table_lookup(heaps, GUINT_TO_POINTER(event->object)) : NULL;
        if (heap != NULL)
            apply_event(heap, query->range, event, reader.row - 1);
    }
}

static void list_heap(TlQuery *query, Heap *heap)
{
    heap->use.first_block = query->heap_blocks->len;
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, heap->blocks);
    for (const TlHeapBlock *block; g_hash_table_iter_next(&blocks, NULL, (void **)&block);) {
        if (block->allocation.range.start_ns < query->range.start_ns)
            continue;
        g_array_append_vals(query->heap_blocks, block, 1);
        TlHeapUse *uses[] = { &heap->use, find_share(heap, block->allocation.entity) };
        for (size_t i = 0; i < G_N_ELEMENTS(uses) && uses[i] != NULL; i++) {
            uses[i]->n_blocks++;
            uses[i]->block_bytes += get_size(block->bytes);
        }
    }
    const TlSnapshot *snapshot = query->snapshot;
    g_array_append_val(query->heap_uses, heap->use);
    for (TlEntityId id = 0; (id = tl_snapshot_next_lane(snapshot, heap->use.id, TL_ENTITY_HEAP_SHARE, id)) != 0;)
        g_array_append_vals(query->heap_uses, find_share(heap, snapshot->entities[id].number), 1);
}

static int compare_blocks(const void *a, const void *b)
{
    const TlHeapBlock *first = a;
    const TlHeapBlock *second = b;
    if (first->heap != second->heap)
        return first->heap < second->heap ? -1 : 1;
    return (first->allocation.index > second->allocation.index) - (first->allocation.index < second->allocation.index);
}

void tl_query_measure_heaps(TlQuery *query)
{
    if (query->heap_uses != NULL)
        return;
    query->heap_uses = g_array_new(FALSE, FALSE, sizeof(TlHeapUse));
    query->heap_blocks = g_array_new(FALSE, FALSE, sizeof(TlHeapBlock));
    g_autoptr(GArray) ids = tl_snapshot_list(query->snapshot, TL_ENTITY_HEAP);
    g_autoptr(GHashTable) heaps = g_hash_table_new_full(NULL, NULL, NULL, free_heap);
    bool has_events = false;
    for (guint i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        const TlEntity *entity = &query->snapshot->entities[id];
        if (entity->first_lane != TL_NO_ENTITY || entity->capacity > 0 || entity->initial_bytes > 0)
            g_hash_table_insert(heaps, GUINT_TO_POINTER(id), new_heap(query, id));
        has_events |= entity->first_lane != TL_NO_ENTITY || entity->initial_bytes > 0;
    }
    if (has_events)
        read_events(query, heaps);
    for (guint i = 0; i < ids->len; i++) {
        Heap *heap = g_hash_table_lookup(heaps, GUINT_TO_POINTER(g_array_index(ids, TlEntityId, i)));
        if (heap != NULL)
            list_heap(query, heap);
    }
    g_array_sort(query->heap_blocks, compare_blocks);
}
