/* The samples of each task and interrupt, summed up. */
#pragma once

#include "tl-samples.h"

enum {
    TL_TIMING_MOST_WORST = 100,
};

/* Without samples, `count` is 0 and the rest means nothing: the trace did not record it. */
typedef struct {
    uint64_t count;
    TlSample min, max; /* the first of equals */
    int64_t mean_ns;   /* to the nearest */
    int64_t p99_ns;    /* the smallest sample that 99% do not exceed */
    TlSample open;     /* as in TlSampling, whatever the count; it is in no other figure */
} TlSpread;

typedef struct {
    TlEntityId subject;
    uint64_t n_instances, n_left_out;
    TlJob unfinished;
    TlSpread spreads[TL_N_METRICS];
    int64_t period_ns;    /* the median; beyond 4,096 periods, of an even sample of them */
    uint64_t n_on_period; /* periods within 5% of that */
    GArray *worst;        /* TlSample: the longest responses, or for an interrupt durations; the longest first */
} TlTiming;

/* Returns: (transfer full): a TlTiming for each task, and for each interrupt that occurred, in the order of their ids.
 * Memory grows by a hundredth of the samples of one subject. */
GArray *tl_timing_list(const TlSnapshot *snapshot, TlProgress *progress);

/* May be NULL. */
const TlTiming *tl_timing_find(const GArray *timings, TlEntityId subject);

/* The place of a job among the worst, from 1; or 0. */
guint tl_timing_find_rank(const TlTiming *self, TlRange range);

/* Why a metric has no samples, as a translated phrase such as "not recorded"; NULL if it has some. */
const char *tl_timing_explain_gap(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric);
