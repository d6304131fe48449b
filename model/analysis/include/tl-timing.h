/* The samples of each task and interrupt, summed up. */
#pragma once

#include "tl-samples.h"

enum {
    TL_TIMING_MOST_WORST = 100,
};

/* Without samples, `count` is 0 and the rest means nothing: the trace did not record it. */
typedef struct {
    uint64_t count;
    TlSample min, max; /* the earliest of equals */
    int64_t mean_ns;   /* to the nearest */
    int64_t p99_ns;    /* the smallest sample that 99% do not exceed */

    /* As in TlBounds, whatever the count. They are in no figure above. */
    TlSample open;
    int64_t most_ns;
    TlJobDoubt doubt;
} TlSpread;

/* The worst that the trace shows, which may be something that it cuts short; or NULL. */
const TlSample *tl_spread_get_worst(const TlSpread *self);

/* Whether the worst is known to be only a lower bound. */
bool tl_spread_is_bound(const TlSpread *self, const TlSnapshot *snapshot);

typedef struct {
    TlEntityId subject;
    uint64_t n_instances, n_left_out, n_sequels, n_ran_on; /* as in TlSampling */
    uint64_t n_activations;                                /* of the whole jobs, at most */
    int64_t unfinished_ns;
    TlHabit habit;
    const TlSpread *spreads; /* by metric */
    int64_t period_ns;       /* the median; beyond 4,096 periods, of an even sample of them */
    uint64_t n_on_period;    /* periods within 5% of that */
    GArray *worst; /* TlSample: the longest responses, or for an interrupt durations; the longest first. That may be a
                      bound */
    bool is_by_start; /* the trace has no activations, so its periods are from start to start. No rule goes by them */
    int64_t first_activation_ns; /* or TL_TIME_MAX */
} TlTiming;

/* May be NULL. */
const TlTiming *tl_timing_find(const GArray *timings, TlEntityId subject);

/* The place of a job among the worst, from 1; or 0. The second is for any list of TlSample. */
guint tl_timing_find_rank(const TlTiming *self, TlRange range);
guint tl_samples_find_rank(const GArray *samples, TlRange range);

/* Why a metric has no samples, as a translated phrase such as "not recorded"; NULL if it has some. */
const char *tl_timing_explain_gap(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric);

/* Returns: (transfer full): translated; that, or what else the figures of a metric do not say; or NULL. */
char *tl_timing_dup_note(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric);
