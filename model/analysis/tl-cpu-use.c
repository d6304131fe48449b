#include "tl-cpu-use.h"

#include "tl-heap.h"

typedef struct {
    TlSeriesCursor cursor;
    TlEntityId cpu, task; /* the task that has it, also under an interrupt */
} Lane;

static void add_time(int64_t *sum_ns, int64_t ns)
{
    *sum_ns += MIN(ns, INT64_MAX - *sum_ns);
}

static bool is_interrupt(TlState state)
{
    return state == TL_STATE_IRQ || state == TL_STATE_SOFTIRQ;
}

/* Whether a range begins with a switch or a migration depends on what came before it, which these two look up. */
static TlEntityId find_task_before(const TlSnapshot *snapshot, TlEntityId cpu, int64_t time_ns)
{
    TlInterval earlier = tl_series_at(&snapshot->entities[cpu].series, time_ns - 1);
    while (is_interrupt(earlier.state) && earlier.start_ns > snapshot->range.start_ns)
        earlier = tl_series_at(&snapshot->entities[cpu].series, earlier.start_ns - 1);
    return is_interrupt(earlier.state) ? TL_NO_ENTITY : earlier.value;
}

static TlEntityId find_cpu_before(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns)
{
    while (time_ns > snapshot->range.start_ns && snapshot->cpus->len > 1) {
        TlInterval earlier = tl_series_at(&snapshot->entities[task].series, time_ns - 1);
        if (tl_state_is_busy(earlier.state))
            return tl_snapshot_find_cpu_of(snapshot, task, time_ns - 1);
        time_ns = earlier.start_ns;
    }
    return TL_NO_ENTITY;
}

static void count_interval(TlCpuUse *self, const TlSnapshot *snapshot, Lane *lane, TlRange range, TlEntityId *last_cpus)
{
    const TlInterval *interval = &lane->cursor.interval;
    TlEntityId holder = interval->value;
    int64_t ns = tl_range_length(tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, range));
    add_time(&self->total_ns, ns);
    add_time(tl_state_is_busy(interval->state)  ? &self->by_entity[holder].ns
             : interval->state == TL_STATE_IDLE ? &self->idle_ns
                                                : &self->unknown_ns,
             ns);
    if (is_interrupt(interval->state) || holder == lane->task)
        return;

    lane->task = holder;
    if (holder != TL_NO_ENTITY && interval->start_ns >= range.start_ns) {
        if (last_cpus[holder] == TL_NO_ENTITY)
            last_cpus[holder] = find_cpu_before(snapshot, holder, range.start_ns);
        bool migrates = last_cpus[holder] != TL_NO_ENTITY && last_cpus[holder] != lane->cpu;
        const TlEntityId counted[] = { holder, lane->cpu };
        for (size_t i = 0; i < G_N_ELEMENTS(counted); i++) {
            self->by_entity[counted[i]].n_switches++;
            self->by_entity[counted[i]].n_migrations += migrates;
        }
    }
    last_cpus[holder] = lane->cpu;
}

TlCpuUse *tl_cpu_use_new(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress)
{
    TlCpuUse *self = g_new0(TlCpuUse, 1);
    self->by_entity = g_new0(TlCpuUser, snapshot->n_entities);
    range = tl_range_clip(range, snapshot->range);
    g_autoptr(GArray) cpus = tl_snapshot_list(snapshot, TL_ENTITY_CPU);
    g_autofree TlEntityId *last_cpus = g_new0(TlEntityId, snapshot->n_entities);
    g_autofree Lane *lanes = g_new0(Lane, cpus->len);
    g_auto(TlHeap) heap = { 0 }; /* a migration shows only if the lanes are read in time order */
    for (size_t i = 0; i < cpus->len; i++) {
        lanes[i].cpu = g_array_index(cpus, TlEntityId, i);
        lanes[i].task = find_task_before(snapshot, lanes[i].cpu, range.start_ns);
        tl_series_cursor_init(&lanes[i].cursor, &snapshot->entities[lanes[i].cpu].series, range.start_ns);
        tl_heap_add(&heap, (TlHeapItem){ lanes[i].cursor.interval.start_ns, i });
    }
    while (heap.length > 0 && !tl_progress_is_cancelled(progress)) {
        size_t index = heap.items[0].id;
        TlSeriesCursor *cursor = &lanes[index].cursor;
        count_interval(self, snapshot, &lanes[index], range, last_cpus);
        if (cursor->interval.end_ns <= range.end_ns && tl_series_cursor_next(cursor))
            tl_heap_replace_first(&heap, (TlHeapItem){ cursor->interval.start_ns, index });
        else
            tl_heap_remove_first(&heap);
    }
    return self;
}

void tl_cpu_use_free(TlCpuUse *self)
{
    g_free(self->by_entity);
    g_free(self);
}
