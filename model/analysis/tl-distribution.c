#include "tl-distribution.h"

static void add_to(TlBucket *bucket, const TlSample *sample)
{
    if (bucket->count == 0 || sample->ns < bucket->min.ns)
        bucket->min = *sample;
    if (bucket->count == 0 || sample->ns > bucket->max.ns)
        bucket->max = *sample;
    bucket->count++;
}

static void add(const TlSample *sample, void *data)
{
    TlDistribution *self = data;
    if (sample->metric != self->metric)
        return;
    int64_t slice_ns = tl_range_length(self->range) / TL_DISTRIBUTION_N_SLICES + 1;
    int64_t slice = (sample->range.start_ns - self->range.start_ns) / slice_ns;
    add_to(&self->slices[CLAMP(slice, 0, TL_DISTRIBUTION_N_SLICES - 1)], sample);
    int64_t bin = (sample->ns - self->spread.min.ns) / self->bin_ns; /* the spread may lag behind a growing trace */
    add_to(&self->bins[CLAMP(bin, 0, TL_DISTRIBUTION_N_BINS - 1)], sample);
}

TlDistribution *tl_distribution_new(const TlSnapshot *snapshot, const TlTiming *timing, TlMetric metric,
                                    const TlProgress *progress)
{
    TlDistribution *self = g_new0(TlDistribution, 1);
    self->subject = timing->subject;
    self->metric = metric;
    self->spread = timing->spreads[metric];
    self->range = snapshot->range;
    self->bin_ns = (self->spread.max.ns - self->spread.min.ns) / TL_DISTRIBUTION_N_BINS + 1;
    tl_sampling_run(&(TlSampling){ snapshot, timing->subject, timing->period_ns, add, self, progress });
    return self;
}
