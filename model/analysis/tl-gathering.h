/* Sums up a subject's samples as they come. A zeroed one is empty. */
#pragma once

#include "tl-greatest.h"
#include "tl-sampler.h"
#include "tl-timing.h"

static inline bool tl_sample_is_worse(const TlSample *a, const TlSample *b)
{
    return a->ns > b->ns || (a->ns == b->ns && tl_sample_is_earlier(a, b));
}

/* Counts a whole sample, and keeps it if it is an extreme. */
static inline void tl_spread_add(TlSpread *self, const TlSample *sample)
{
    if (self->count == 0 || sample->ns < self->min.ns ||
        (sample->ns == self->min.ns && tl_sample_is_earlier(sample, &self->min)))
        self->min = *sample;
    if (self->count == 0 || tl_sample_is_worse(sample, &self->max))
        self->max = *sample;
    self->count++;
}

/* Fills in the mean and the percentile, after the last sample. */
void tl_spread_conclude(TlSpread *self, __int128 sum, int64_t p99_ns);

/* Removes each TlSample that ends before @time_ns. */
void tl_samples_drop_before(GArray *samples, int64_t time_ns);

/* The longest samples. */
typedef struct {
    GArray *samples; /* TlSample in no order, or NULL */
    TlSample least;  /* what the next must beat to be among those; its lane is none while there is room */
} TlWorst;

void tl_worst_add(TlWorst *self, const TlSample *sample);

/* Returns: (transfer full): them and @extra, which may be NULL, as TlTiming has them. */
GArray *tl_worst_take(TlWorst *self, const TlSample *extra);

typedef struct {
    TlSpread spreads[TL_N_METRICS]; /* only their counts and extremes */
    __int128 sums[TL_N_METRICS];
    TlGreatest greatest[TL_N_METRICS];
    GArray *periods; /* int64_t: an even sample of them, or NULL */
    unsigned n_period_halvings;
    TlWorst worst; /* responses or durations */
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

/* Whether a subject's worst jobs or runs go by this metric. */
static inline bool tl_metric_is_ranked(TlMetric metric)
{
    return metric == TL_METRIC_RESPONSE || metric == TL_METRIC_DURATION;
}
