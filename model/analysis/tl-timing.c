#include "tl-timing.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_KEPT_PERIODS = 4096,
    ON_PERIOD_PARTS = 20,
};

/* The greatest values so far. When the array is twice full, the smaller half goes, and sets the bar for newcomers. */
typedef struct {
    GArray *values; /* int64_t */
    guint n_wanted;
    int64_t bar;
} Greatest;

typedef struct {
    TlTiming *timing;
    long double sums[TL_N_METRICS];
    Greatest greatest[TL_N_METRICS];
    GArray *periods; /* int64_t: every `period_stride`th */
    uint64_t period_stride;
    int64_t worst_bar;
} Gathering;

static int compare_falling(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first < second) - (first > second);
}

static void greatest_add(Greatest *self, int64_t value)
{
    if (value <= self->bar)
        return;
    g_array_append_val(self->values, value);
    if (self->values->len < 2 * self->n_wanted)
        return;
    g_array_sort(self->values, compare_falling);
    g_array_set_size(self->values, self->n_wanted);
    self->bar = g_array_index(self->values, int64_t, self->n_wanted - 1);
}

/* The sort is stable, so the earlier of equals comes first. */
static int compare_worst(const void *a, const void *b)
{
    return compare_falling(&((const TlSample *)a)->ns, &((const TlSample *)b)->ns);
}

static void trim_worst(Gathering *self)
{
    GArray *worst = self->timing->worst;
    g_array_sort(worst, compare_worst);
    if (worst->len < TL_TIMING_MOST_WORST)
        return;
    g_array_set_size(worst, TL_TIMING_MOST_WORST);
    self->worst_bar = g_array_index(worst, TlSample, worst->len - 1).ns;
}

static void keep_period(Gathering *self, int64_t ns, uint64_t index)
{
    if (index % self->period_stride != 0)
        return;
    if (self->periods->len == MOST_KEPT_PERIODS) {
        for (size_t i = 0; i < MOST_KEPT_PERIODS / 2; i++)
            g_array_index(self->periods, int64_t, i) = g_array_index(self->periods, int64_t, 2 * i);
        g_array_set_size(self->periods, MOST_KEPT_PERIODS / 2);
        self->period_stride *= 2;
    }
    g_array_append_val(self->periods, ns);
}

static void gather(const TlSample *sample, void *data)
{
    Gathering *self = data;
    TlSpread *spread = &self->timing->spreads[sample->metric];
    if (spread->count == 0 || sample->ns < spread->min.ns)
        spread->min = *sample;
    if (spread->count == 0 || sample->ns > spread->max.ns)
        spread->max = *sample;
    if (sample->metric == TL_METRIC_PERIOD)
        keep_period(self, sample->ns, spread->count);
    spread->count++;
    self->sums[sample->metric] += sample->ns;
    greatest_add(&self->greatest[sample->metric], sample->ns);

    if ((sample->metric == TL_METRIC_RESPONSE || sample->metric == TL_METRIC_DURATION) &&
        sample->ns > self->worst_bar) {
        g_array_append_vals(self->timing->worst, sample, 1);
        if (self->timing->worst->len == 2 * TL_TIMING_MOST_WORST)
            trim_worst(self);
    }
}

static void gather_jitter(const TlSample *sample, void *data)
{
    Gathering *self = data;
    if (sample->metric != TL_METRIC_JITTER)
        return;
    self->timing->n_on_period += sample->ns <= self->timing->period_ns / ON_PERIOD_PARTS;
    gather(sample, self);
}

/* No metric has more samples than this. */
static uint64_t count_steps(const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *entity = &snapshot->entities[id];
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &entity->series, TL_TIME_MAX - 1);
    uint64_t n_wakes = entity->kind == TL_ENTITY_INTERRUPT ? entity->mentions.length : 0;
    return MAX(MAX(entity->entries.length, n_wakes), cursor.index / 2 + 1);
}

static void sum_up(Gathering *self, TlMetric metric)
{
    TlSpread *spread = &self->timing->spreads[metric];
    GArray *values = self->greatest[metric].values;
    if (spread->count == 0)
        return;
    spread->mean_ns = llroundl(self->sums[metric] / spread->count);
    g_array_sort(values, compare_falling);
    spread->p99_ns = g_array_index(values, int64_t, MIN(spread->count / 100, values->len - 1));
}

static void measure(Gathering *self, const TlSnapshot *snapshot, TlTiming *timing, const TlProgress *progress)
{
    self->timing = timing;
    self->period_stride = 1;
    self->worst_bar = -1;
    g_array_set_size(self->periods, 0);
    guint n_wanted = (guint)MIN(count_steps(snapshot, timing->subject) / 100 + 1, G_MAXINT / 2);
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        self->sums[metric] = 0;
        self->greatest[metric] = (Greatest){ g_array_set_size(self->greatest[metric].values, 0), n_wanted, -1 };
    }

    TlSampling sampling = { snapshot, timing->subject, .func = gather, .data = self, .progress = progress };
    tl_sampling_run(&sampling);
    timing->n_instances = sampling.n_instances;
    timing->n_left_out = sampling.n_left_out;
    timing->unfinished = sampling.unfinished;
    trim_worst(self);
    if (self->periods->len > 0) {
        g_array_sort(self->periods, compare_falling);
        sampling.period_ns = timing->period_ns = g_array_index(self->periods, int64_t, self->periods->len / 2);
        sampling.func = gather_jitter;
        tl_sampling_run(&sampling);
    }
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        sum_up(self, metric);
        timing->spreads[metric].open = sampling.open[metric];
    }
}

static void clear_timing(void *timing)
{
    g_array_unref(((TlTiming *)timing)->worst);
}

GArray *tl_timing_list(const TlSnapshot *snapshot, TlProgress *progress)
{
    GArray *timings = g_array_new(FALSE, FALSE, sizeof(TlTiming));
    g_array_set_clear_func(timings, clear_timing);
    uint64_t n_steps = 0;
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        TlEntityKind kind = snapshot->entities[id].kind;
        if (kind != TL_ENTITY_TASK &&
            (kind != TL_ENTITY_INTERRUPT || !tl_snapshot_has_interrupt_occurred(snapshot, id)))
            continue;
        g_array_append_vals(timings, &(TlTiming){ id, .worst = g_array_new(FALSE, FALSE, sizeof(TlSample)) }, 1);
        n_steps += count_steps(snapshot, id);
    }

    Gathering gathering = { .periods = g_array_new(FALSE, FALSE, sizeof(int64_t)) };
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        gathering.greatest[metric].values = g_array_new(FALSE, FALSE, sizeof(int64_t));
    uint64_t n_done = 0;
    for (guint i = 0; i < timings->len && !tl_progress_is_cancelled(progress); i++) {
        TlTiming *timing = &g_array_index(timings, TlTiming, i);
        measure(&gathering, snapshot, timing, progress);
        n_done += count_steps(snapshot, timing->subject);
        tl_progress_set(progress, (double)n_done / (double)n_steps);
    }
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        g_array_unref(gathering.greatest[metric].values);
    g_array_unref(gathering.periods);
    return timings;
}

static int compare_subject(const void *key, const void *timing)
{
    TlEntityId subject = ((const TlTiming *)timing)->subject;
    return (*(const TlEntityId *)key > subject) - (*(const TlEntityId *)key < subject);
}

const TlTiming *tl_timing_find(const GArray *timings, TlEntityId subject)
{
    return timings->len > 0 ? bsearch(&subject, timings->data, timings->len, sizeof(TlTiming), compare_subject) : NULL;
}

guint tl_timing_find_rank(const TlTiming *self, TlRange range)
{
    for (guint i = 0; i < self->worst->len; i++) {
        TlRange other = g_array_index(self->worst, TlSample, i).range;
        if (other.start_ns == range.start_ns && other.end_ns == range.end_ns)
            return i + 1;
    }
    return 0;
}

const char *tl_timing_explain_gap(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric)
{
    if (self->spreads[metric].count > 0)
        return NULL;
    bool is_of_task = tl_metric_get_subject_kind(metric) == TL_ENTITY_TASK;
    bool needs_wake_ups = metric == TL_METRIC_WAKE_DELAY || (is_of_task && metric != TL_METRIC_EXECUTION);
    if (!(snapshot->facts & TL_FACT_WAKE_UPS) && (needs_wake_ups || (is_of_task && self->n_instances == 0)))
        return _("not recorded");
    if (self->n_instances == 0)
        return is_of_task ? _("no whole job") : _("no whole run");
    if (metric == TL_METRIC_WAKE_DELAY)
        return _("woke no task");
    return tl_metric_is_of_jobs(metric) ? _("not recorded") : _("too few");
}
