#include "tl-stats.h"

/* Totals over many lanes can exceed what one lane can hold. */
static void add_time(TlCallStats *stats, int64_t ns)
{
    stats->total_ns += MIN(ns, INT64_MAX - stats->total_ns);
}

static GArray *sum_states(const TlSnapshot *snapshot, TlEntityKind kind, TlRange range)
{
    g_autoptr(GArray) ids = tl_snapshot_list(snapshot, kind);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(TlStateStats), ids->len);
    for (size_t i = 0; i < ids->len; i++) {
        TlStateStats row = { .entity = g_array_index(ids, TlEntityId, i) };
        row.times = tl_series_sum(&snapshot->entities[row.entity].series, range);
        g_array_append_val(rows, row);
    }
    return rows;
}

static TlCallStats sum_interrupt(const TlSnapshot *snapshot, TlEntityId id, TlRange range)
{
    const TlColumn *entries = &snapshot->entities[id].entries;
    size_t before = tl_column_count_until(entries, sizeof(int64_t), 0, range.start_ns - 1);
    return (TlCallStats){ id, tl_column_count_until(entries, sizeof(int64_t), before, range.end_ns) - before,
                          tl_snapshot_sum_busy_time(snapshot, id, range) };
}

static void add_interrupt(TlStats *self, const TlSnapshot *snapshot, TlEntityId id)
{
    TlCallStats row = sum_interrupt(snapshot, id, self->range);
    if (tl_snapshot_has_interrupt_occurred(snapshot, id))
        g_array_append_val(self->interrupts, row);
}

GArray *tl_stats_list_cpu_users(const TlSnapshot *snapshot, TlRange range)
{
    GArray *users = g_array_new(FALSE, FALSE, sizeof(TlCallStats));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        TlCallStats user = { id, .total_ns = tl_snapshot_sum_busy_time(snapshot, id, range) };
        if (user.total_ns > 0)
            g_array_append_val(users, user);
    }
    return users;
}

static void add_counter(TlStats *self, const TlSnapshot *snapshot, TlEntityId id)
{
    const TlSeries *series = &snapshot->entities[id].series;
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    tl_series_cursor_init_before(&cursor, series, self->range.start_ns);
    bool began_before = cursor.interval.start_ns < self->range.start_ns;
    tl_series_cursor_summarize(&cursor, (TlRange){ self->range.start_ns, self->range.end_ns + 1 }, &summary);
    if (summary.min > summary.max)
        return;
    TlCounterStats row = { id, summary.n_intervals - began_before, cursor.interval.value, summary.min, summary.max };
    g_array_append_val(self->counters, row);
}

static void add_call(TlCallStats *stats, TlRange call, bool begins, TlRange range)
{
    stats->count += begins && call.start_ns >= range.start_ns;
    add_time(stats, tl_range_length(tl_range_clip(call, range)));
}

static void add_nested_calls(TlCallStats *by_entity, const TlSeries *lane, TlRange range)
{
    TlSeriesCursor cursor;
    const TlInterval *call = &cursor.interval;
    tl_series_cursor_init_before(&cursor, lane, range.start_ns);
    while (call->start_ns <= range.end_ns) {
        if (call->state == TL_REGION_ENTERED || call->state == TL_REGION_CONTINUED)
            add_call(&by_entity[call->value], (TlRange){ call->start_ns, call->end_ns },
                     call->state == TL_REGION_ENTERED, range);
        if (!tl_series_cursor_next(&cursor))
            break;
    }
}

static void add_intervals(TlCallStats *stats, const TlSpans *spans, TlRange range)
{
    size_t length = tl_spans_get_length(spans);
    for (size_t i = 0; (i = tl_spans_find(spans, i, range)) < length; i++) {
        const TlSpan *span = tl_spans_get(spans, i);
        add_call(stats, (TlRange){ span->start_ns, span->end_ns }, true, range);
    }
}

static void add_regions(TlStats *self, const TlSnapshot *snapshot)
{
    g_autofree TlCallStats *by_entity = g_new0(TlCallStats, snapshot->n_entities);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *entity = &snapshot->entities[id];
        if (entity->kind == TL_ENTITY_REGION_LANE)
            add_nested_calls(by_entity, &entity->series, self->range);
        else if (entity->kind == TL_ENTITY_REGION)
            add_intervals(&by_entity[id], &entity->spans, self->range);
    }

    g_autoptr(GHashTable) rows_by_name = g_hash_table_new(NULL, NULL);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        if (by_entity[id].count == 0 && by_entity[id].total_ns == 0)
            continue;
        char *name = (char *)snapshot->entities[id].recorded_name;
        if (!g_hash_table_contains(rows_by_name, name)) {
            g_hash_table_insert(rows_by_name, name, GUINT_TO_POINTER(self->regions->len));
            g_array_append_vals(self->regions, &(TlCallStats){ .entity = id }, 1);
        }
        size_t index = GPOINTER_TO_UINT(g_hash_table_lookup(rows_by_name, name));
        TlCallStats *row = &g_array_index(self->regions, TlCallStats, index);
        row->count += by_entity[id].count;
        add_time(row, by_entity[id].total_ns);
    }
}

TlStats *tl_stats_new(const TlSnapshot *snapshot, TlRange range)
{
    TlStats *self = g_new0(TlStats, 1);
    self->range = tl_range_clip(range, snapshot->range);
    self->coverage = tl_coverage_measure(snapshot, self->range);
    self->cpus = sum_states(snapshot, TL_ENTITY_CPU, self->range);
    self->tasks = sum_states(snapshot, TL_ENTITY_TASK, self->range);
    self->interrupts = g_array_new(FALSE, FALSE, sizeof(TlCallStats));
    self->regions = g_array_new(FALSE, FALSE, sizeof(TlCallStats));
    self->counters = g_array_new(FALSE, FALSE, sizeof(TlCounterStats));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        if (snapshot->entities[id].kind == TL_ENTITY_INTERRUPT)
            add_interrupt(self, snapshot, id);
        else if (snapshot->entities[id].kind == TL_ENTITY_COUNTER)
            add_counter(self, snapshot, id);
    }
    add_regions(self, snapshot);
    return self;
}

void tl_stats_free(TlStats *self)
{
    g_array_unref(self->cpus);
    g_array_unref(self->tasks);
    g_array_unref(self->interrupts);
    g_array_unref(self->regions);
    g_array_unref(self->counters);
    g_free(self);
}
