#include "tl-gathering.h"

enum {
    MOST_KEPT_PERIODS = 4096,
    ON_PERIOD_PARTS = 20,
};

void tl_spread_conclude(TlSpread *self, __int128 sum, int64_t p99_ns)
{
    if (self->count == 0)
        return;
    self->mean_ns = (int64_t)((sum + self->count / 2) / self->count);
    self->p99_ns = MAX(self->min.ns, p99_ns);
}

void tl_samples_drop_before(GArray *samples, int64_t time_ns)
{
    guint n_kept = 0;
    for (guint i = 0; i < samples->len; i++)
        if (g_array_index(samples, TlSample, i).range.end_ns >= time_ns)
            g_array_index(samples, TlSample, n_kept++) = g_array_index(samples, TlSample, i);
    g_array_set_size(samples, n_kept);
}

static int compare_worst(const void *a, const void *b)
{
    return tl_sample_is_worse(b, a) - tl_sample_is_worse(a, b);
}

static void trim_worst(TlWorst *self)
{
    g_array_sort(self->samples, compare_worst);
    if (self->samples->len < TL_TIMING_MOST_WORST)
        return;
    g_array_set_size(self->samples, TL_TIMING_MOST_WORST);
    self->least = g_array_index(self->samples, TlSample, self->samples->len - 1);
}

static void keep_worst(TlWorst *self, const TlSample *sample)
{
    if (self->samples == NULL)
        self->samples = g_array_new(FALSE, FALSE, sizeof(TlSample));
    if (sample != NULL && g_array_append_vals(self->samples, sample, 1)->len == 2 * TL_TIMING_MOST_WORST)
        trim_worst(self);
}

void tl_worst_add(TlWorst *self, const TlSample *sample)
{
    if (self->least.lane == TL_NO_ENTITY || tl_sample_is_worse(sample, &self->least))
        keep_worst(self, sample);
}

GArray *tl_worst_take(TlWorst *self, const TlSample *extra)
{
    keep_worst(self, extra);
    trim_worst(self);
    return g_steal_pointer(&self->samples);
}

static void keep_period(TlGathering *self, int64_t ns, uint64_t index)
{
    if (index & ((UINT64_C(1) << self->n_period_halvings) - 1))
        return;
    if (self->periods == NULL)
        self->periods = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (self->periods->len == MOST_KEPT_PERIODS) {
        for (size_t i = 0; i < MOST_KEPT_PERIODS / 2; i++)
            g_array_index(self->periods, int64_t, i) = g_array_index(self->periods, int64_t, 2 * i);
        g_array_set_size(self->periods, MOST_KEPT_PERIODS / 2);
        self->n_period_halvings++;
    }
    g_array_append_val(self->periods, ns);
}

void tl_gathering_add(const TlSample *sample, void *gathering)
{
    TlGathering *self = gathering;
    TlSpread *spread = &self->spreads[sample->metric];
    if (sample->metric == TL_METRIC_PERIOD)
        keep_period(self, sample->ns, spread->count);
    tl_spread_add(spread, sample);
    self->sums[sample->metric] += sample->ns;
    if (self->n_greatest > 0)
        tl_greatest_add(&self->greatest[sample->metric], sample->ns, self->n_greatest);
    if (tl_metric_is_ranked(sample->metric))
        tl_worst_add(&self->worst, sample);
}

void tl_gathering_add_jitter(const TlSample *sample, void *gathering)
{
    TlGathering *self = gathering;
    if (sample->metric != TL_METRIC_JITTER)
        return;
    self->n_on_period += sample->ns <= self->period_ns / ON_PERIOD_PARTS;
    tl_gathering_add(sample, self);
}

TlGathering tl_gathering_copy(const TlGathering *self, bool with_greatest)
{
    TlGathering copy = *self;
    copy.periods = self->periods != NULL ? g_array_copy(self->periods) : NULL;
    copy.worst.samples = self->worst.samples != NULL ? g_array_copy(self->worst.samples) : NULL;
    copy.n_greatest = with_greatest ? self->n_greatest : 0;
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        copy.greatest[metric] = with_greatest ? tl_greatest_copy(&self->greatest[metric]) : (TlGreatest){ 0 };
    return copy;
}

void tl_gathering_clear(TlGathering *self)
{
    g_clear_pointer(&self->periods, g_array_unref);
    g_clear_pointer(&self->worst.samples, g_array_unref);
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        tl_greatest_clear(&self->greatest[metric]);
}

int64_t tl_gathering_find_median_period(TlGathering *self)
{
    if (self->periods == NULL)
        return 0;
    g_array_sort(self->periods, tl_compare_falling);
    return g_array_index(self->periods, int64_t, self->periods->len / 2);
}
