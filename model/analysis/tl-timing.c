#include "tl-timing.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KEPT_PERIODS = 4096,
    ON_PERIOD_PARTS = 20,
    EXCEPTION_PARTS = 4,
};

/* The greatest values so far. When the array is twice full, the smaller half goes, and sets the bar for newcomers. */
typedef struct {
    GArray *values; /* int64_t */
    guint n_wanted;
    int64_t bar;
} Greatest;

typedef struct {
    TlTiming *timing;
    TlSpread spreads[TL_N_METRICS];
    long double sums[TL_N_METRICS];
    Greatest greatest[TL_N_METRICS];
    GArray *periods; /* int64_t: every `period_stride`th */
    uint64_t period_stride;
    int64_t worst_bar;
} Gathering;

/* Shared by all that have nothing to measure, of which a trace may have a million. */
static const TlSpread no_spreads[TL_N_METRICS];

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

static bool is_ranked(TlMetric metric)
{
    return metric == TL_METRIC_RESPONSE || metric == TL_METRIC_DURATION;
}

const TlSample *tl_spread_get_worst(const TlSpread *self)
{
    /* The time since the last activation is no period until another has come, unless there were some before. */
    bool has_open =
        self->open.lane != TL_NO_ENTITY &&
        (self->count > 0 || (self->open.metric != TL_METRIC_PERIOD && self->open.metric != TL_METRIC_JITTER));
    if (has_open && (self->count == 0 || self->open.ns > self->max.ns))
        return &self->open;
    return self->count > 0 ? &self->max : NULL;
}

bool tl_spread_is_bound(const TlSpread *self, const TlSnapshot *snapshot)
{
    const TlSample *worst = tl_spread_get_worst(self);
    return worst != NULL &&
           (worst == &self->open || worst->doubt != TL_JOB_SURE || snapshot->doubts[TL_DOUBT_SILENCE] != NULL);
}

static void gather(const TlSample *sample, void *data)
{
    Gathering *self = data;
    TlSpread *spread = &self->spreads[sample->metric];
    if (spread->count == 0 || sample->ns < spread->min.ns)
        spread->min = *sample;
    if (spread->count == 0 || sample->ns > spread->max.ns)
        spread->max = *sample;
    if (sample->metric == TL_METRIC_PERIOD)
        keep_period(self, sample->ns, spread->count);
    spread->count++;
    self->sums[sample->metric] += sample->ns;
    greatest_add(&self->greatest[sample->metric], sample->ns);

    if (is_ranked(sample->metric) && sample->ns > self->worst_bar) {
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
    uint64_t n_wakes = entity->kind == TL_ENTITY_INTERRUPT ? entity->counterparts.length : 0;
    return MAX(MAX(entity->entries.length, n_wakes), cursor.index / 2 + 1);
}

static void sum_up(Gathering *self, TlMetric metric)
{
    TlSpread *spread = &self->spreads[metric];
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
    memset(self->spreads, 0, sizeof self->spreads);
    self->period_stride = 1;
    self->worst_bar = -1;
    g_array_set_size(self->periods, 0);
    guint n_wanted = (guint)MIN(count_steps(snapshot, timing->subject) / 100 + 1, G_MAXINT / 2);
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        self->sums[metric] = 0;
        self->greatest[metric] = (Greatest){ g_array_set_size(self->greatest[metric].values, 0), n_wanted, -1 };
    }

    /* The first pass counts the jobs that take several items, to see whether those are the exception. */
    TlSampling sampling = { snapshot,     timing->subject,      .func = gather,
                            .data = self, .progress = progress, .habit.single_items = TL_SINGLE_ITEMS_MOSTLY };
    tl_sampling_run(&sampling);
    timing->n_instances = sampling.n_instances;
    timing->n_left_out = sampling.n_left_out;
    timing->n_sequels = sampling.n_sequels;
    timing->unfinished_ns = sampling.unfinished_ns;
    if (sampling.n_ran_on * EXCEPTION_PARTS > sampling.n_instances)
        sampling.habit.single_items =
            sampling.n_ran_on < sampling.n_instances ? TL_SINGLE_ITEMS_SOMETIMES : TL_SINGLE_ITEMS_NEVER;
    timing->n_ran_on = sampling.habit.single_items != TL_SINGLE_ITEMS_NEVER ? sampling.n_ran_on : 0;
    const TlEntity *subject = &snapshot->entities[timing->subject];
    bool has_pace = subject->flags & TL_ENTITY_IS_PACED && subject->pace_ns < TL_TIME_MAX;
    if (self->periods->len > 0 || has_pace) {
        g_array_sort(self->periods, compare_falling);
        timing->period_ns = self->periods->len > 0 ? g_array_index(self->periods, int64_t, self->periods->len / 2) : 0;
        sampling.period_ns = timing->period_ns;
        sampling.habit.period_ns = has_pace ? subject->pace_ns : timing->period_ns;
        sampling.func = gather_jitter;
        tl_sampling_run(&sampling);
        if (has_pace || (timing->n_on_period > 1 && timing->n_on_period * 2 >= self->spreads[TL_METRIC_PERIOD].count))
            timing->n_ran_on = sampling.n_ran_on;
        else
            sampling.habit.period_ns = 0;
    }
    timing->habit = sampling.habit;
    timing->n_activations = timing->n_instances + (timing->n_ran_on > 0 ? sampling.n_further_activations : 0);
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        TlSpread *spread = &self->spreads[metric];
        sum_up(self, metric);
        spread->open = sampling.bounds[metric].open;
        spread->most_ns = sampling.bounds[metric].most_ns;
        spread->doubt = sampling.bounds[metric].doubt;
        if (is_ranked(metric) && tl_spread_get_worst(spread) == &spread->open)
            g_array_append_val(timing->worst, spread->open);
    }
    trim_worst(self);
    for (TlMetric metric = 0; metric < TL_N_METRICS && timing->spreads == no_spreads; metric++)
        if (tl_spread_get_worst(&self->spreads[metric]) != NULL || self->spreads[metric].most_ns > 0)
            timing->spreads = g_memdup2(self->spreads, sizeof self->spreads);
}

static void clear_timing(void *data)
{
    TlTiming *timing = data;
    g_array_unref(timing->worst);
    if (timing->spreads != no_spreads)
        g_free((void *)timing->spreads);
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
        g_array_append_vals(
            timings, &(TlTiming){ id, .spreads = no_spreads, .worst = g_array_new(FALSE, FALSE, sizeof(TlSample)) }, 1);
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

static char *dup_count_note(const TlTiming *self, TlMetric metric)
{
    unsigned long n_left_out = self->n_left_out;
    unsigned long n_ran_on = self->n_ran_on;
    if (is_ranked(metric) && n_left_out > 0)
        return g_strdup_printf(ngettext("%'lu left out at a loss", "%'lu left out at losses", n_left_out), n_left_out);
    if (metric == TL_METRIC_EXECUTION && n_ran_on > 0)
        return g_strdup_printf(ngettext("in %'lu job, several activations ran on as one",
                                        "in %'lu jobs, several activations ran on as one", n_ran_on),
                               n_ran_on);
    return NULL;
}

char *tl_timing_dup_note(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric)
{
    const TlSpread *spread = &self->spreads[metric];
    const TlSample *worst = tl_spread_get_worst(spread);
    g_autofree char *counts = dup_count_note(self, metric);
    const char *notes[] = {
        tl_timing_explain_gap(snapshot, self, metric),
        worst == &spread->open && spread->count > 0 ? _("the worst is cut off") : NULL,
        worst != NULL && worst->doubt == TL_JOB_WAIT_UNKNOWN ? _("some waits may be for locks") : NULL,
        worst != NULL && snapshot->doubts[TL_DOUBT_SCALE] != NULL ? _("the time scale is in doubt") : NULL,
        counts,
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (notes[i] != NULL)
            g_string_append_printf(text, "%s%s", text->len > 0 ? "; " : "", notes[i]);
    return g_string_free(text, text->len == 0);
}
