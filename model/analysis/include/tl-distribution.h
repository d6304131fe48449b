/* The samples of one metric, laid out for a histogram and for a plot over time. Its size does not depend on theirs. */
#pragma once

#include "tl-regions.h"

enum {
    TL_DISTRIBUTION_N_BINS = 40,
    TL_DISTRIBUTION_N_SLICES = 2048,
};

typedef struct {
    uint64_t count;
    TlSample min, max;
} TlBucket;

typedef struct {
    TlMetric metric;
    TlSpread spread;
    TlRange range;  /* which the slices divide */
    int64_t bin_ns; /* the bins begin at the minimum */
    TlBucket bins[TL_DISTRIBUTION_N_BINS];
    TlBucket slices[TL_DISTRIBUTION_N_SLICES]; /* by where a sample's range begins */
} TlDistribution;

/* Free it with g_free(). @timing must be of this snapshot. */
TlDistribution *tl_distribution_new(const TlSnapshot *snapshot, const TlTiming *timing, TlMetric metric,
                                    const TlProgress *progress);
TlDistribution *tl_distribution_new_for_region(const TlSnapshot *snapshot, const TlRegionTiming *region,
                                               TlMetric metric, const TlProgress *progress);
