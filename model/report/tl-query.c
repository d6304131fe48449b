#include "tl-query.h"

TlQuery *tl_query_new(TlSnapshot *snapshot, TlRange range)
{
    TlQuery *self = g_atomic_rc_box_new0(TlQuery);
    self->snapshot = tl_snapshot_ref(snapshot);
    self->range = tl_range_clip(range, snapshot->range);
    return self;
}

TlQuery *tl_query_new_for_analysis(TlAnalysis *analysis)
{
    TlQuery *self = tl_query_new(analysis->snapshot, analysis->range);
    self->analysis = tl_analysis_ref(analysis);
    return self;
}

TlQuery *tl_query_ref(TlQuery *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlQuery *self = data;
    g_clear_pointer(&self->heap_blocks, g_array_unref);
    g_clear_pointer(&self->heap_uses, g_array_unref);
    g_clear_pointer(&self->cpu_use, tl_cpu_use_free);
    g_clear_pointer(&self->stats, tl_stats_free);
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    g_clear_pointer(&self->tasks, g_hash_table_unref);
    g_free(self->path);
    tl_snapshot_unref(self->snapshot);
}

void tl_query_unref(TlQuery *self)
{
    g_atomic_rc_box_release_full(self, clear);
}
