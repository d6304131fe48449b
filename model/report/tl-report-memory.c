/* Heaps, the blocks in them that were not freed, and stacks. */
#include "tl-heap-use.h"
#include "tl-range-tallies.h"
#include "tl-reports.h"

#include <glib/gi18n.h>
#include <inttypes.h>

static TlTable *describe(TlTable *table, const char *usual_remark)
{
    const TlQuery *query = table->query;
    bool has_loss = tl_snapshot_has_loss(query->snapshot, (TlRange){ TL_TIME_MIN, query->range.end_ns });
    table->empty_text = _("No allocations from a heap were recorded.");
    table->remark = g_strdup(has_loss ? _("Events were lost, so a block may have been freed unseen") : usual_remark);
    return table;
}

static void add_allocator(TlTable *table, TlEntityId task)
{
    tl_table_add_entity(table, "task", _("Allocated By"), task)->label =
        task == TL_NO_ENTITY ? _("Start-up or no task") : NULL;
}

/* Blocks */

static void fill_block(TlTable *table, const void *item)
{
    const TlHeapBlock *block = item;
    tl_table_add_entity(table, "heap", _("Heap"), block->heap)->target = block->allocation;
    add_allocator(table, block->allocation.entity);
    tl_table_add_if(table, "bytes", _("Bytes"), TL_CELL_NUMBER, block->bytes >= 0, block->bytes);
    tl_table_add_time(table, "time_ns", "offset_ns", _("At"), block->allocation.range.start_ns)->target =
        block->allocation;
    tl_table_add_text(table, "address", _("Address"),
                      tl_table_hold(table, g_strdup_printf("0x%" PRIx64, (uint64_t)block->address)));
}

static TlTable *make_blocks(TlQuery *query)
{
    tl_query_measure_heaps(query);
    TlTable *table = describe(tl_table_new(query, fill_block, NULL, g_array_ref(query->heap_blocks)),
                              _("Allocated in this time, and not freed by its end"));
    if (query->snapshot->facts & TL_FACT_ALLOCATIONS && query->heap_uses->len > 0)
        table->empty_text = _("No block that was allocated here is left.");
    return table;
}

/* Heaps */

/* A heap that is only declared may have been used all the same, with the recording of that switched off. */
static bool has_allocations(const TlTable *table, const TlHeapUse *use)
{
    const TlEntity *heap = &table->query->snapshot->entities[use->heap];
    return heap->first_lane != TL_NO_ENTITY || tl_series_is_used(&heap->series);
}

static TlCell *add_bytes(TlTable *table, const char *key, const char *title, int64_t bytes, bool is_bound)
{
    TlCell *cell = tl_table_add_if(table, key, title, TL_CELL_NUMBER, bytes > 0 || !is_bound, bytes);
    cell->is_bound = is_bound;
    return cell;
}

static void add_use(TlTable *table, const TlHeapUse *use)
{
    const TlEntity *entity = &table->query->snapshot->entities[use->id];
    bool is_recorded = has_allocations(table, use);
    bool is_bound = use->lacks_sizes || !is_recorded;
    TlCell *peak = add_bytes(table, "peak", _("Peak Bytes"), use->peak, is_bound);
    peak->label = peak->is_known ? NULL : _("not recorded");
    bool has_peak = is_recorded && use->peak > 0;
    tl_table_add_time(table, "peak_time_ns", "peak_offset_ns", _("Peak At"), has_peak ? use->peak_ns : TL_TIME_MIN)
        ->target = tl_target_for_moment(has_peak ? use->heap : TL_NO_ENTITY, use->peak_ns);
    tl_table_add_if(table, "capacity", _("Capacity"), TL_CELL_NUMBER, entity->capacity > 0, entity->capacity);
    add_bytes(table, "used", _("In Use"), use->used, is_bound)->position = TL_POSITION_IF_ROOM;
    tl_table_add_if(table, "blocks_not_freed", _("Blocks Not Freed"), TL_CELL_NUMBER, is_recorded,
                    (int64_t)use->n_blocks);
    add_bytes(table, "bytes_not_freed", _("Bytes Not Freed"), use->block_bytes, is_bound);
    tl_table_add_if(table, "failed", _("Failed"), TL_CELL_NUMBER, is_recorded, (int64_t)use->n_failures);
    tl_table_add_time(table, "first_failure_time_ns", "first_failure_offset_ns", _("First Failure"),
                      use->n_failures > 0 ? use->first_failure.range.start_ns : TL_TIME_MIN)
        ->target = use->first_failure;
    tl_table_add(table, "at_least", NULL, TL_CELL_FLAG, is_bound);
}

static TlTable *new_use_table(TlQuery *query, TlFillFunc fill, GArray *uses)
{
    return describe(tl_table_new(query, fill, NULL, uses),
                    _("Blocks from before the trace count only if the recorder gave their total"));
}

static TlTable *new_blocks_of(TlQuery *query, const TlHeapUse *use)
{
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(TlHeapBlock));
    if (use->n_blocks > 0)
        g_array_append_vals(blocks, &g_array_index(query->heap_blocks, TlHeapBlock, use->first_block), use->n_blocks);
    return tl_table_new(query, fill_block, NULL, blocks);
}

static void fill_heap(TlTable *table, const void *item)
{
    const TlHeapUse *use = item;
    tl_table_add_entity(table, "name", _("Heap"), use->heap);
    add_use(table, use);
    tl_table_add_table(table, "blocks", has_allocations(table, use) ? new_blocks_of(table->query, use) : NULL);
}

static TlTable *make_heaps(TlQuery *query)
{
    tl_query_measure_heaps(query);
    GArray *heaps = g_array_new(FALSE, FALSE, sizeof(TlHeapUse));
    for (guint i = 0; i < query->heap_uses->len; i++) {
        const TlHeapUse *use = &g_array_index(query->heap_uses, TlHeapUse, i);
        if (use->id == use->heap)
            g_array_append_vals(heaps, use, 1);
    }
    return new_use_table(query, fill_heap, heaps);
}

static void fill_heap_user(TlTable *table, const void *item)
{
    const TlHeapUse *use = item;
    tl_table_add_entity(table, "heap", _("Heap"), use->heap);
    if (use->id == use->heap)
        tl_table_add_text(table, "task", _("Allocated By"), NULL)->label = _("All");
    else
        add_allocator(table, table->query->snapshot->entities[use->id].number);
    tl_table_add(table, "is_total", NULL, TL_CELL_FLAG, use->id == use->heap);
    add_use(table, use);
}

static TlTable *make_heap_users(TlQuery *query)
{
    tl_query_measure_heaps(query);
    return new_use_table(query, fill_heap_user, g_array_ref(query->heap_uses));
}

/* Stacks */

typedef struct {
    TlEntityId task;
    TlTally samples;
} Stack;

static void fill_stack(TlTable *table, const void *item)
{
    const Stack *stack = item;
    int64_t unit = table->query->snapshot->stack_unit_bytes;
    int64_t least = CLAMP(stack->samples.peak, INT32_MIN, (int64_t)UINT32_MAX);
    bool is_sampled = stack->samples.count > 0;
    tl_table_add_entity(table, "task", _("Task"), stack->task);
    tl_table_add_if(table, "least_free_bytes", _("Least Free Bytes"), TL_CELL_NUMBER, is_sampled && unit > 0,
                    least * unit);
    tl_table_add_if(table, "least_free",
                    unit == 1  ? NULL
                    : unit > 1 ? _("In Words")
                               : _("Least Free Stack"),
                    TL_CELL_NUMBER, is_sampled, least);
    int64_t size = table->query->snapshot->entities[stack->task].capacity;
    tl_table_add_if(table, "size_bytes", _("Stack Size"), TL_CELL_NUMBER, size > 0, size);
    tl_table_add_share(table, "most_used_ppb", _("Most Used"), CLAMP(size - least * unit, 0, size),
                       is_sampled && unit > 0 ? size : 0);
    tl_table_add_time(table, "time_ns", "offset_ns", _("Seen At"), is_sampled ? stack->samples.peak_ns : TL_TIME_MIN)
        ->target = tl_target_for_moment(is_sampled ? stack->task : TL_NO_ENTITY, stack->samples.peak_ns);
    tl_table_add(table, "samples", _("Samples"), TL_CELL_NUMBER, (int64_t)stack->samples.count);
    table->rank = is_sampled ? -least : INT64_MIN;
}

static TlTable *make_stacks(TlQuery *query)
{
    g_autoptr(GArray) lanes = tl_snapshot_list(query->snapshot, TL_ENTITY_STACK_LANE);
    g_autofree TlTally *tallies = lanes->len > 0 ? tl_query_dup_tallies(query) : NULL;
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
    for (guint i = 0; tallies != NULL && i < lanes->len; i++) {
        TlEntityId lane = g_array_index(lanes, TlEntityId, i);
        Stack stack = { query->snapshot->entities[lane].parent, tallies[lane] };
        g_array_append_val(stacks, stack);
    }
    TlTable *table = tl_table_new(query, fill_stack, NULL, stacks);
    table->empty_text = _("No stack samples were recorded. Turn on the recorder’s stack monitor.");
    table->remark =
        g_strdup(query->snapshot->stack_unit_bytes > 0
                     ? _("A task that was not sampled is not listed")
                     : _("In the kernel’s own unit, bytes or words. A task that was not sampled is not listed"));
    return table;
}

const TlReport tl_memory_reports[] = {
    { "heaps", NULL, make_heaps },
    { "heap_users", N_("Heaps"), make_heap_users },
    { "blocks", N_("Blocks Not Freed"), make_blocks },
    { "stacks", N_("Stacks"), make_stacks },
    { NULL },
};
