#include "tl-gathering.h"

#include "tl-sampler.h"

enum {
    MOST_KEPT_PERIODS = 4096,
    ON_PERIOD_PARTS = 20,
};

static inline bool is_worse(const TlSample *a, const TlSample *b)
{
    return a->ns > b->ns || (a->ns == b->ns && tl_sample_is_earlier(a, b));
}

static int compare_worst(const void *a, const void *b)
{
    return is_worse(b, a) - is_worse(a, b);
}

static void trim_worst(TlGathering *self)
{
    g_array_sort(self->worst, compare_worst);
    if (self->worst->len < TL_TIMING_MOST_WORST)
        return;
    g_array_set_size(self->worst, TL_TIMING_MOST_WORST);
    self->least_worst = g_array_index(self->worst, TlSample, self->worst->len - 1);
}

static void keep_worst(TlGathering *self, const TlSample *sample)
{
    if (self->worst == NULL)
        self->worst = g_array_new(FALSE, FALSE, sizeof(TlSample));
    if (sample != NULL && g_array_append_vals(self->worst, sample, 1)->len == 2 * TL_TIMING_MOST_WORST)
        trim_worst(self);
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
    if (spread->count == 0 || sample->ns < spread->min.ns ||
        (sample->ns == spread->min.ns && tl_sample_is_earlier(sample, &spread->min)))
        spread->min = *sample;
    if (spread->count == 0 || is_worse(sample, &spread->max))
        spread->max = *sample;
    if (sample->metric == TL_METRIC_PERIOD)
        keep_period(self, sample->ns, spread->count);
    spread->count++;
    self->sums[sample->metric] += sample->ns;
    if (self->n_greatest > 0)
        tl_greatest_add(&self->greatest[sample->metric], sample->ns, self->n_greatest);
    if (tl_metric_is_ranked(sample->metric) &&
        (self->least_worst.lane == TL_NO_ENTITY || is_worse(sample, &self->least_worst)))
        keep_worst(self, sample);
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
    copy.worst = self->worst != NULL ? g_array_copy(self->worst) : NULL;
    copy.n_greatest = with_greatest ? self->n_greatest : 0;
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        copy.greatest[metric] = with_greatest ? tl_greatest_copy(&self->greatest[metric]) : (TlGreatest){ 0 };
    return copy;
}

void tl_gathering_clear(TlGathering *self)
{
    g_clear_pointer(&self->periods, g_array_unref);
    g_clear_pointer(&self->worst, g_array_unref);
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

GArray *tl_gathering_take_worst(TlGathering *self, const TlSample *extra)
{
    keep_worst(self, extra);
    trim_worst(self);
    return g_steal_pointer(&self->worst);
}
