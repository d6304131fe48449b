#include "tl-cpu-use.h"

typedef struct {
    TlSeriesCursor cursor;
    TlEntityId cpu, task; /* the task that has it, also under an interrupt */
} Lane;

static void add_time(int64_t *sum_ns, int64_t ns)
{
    *sum_ns += MIN(ns, INT64_MAX - *sum_ns);
}

static void count_interval(TlCpuUse *self, Lane *lane, TlRange range, TlEntityId *last_cpus)
{
    const TlInterval *interval = &lane->cursor.interval;
    TlEntityId holder = interval->value;
    int64_t ns = tl_range_length(tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, range));
    add_time(&self->total_ns, ns);
    add_time(tl_state_is_busy(interval->state)  ? &self->by_entity[holder].ns
             : interval->state == TL_STATE_IDLE ? &self->idle_ns
                                                : &self->unknown_ns,
             ns);
    if (interval->state == TL_STATE_IRQ || interval->state == TL_STATE_SOFTIRQ || holder == lane->task)
        return;

    lane->task = holder;
    if (holder != TL_NO_ENTITY && interval->start_ns >= range.start_ns) {
        bool migrates = last_cpus[holder] != TL_NO_ENTITY && last_cpus[holder] != lane->cpu;
        const TlEntityId counted[] = { holder, lane->cpu };
        for (size_t i = 0; i < G_N_ELEMENTS(counted); i++) {
            self->by_entity[counted[i]].n_switches++;
            self->by_entity[counted[i]].n_migrations += migrates;
        }
    }
    last_cpus[holder] = lane->cpu;
}

/* The lanes are a heap by the start of their intervals, since a migration shows only in time order. */
static void sift_down(Lane **heap, size_t length, size_t i)
{
    for (size_t child = 2 * i + 1; child < length; i = child, child = 2 * i + 1) {
        child +=
            child + 1 < length && heap[child + 1]->cursor.interval.start_ns < heap[child]->cursor.interval.start_ns;
        if (heap[i]->cursor.interval.start_ns <= heap[child]->cursor.interval.start_ns)
            return;
        Lane *lane = heap[i];
        heap[i] = heap[child];
        heap[child] = lane;
    }
}

TlCpuUse *tl_cpu_use_new(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress)
{
    TlCpuUse *self = g_new0(TlCpuUse, 1);
    self->by_entity = g_new0(TlCpuUser, snapshot->n_entities);
    range = tl_range_clip(range, snapshot->range);
    g_autoptr(GArray) cpus = tl_snapshot_list(snapshot, TL_ENTITY_CPU);
    g_autofree TlEntityId *last_cpus = g_new0(TlEntityId, snapshot->n_entities);
    g_autofree Lane *lanes = g_new0(Lane, cpus->len);
    g_autofree Lane **heap = g_new0(Lane *, cpus->len);
    size_t length = cpus->len;
    for (size_t i = length; i-- > 0;) {
        lanes[i].cpu = g_array_index(cpus, TlEntityId, i);
        tl_series_cursor_init(&lanes[i].cursor, &snapshot->entities[lanes[i].cpu].series, range.start_ns);
        heap[i] = &lanes[i];
        sift_down(heap, length, i);
    }
    while (length > 0 && !tl_progress_is_cancelled(progress)) {
        count_interval(self, heap[0], range, last_cpus);
        if (heap[0]->cursor.interval.end_ns > range.end_ns || !tl_series_cursor_next(&heap[0]->cursor))
            heap[0] = heap[--length];
        sift_down(heap, length, 0);
    }
    return self;
}

void tl_cpu_use_free(TlCpuUse *self)
{
    g_free(self->by_entity);
    g_free(self);
}
