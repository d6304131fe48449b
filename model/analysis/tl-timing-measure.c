/* Measures each task and interrupt in two walks: the first finds its habit, by which the second judges it. */
#include "tl-analysis-private.h"

#include "tl-gathering.h"
#include "tl-parallel.h"
#include "tl-sampler.h"

#include <stdatomic.h>

enum {
    EXCEPTION_PARTS = 4,
    FEW_STEPS = 1024, /* work on so few is simply done again for each snapshot */
};

/* Shared by all that have nothing to measure, of which a trace may have a million. */
static const TlSpread no_spreads[TL_N_METRICS];

typedef struct {
    TlSampler *sampler;
    TlGathering gathering;
    int64_t p99_ns[TL_N_METRICS];
    uint64_t n_steps_at_p99;
} Checkpoint;

static void clear_checkpoint(void *data)
{
    Checkpoint *self = data;
    tl_sampler_free(self->sampler);
    tl_gathering_clear(&self->gathering);
    *self = (Checkpoint){ 0 };
}

/* Returns false if one of them was not kept. */
static bool find_percentiles(TlGathering *self, int64_t p99_ns[TL_N_METRICS])
{
    bool has_all = true;
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        if (self->spreads[metric].count > 0 && self->n_greatest > 0)
            has_all &= tl_greatest_find(&self->greatest[metric], self->spreads[metric].count / 100, &p99_ns[metric]);
    return has_all;
}

/* Percentiles take time in proportion to a hundredth of all samples, so they wait until that many are new. A checkpoint
 * keeps twice the values that they need, which suffices unless later samples are far smaller than earlier ones. */
static bool gather_from(Checkpoint *checkpoint, const TlPass *pass, TlSampling *sampling, uint64_t n_steps,
                        TlGathering *gathering)
{
    checkpoint->gathering.n_greatest = 2 * gathering->n_greatest;
    checkpoint->gathering.period_ns = gathering->period_ns;
    sampling->data = &checkpoint->gathering;
    tl_sampler_advance(&checkpoint->sampler, sampling, pass->settled_ns);
    bool are_due = pass->snapshot->is_finished || n_steps < FEW_STEPS ||
                   n_steps >= checkpoint->n_steps_at_p99 + gathering->n_greatest;
    *gathering = tl_gathering_copy(&checkpoint->gathering, are_due);
    sampling->data = gathering;
    tl_sampler_finish(checkpoint->sampler, sampling);
    checkpoint->n_steps_at_p99 = are_due ? n_steps : checkpoint->n_steps_at_p99;
    return find_percentiles(gathering, checkpoint->p99_ns);
}

/* Runs @sampling, whose function is one of a gathering's. */
static TlGathering gather(const TlPass *pass, TlSampling *sampling, uint64_t n_steps)
{
    static const char walks[3];
    bool is_of_waits = sampling->waits_until_ns != NULL;
    TlCheckpointRequest request = { &walks[is_of_waits ? 2 : sampling->func == tl_gathering_add],
                                    sampling->subject,
                                    n_steps,
                                    { is_of_waits ? *sampling->waits_until_ns : sampling->period_ns,
                                      sampling->habit.period_ns, sampling->habit.single_items },
                                    sizeof(Checkpoint),
                                    clear_checkpoint };
    Checkpoint *checkpoint = tl_pass_get_checkpoint(pass, &request);
    const TlGathering empty = { .n_greatest = pass->is_for_verdicts ? 0 : MIN(n_steps / 100 + 1, G_MAXINT / 4),
                                .period_ns = sampling->period_ns };
    TlGathering gathering = empty;
    int64_t own_p99_ns[TL_N_METRICS] = { 0 };
    if (checkpoint == NULL) {
        sampling->data = &gathering;
        tl_sampling_run(sampling);
        find_percentiles(&gathering, own_p99_ns);
    } else if (!gather_from(checkpoint, pass, sampling, n_steps, &gathering)) {
        tl_gathering_clear(&gathering);
        clear_checkpoint(checkpoint);
        gathering = empty;
        gather_from(checkpoint, pass, sampling, n_steps, &gathering);
    }
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        tl_spread_conclude(&gathering.spreads[metric], gathering.sums[metric],
                           (checkpoint != NULL ? checkpoint->p99_ns : own_p99_ns)[metric]);
    return gathering;
}

typedef struct {
    TlHabit habit;
    uint64_t n_steps; /* from which it was found */
} KeptHabit;

/* Nearly every sample moves the median a little, and each move means a second walk from the start. So while the trace
 * grows, a habit stands until there are twice as many samples. */
static TlHabit find_habit(const TlPass *pass, const TlSampling *sampling, TlGathering *gathering, uint64_t n_steps)
{
    static const char walk;
    KeptHabit *kept =
        tl_pass_get_checkpoint(pass, &(TlCheckpointRequest){ &walk, sampling->subject, n_steps, .size = sizeof *kept });
    if (kept != NULL && !pass->snapshot->is_finished && n_steps >= FEW_STEPS && n_steps < 2 * kept->n_steps &&
        (kept->habit.period_ns > 0 || gathering->periods == NULL))
        return kept->habit;
    const TlSamplingResults *results = &sampling->results;
    TlHabit habit = { tl_gathering_find_median_period(gathering), TL_SINGLE_ITEMS_MOSTLY };
    if (results->n_ran_on * EXCEPTION_PARTS > results->n_instances)
        habit.single_items =
            results->n_ran_on < results->n_instances ? TL_SINGLE_ITEMS_SOMETIMES : TL_SINGLE_ITEMS_NEVER;
    if (kept != NULL)
        *kept = (KeptHabit){ habit, n_steps };
    return habit;
}

/* The second walk, for a subject that has periods or says that it keeps a pace. */
static void measure_jitter(const TlPass *pass, TlSampling *sampling, TlTiming *timing, TlSpread *spreads,
                           uint64_t n_steps)
{
    const TlEntity *subject = &pass->snapshot->entities[timing->subject];
    bool has_pace = subject->flags & TL_ENTITY_IS_PACED && subject->pace_ns < TL_TIME_MAX;
    if (spreads[TL_METRIC_PERIOD].count == 0 && !has_pace)
        return;
    sampling->period_ns = timing->period_ns;
    sampling->habit.period_ns = has_pace ? subject->pace_ns : timing->is_by_start ? 0 : timing->period_ns;
    sampling->func = tl_gathering_add_jitter;
    TlGathering gathering = gather(pass, sampling, n_steps);
    spreads[TL_METRIC_JITTER] = gathering.spreads[TL_METRIC_JITTER];
    timing->n_on_period = gathering.n_on_period;
    tl_gathering_clear(&gathering);
    if (has_pace || (timing->n_on_period > 1 && timing->n_on_period * 2 >= spreads[TL_METRIC_PERIOD].count))
        timing->n_ran_on = sampling->results.n_ran_on;
    else
        sampling->habit.period_ns = 0;
}

/* Once a task has had an activation, it is ready only within jobs. */
static TlSpread measure_waits(const TlPass *pass, const TlTiming *timing, uint64_t n_steps)
{
    TlRange before = tl_range_clip((TlRange){ TL_TIME_MIN, timing->first_activation_ns }, pass->snapshot->range);
    if (tl_series_sum(&pass->snapshot->entities[timing->subject].series, before).ns[TL_STATE_READY] == 0)
        return (TlSpread){ 0 };
    TlSampling sampling = { pass->snapshot,           timing->subject,
                            .func = tl_gathering_add, .progress = pass->progress,
                            .range = pass->range,     .waits_until_ns = &timing->first_activation_ns };
    TlGathering gathering = gather(pass, &sampling, n_steps);
    TlSpread spread = gathering.spreads[TL_METRIC_CPU_WAIT];
    spread.open = sampling.results.bounds[TL_METRIC_CPU_WAIT].open;
    tl_gathering_clear(&gathering);
    return spread;
}

/* It counts the jobs that take several items, to see whether those are the exception. */
static TlSampling make_first_walk(const TlPass *pass, TlEntityId subject)
{
    bool is_task = pass->snapshot->entities[subject].kind == TL_ENTITY_TASK;
    return (TlSampling){ pass->snapshot,
                         subject,
                         .func = tl_gathering_add,
                         .progress = pass->progress,
                         .habit.single_items = TL_SINGLE_ITEMS_MOSTLY,
                         .range = pass->range,
                         .is_by_start = is_task && !(pass->snapshot->facts & TL_FACT_WAKE_UPS) };
}

static TlTiming measure(const TlPass *pass, TlEntityId subject, uint64_t n_steps)
{
    const TlEntity *entity = &pass->snapshot->entities[subject];
    bool is_task = entity->kind == TL_ENTITY_TASK;
    TlSampling sampling = make_first_walk(pass, subject);
    const TlSamplingResults *results = &sampling.results;
    TlGathering gathering = gather(pass, &sampling, n_steps);
    sampling.habit = find_habit(pass, &sampling, &gathering, n_steps);
    TlTiming timing = { subject,
                        results->n_instances,
                        results->n_left_out,
                        results->n_sequels,
                        sampling.habit.single_items != TL_SINGLE_ITEMS_NEVER ? results->n_ran_on : 0,
                        .unfinished_ns = results->unfinished_ns,
                        .spreads = no_spreads,
                        .period_ns = sampling.habit.period_ns,
                        .is_by_start = sampling.is_by_start,
                        .first_activation_ns = results->first_activation_ns };
    measure_jitter(pass, &sampling, &timing, gathering.spreads, n_steps);
    timing.habit = sampling.habit;
    timing.n_activations = timing.n_instances + (timing.n_ran_on > 0 ? results->n_further_activations : 0);

    const TlSample *cut_worst = NULL;
    bool has_any = false;
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        TlSpread *spread = &gathering.spreads[metric];
        spread->open = results->bounds[metric].open;
        spread->most_ns = results->bounds[metric].most_ns;
        spread->doubt = results->bounds[metric].doubt;
        has_any |= tl_spread_get_worst(spread) != NULL || spread->most_ns > 0;
        if (tl_metric_is_ranked(metric) && tl_spread_get_worst(spread) == &spread->open)
            cut_worst = &spread->open;
    }
    timing.worst = tl_worst_take(&gathering.worst, cut_worst);
    if (is_task && !(entity->flags & TL_ENTITY_IS_IDLE) && !pass->is_for_verdicts) {
        gathering.spreads[TL_METRIC_CPU_WAIT] = measure_waits(pass, &timing, n_steps);
        has_any |= tl_spread_get_worst(&gathering.spreads[TL_METRIC_CPU_WAIT]) != NULL;
    }
    if (has_any)
        timing.spreads = g_memdup2(gathering.spreads, sizeof gathering.spreads);
    tl_gathering_clear(&gathering);
    return timing;
}

static void clear_timing(void *data)
{
    TlTiming *timing = data;
    g_array_unref(timing->worst);
    if (timing->spreads != no_spreads)
        g_free((void *)timing->spreads);
}

void tl_timings_store(GArray **timings, TlStore *store, const TlSnapshot *snapshot G_GNUC_UNUSED)
{
    tl_store_array(store, timings, sizeof(TlTiming), clear_timing);
    for (guint i = 0; i < (*timings)->len; i++) {
        TlTiming *timing = &g_array_index(*timings, TlTiming, i);
        bool has_spreads = timing->spreads != no_spreads;
        tl_store_bytes(store, &has_spreads, sizeof has_spreads);
        if (!tl_store_is_saving(store))
            timing->spreads = has_spreads ? g_malloc(sizeof no_spreads) : no_spreads;
        tl_store_bytes(store, (void *)timing->spreads, has_spreads ? sizeof no_spreads : 0);
        tl_store_array(store, &timing->worst, sizeof(TlSample), NULL);
    }
}

static bool is_subject(const TlSnapshot *snapshot, TlEntityId id)
{
    TlEntityKind kind = snapshot->entities[id].kind;
    return kind == TL_ENTITY_TASK || (kind == TL_ENTITY_INTERRUPT && tl_snapshot_has_interrupt_occurred(snapshot, id));
}

void tl_timing_prepare(const TlPass *pass, const TlProgress *stop)
{
    for (TlEntityId id = 1; id < pass->snapshot->n_entities && !tl_progress_is_cancelled(stop); id++) {
        uint64_t n_steps = is_subject(pass->snapshot, id) ? tl_sampler_count_steps(pass->snapshot, id) : 0;
        if (n_steps < FEW_STEPS)
            continue;
        TlSampling sampling = make_first_walk(pass, id);
        TlGathering gathering = gather(pass, &sampling, n_steps);
        tl_gathering_clear(&gathering);
    }
}

typedef struct {
    const TlPass *pass;
    GArray *timings;
    uint64_t n_steps;
    _Atomic uint64_t n_done;
} Measuring;

static void measure_one(size_t index, void *data)
{
    Measuring *self = data;
    TlTiming *timing = &g_array_index(self->timings, TlTiming, index);
    if (!tl_pass_keep_going(self->pass) || tl_pass_gives_way(self->pass)) {
        timing->worst = g_array_new(FALSE, FALSE, sizeof(TlSample));
        return;
    }
    uint64_t n_steps = tl_sampler_count_steps(self->pass->snapshot, timing->subject);
    *timing = measure(self->pass, timing->subject, n_steps);
    uint64_t n_done = atomic_fetch_add(&self->n_done, n_steps) + n_steps;
    tl_progress_set(self->pass->progress, (double)n_done / (double)MAX(self->n_steps, 1));
}

GArray *tl_timing_list(const TlPass *pass)
{
    Measuring self = { pass, g_array_new(FALSE, FALSE, sizeof(TlTiming)) };
    g_array_set_clear_func(self.timings, clear_timing);
    for (TlEntityId id = 1; id < pass->snapshot->n_entities; id++) {
        if (is_subject(pass->snapshot, id)) {
            g_array_append_vals(self.timings, &(TlTiming){ id, .spreads = no_spreads }, 1);
            self.n_steps += tl_sampler_count_steps(pass->snapshot, id);
        }
    }
    tl_parallel_run(self.timings->len, tl_pass_count_threads(pass), measure_one, &self);
    return self.timings;
}
