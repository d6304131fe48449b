/* Sums up a subject's samples as they come. A zeroed one is empty. */
#pragma once

#include "tl-greatest.h"
#include "tl-timing.h"

typedef struct {
    TlSpread spreads[TL_N_METRICS]; /* only their counts and extremes */
    __int128 sums[TL_N_METRICS];
    TlGreatest greatest[TL_N_METRICS];
    GArray *periods; /* int64_t: an even sample of them, or NULL */
    unsigned n_period_halvings;
    GArray *worst;        /* TlSample: the longest responses or durations in no order, or NULL */
    TlSample least_worst; /* what the next must beat to be among those; its lane is none while there is room */
    uint64_t n_on_period;

    /* Settings */
    size_t n_greatest; /* kept of each metric; 0 for none */
    int64_t period_ns; /* of the jitter */
} TlGathering;

/* Functions for a TlSampling. The second takes only the samples of jitter. */
void tl_gathering_add(const TlSample *sample, void *gathering);
void tl_gathering_add_jitter(const TlSample *sample, void *gathering);

/* The copy has none of the greatest values, unless @with_greatest. */
TlGathering tl_gathering_copy(const TlGathering *self, bool with_greatest);
void tl_gathering_clear(TlGathering *self);

/* 0 if there are none. It leaves the periods out of order, so nothing can be added afterwards. */
int64_t tl_gathering_find_median_period(TlGathering *self);

/* Returns: (transfer full): the worst and @extra, which may be NULL, as TlTiming has them. */
GArray *tl_gathering_take_worst(TlGathering *self, const TlSample *extra);

/* Whether a subject's worst jobs or runs go by this metric. */
static inline bool tl_metric_is_ranked(TlMetric metric)
{
    return metric == TL_METRIC_RESPONSE || metric == TL_METRIC_DURATION;
}
