#include "tl-distribution.h"

#include "tl-calls.h"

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

static TlDistribution *new_empty(const TlSnapshot *snapshot, const TlSpread *spread, TlMetric metric)
{
    TlDistribution *self = g_new0(TlDistribution, 1);
    self->metric = metric;
    self->spread = *spread;
    self->range = snapshot->range;
    self->bin_ns = (spread->max.ns - spread->min.ns) / TL_DISTRIBUTION_N_BINS + 1;
    return self;
}

TlDistribution *tl_distribution_new(const TlSnapshot *snapshot, const TlTiming *timing, TlMetric metric,
                                    const TlProgress *progress)
{
    TlDistribution *self = new_empty(snapshot, &timing->spreads[metric], metric);
    tl_sampling_run(&(TlSampling){
        snapshot, timing->subject, timing->period_ns, add, self, progress, .is_by_start = timing->is_by_start,
        .waits_until_ns = metric == TL_METRIC_CPU_WAIT ? &timing->first_activation_ns : NULL });
    return self;
}

typedef struct {
    TlDistribution *distribution;
    const TlSnapshot *snapshot;
    const char *name;
} CallFilter;

static void add_call(const TlCall *call, void *data)
{
    const CallFilter *filter = data;
    TlSample sample = tl_call_get_sample(call, filter->distribution->metric);
    if (call->outcome == TL_CALL_WHOLE &&
        (call->interval != NULL || filter->snapshot->entities[call->region].recorded_name == filter->name))
        add(&sample, filter->distribution);
}

TlDistribution *tl_distribution_new_for_region(const TlSnapshot *snapshot, const TlRegionTiming *region,
                                               TlMetric metric, const TlProgress *progress)
{
    TlDistribution *self = new_empty(snapshot, tl_region_get_spread(region, metric), metric);
    TlCallQuery query = { snapshot, add_call, &(CallFilter){ self, snapshot, region->name }, progress };
    g_autoptr(GArray) walks = g_array_new(FALSE, FALSE, sizeof(TlCallWalk));
    if (region->interval != NULL)
        tl_interval_walk_on(&(TlCallWalk){ 0 }, region->interval, &query, TL_TIME_MAX);
    else
        tl_calls_walk_on(walks, &query, TL_TIME_MAX);
    return self;
}
