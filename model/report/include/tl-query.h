/* What reports are asked about: a trace, a range of it, and perhaps only some of its tasks. Use it from one thread at a
 * time. */
#pragma once

#include "tl-analysis.h"
#include "tl-cpu-use.h"
#include "tl-stats.h"

typedef struct {
    TlSnapshot *snapshot;
    TlRange range;              /* within the trace */
    GHashTable *tasks;          /* owned: the ids that are asked about, or NULL for all */
    char *path;                 /* owned: the one chain that is asked about, or NULL for those that are found */
    TlAnalysis *analysis;       /* only the reports on timing, findings, rules and changes need one */
    const TlProgress *progress; /* may be NULL; it must last while reports are made, not while they are read */

    /* What several reports share. The first that needs one works it out. */
    TlStats *stats;
    TlCpuUse *cpu_use;
    GArray *heap_uses, *heap_blocks;
} TlQuery;

TlQuery *tl_query_new(TlSnapshot *snapshot, TlRange range);
TlQuery *tl_query_new_for_analysis(TlAnalysis *analysis);
TlQuery *tl_query_ref(TlQuery *self);
void tl_query_unref(TlQuery *self);

static inline bool tl_query_wants_task(const TlQuery *self, TlEntityId task)
{
    return self->tasks == NULL || g_hash_table_contains(self->tasks, GUINT_TO_POINTER(task));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlQuery, tl_query_unref)
