/* The calls of each region, summed up: runnables, system calls, MPI calls, intervals and markers, and the intervals
 * that rules define. Regions of one name count together. */
#pragma once

#include "tl-rules.h"

/* The calls that one task made. */
typedef struct {
    TlEntityId task; /* or an interrupt; none if the trace does not say */
    uint64_t count;  /* of whole calls, as are the times */
    int64_t total_ns, self_ns, min_ns;
    TlSample worst; /* it has a doubt if it is cut off */
} TlRegionShare;

/* The calls that break one rule. */
typedef struct {
    const TlRule *rule;
    uint64_t count;
    GArray *samples; /* TlSample of the first so many, or NULL */
} TlRegionMisses;

typedef struct {
    const char *name;       /* as recorded; the same pointer in every analysis of one trace with the same rules */
    TlEntityId entity;      /* the first of that name; none for an interval of the rules */
    const TlRule *interval; /* that defines it, or NULL */
    uint64_t n_left_out;    /* calls that cross a loss */
    int64_t total_ns, total_self_ns;
    int64_t unfinished_ns; /* the start of the oldest call that has not ended, or TL_TIME_MAX */
    TlSpread duration, self_time;
    GArray *worst;  /* TlSample: the longest calls, the longest first. That may be a bound */
    GArray *shares; /* TlRegionShare, by task */
    GArray *misses; /* TlRegionMisses for each rule that concerns it, or NULL */
} TlRegionTiming;

static inline const TlSpread *tl_region_get_spread(const TlRegionTiming *self, TlMetric metric)
{
    return metric == TL_METRIC_SELF_TIME ? &self->self_time : &self->duration;
}

/* The region of the call that @lane shows over @range; or NULL. */
const TlRegionTiming *tl_regions_find_call(const GArray *regions, const TlSnapshot *snapshot, TlEntityId lane,
                                           TlRange range);

/* Returns: (transfer full): translated; what the figures of a metric do not say; or NULL. */
char *tl_region_dup_note(const TlSnapshot *snapshot, const TlRegionTiming *self, TlMetric metric);
