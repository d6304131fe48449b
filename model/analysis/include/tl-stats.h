/* Exact totals over a range of a trace. A time is clipped to the range; a count is of what begins in it, both
 * ends included. */
#pragma once

#include "tl-evidence.h"

typedef struct {
    TlEntityId entity;
    TlStateTimes times;
} TlStateStats;

/* Of an interrupt, without the time under nested ones; or of all regions with one name, with what they call. */
typedef struct {
    TlEntityId entity;
    uint64_t count;
    int64_t total_ns;
} TlCallStats;

typedef struct {
    TlEntityId entity;
    uint64_t n_samples;
    int64_t last, min, max; /* these take in the value that holds when the range begins */
} TlCounterStats;

typedef struct {
    TlRange range;
    TlCoverage coverage;
    GArray *cpus, *tasks;         /* TlStateStats */
    GArray *interrupts, *regions; /* TlCallStats */
    GArray *counters;             /* TlCounterStats */
} TlStats;

/* Regions take time in proportion to their calls in the range; all else is logarithmic. */
TlStats *tl_stats_new(const TlSnapshot *snapshot, TlRange range);
void tl_stats_free(TlStats *self);

/* Returns: (transfer full): TlCallStats with the busy time of each task and interrupt that has any. Logarithmic. */
GArray *tl_stats_list_cpu_users(const TlSnapshot *snapshot, TlRange range);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlStats, tl_stats_free)
