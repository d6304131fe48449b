/* Starvation, missed periods and interrupt storms. */
#include "tl-findings-private.h"

#include "tl-stats.h"
#include "tl-why.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#define STARVED_NS INT64_C(1000000000)
#define STARVED_IN_SHORT_TRACE_NS INT64_C(50000000)

enum {
    UNEXPLAINED_PARTS = 100,
    N_PROBES = 400,
    FEWEST_PERIODS = 8,
    FEWEST_FOR_HABIT = 3,    /* periods */
    LEAST_PART_OF_TRACE = 4, /* less is a burst */
    REGULAR_PERCENT = 75,    /* of periods, for an overrun to count */
    STRICT_PERCENT = 90,     /* for a skipped activation to count */
    MOST_SKIPPED = 3,        /* a longer gap is a pause */
    TOLERANCE_PARTS = 20,
    STORM_RUNS = 100,
};

/* A task that seems ready while its CPU idles, or runs a less urgent one, has more likely blocked without saying so.
 * Thousands may starve at once, so the holders of the CPU are probed and not listed. */
static bool is_crowded_out(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *ready, TlRange range)
{
    const TlSeries *cpu = &snapshot->entities[tl_why_find_cpu(snapshot, task, ready)].series;
    TlStateTimes times = tl_series_sum(cpu, range);
    int64_t unexplained_ns = tl_range_length(range) - tl_state_times_get_busy(&times);
    int64_t step_ns = tl_range_length(range) / N_PROBES;
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, cpu, range.start_ns);
    for (int64_t probe_ns = range.start_ns + step_ns / 2; probe_ns < range.end_ns; probe_ns += step_ns) {
        tl_series_cursor_advance(&cursor, probe_ns);
        TlEntityId holder = (TlEntityId)cursor.interval.value;
        if (snapshot->entities[holder].kind == TL_ENTITY_TASK && tl_state_is_busy(cursor.interval.state) &&
            tl_snapshot_compare_urgency(snapshot, holder, task, probe_ns) < 0)
            unexplained_ns += step_ns;
    }
    return unexplained_ns <= tl_range_length(range) / UNEXPLAINED_PARTS;
}

static int64_t get_starving_time(const TlSnapshot *snapshot)
{
    return CLAMP(tl_range_length(snapshot->range) / 2, STARVED_IN_SHORT_TRACE_NS, STARVED_NS);
}

/* Where every wake-up is recorded, a task that runs without one was ready while its state was unknown. */
static bool was_ready(const TlSnapshot *snapshot, TlEntityId id, const TlInterval *interval)
{
    if (interval->state != TL_STATE_UNKNOWN || !(snapshot->facts & TL_FACT_EVERY_WAKE_UP))
        return interval->state == TL_STATE_READY;
    return tl_state_is_busy(tl_series_at(&snapshot->entities[id].series, interval->end_ns).state) &&
           !tl_event_log_find_at(&snapshot->events, interval->end_ns, TL_EVENT_WAKE, id, NULL);
}

typedef struct {
    int64_t probed_ns; /* since the trace's start */
} StarvationPlace;

/* An interval that is long enough to starve in cannot slip between two probes. */
static void search_starvation(TlSearch *self)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    StarvationPlace *place = self->place;
    TlEntityId id = self->subject;
    int64_t least_ns = get_starving_time(snapshot);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &snapshot->entities[id].series, snapshot->range.start_ns + place->probed_ns);
    while (place->probed_ns < tl_range_length(snapshot->range) && tl_pass_keep_going(self->finder->pass)) {
        tl_series_cursor_advance(&cursor, snapshot->range.start_ns + place->probed_ns);
        TlRange range = tl_range_clip((TlRange){ cursor.interval.start_ns, cursor.interval.end_ns }, snapshot->range);
        int64_t ns = tl_range_length(range);
        if (!tl_search_is_settled(self, cursor.interval.end_ns))
            return;
        bool has_waited = ns >= least_ns && was_ready(snapshot, id, &cursor.interval) &&
                          !tl_snapshot_has_loss(snapshot, (TlRange){ range.start_ns + 1, range.end_ns - 1 });
        if (has_waited && !tl_search_is_settled(self, tl_why_find_cpu_time(snapshot, id, &cursor.interval)))
            return;
        place->probed_ns = MAX(place->probed_ns + least_ns, range.end_ns - snapshot->range.start_ns);
        TlFinding like = { TL_FINDING_STARVATION, { id }, .range = range, .weight = ns };
        TlFinding *finding = has_waited && is_crowded_out(snapshot, id, &cursor.interval, range)
                                 ? tl_finder_report(self->finder, like)
                                 : NULL;
        if (finding != NULL)
            tl_finding_say(finding, _("%s was ready for %s on end without getting a CPU."),
                           tl_finder_name(self->finder, id), tl_duration_format(ns).text);
    }
}

void tl_find_starvation(TlFinder *self, TlEntityId id)
{
    const TlSnapshot *snapshot = self->snapshot;
    if (!(snapshot->entities[id].flags & TL_ENTITY_IS_IDLE) && !tl_entity_is_overhead(&snapshot->entities[id]))
        tl_finder_search(self, (TlSearch){ search_starvation,
                                           id,
                                           tl_sampler_count_steps(snapshot, id),
                                           { get_starving_time(snapshot) },
                                           sizeof(StarvationPlace) });
}

/* A task that starves from before the recording leaves no event in it. But then some CPU never idles. */
const char *tl_doubt_starvation(const TlPass *pass, const GArray *timings)
{
    const TlSnapshot *snapshot = pass->snapshot;
    TlRange range = { snapshot->range.start_ns, snapshot->range.start_ns + get_starving_time(snapshot) };
    bool has_older_tasks = false;
    for (guint i = 0; i < timings->len; i++) {
        const TlEntity *task = &snapshot->entities[g_array_index(timings, TlTiming, i).subject];
        has_older_tasks |= tl_series_at(&task->series, TL_TIME_MIN).state == TL_STATE_UNKNOWN;
    }
    for (guint i = 0; i < snapshot->cpus->len && has_older_tasks && range.end_ns <= snapshot->range.end_ns; i++)
        if (tl_series_sum(&snapshot->entities[g_array_index(snapshot->cpus, TlEntityId, i)].series, range)
                .ns[TL_STATE_IDLE] == 0)
            return _("A CPU is busy from the start of the trace on, so a task may have been starving since before "
                     "it. Record from before the tasks start.");
    return NULL;
}

/* Missed periods */

/* A loop that hardly rests has responses as long as its period, and no schedule to miss. */
static int64_t get_longest_response(const TlSnapshot *snapshot, int64_t period_ns)
{
    return period_ns + (snapshot->facts & TL_FACT_JOBS ? 0 : period_ns / TOLERANCE_PARTS);
}

/* The premises of the search. */
enum {
    USUAL_PERIOD,
    IS_STRICT,
};

/* A gap after an overrun is not counted again. A task with declared jobs has overrun if it was not suspended in time.
 * For other tasks, the search's place is the TlSample of the latest overrun. */
static bool follows_overrun(const TlSearch *self, const TlSample *period)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    const TlSample *overrun = self->place;
    if (!(snapshot->facts & TL_FACT_JOBS))
        return overrun->lane != TL_NO_ENTITY && period->range.start_ns == overrun->range.start_ns;
    int64_t due_ns = period->range.start_ns + get_longest_response(snapshot, self->premises[USUAL_PERIOD]);
    TlRange allowed = { period->range.start_ns, due_ns + 1 };
    return tl_series_sum(&snapshot->entities[self->subject].series, allowed).ns[TL_STATE_SUSPENDED] == 0;
}

static bool skips_activations(const TlSearch *self, const TlSample *period)
{
    int64_t period_ns = self->premises[USUAL_PERIOD];
    int64_t n_periods = (period->ns + period_ns / 2) / period_ns;
    return self->premises[IS_STRICT] && n_periods >= 2 && n_periods <= MOST_SKIPPED + 1 &&
           llabs(period->ns - n_periods * period_ns) <= period_ns / TOLERANCE_PARTS && !follows_overrun(self, period);
}

/* Between declared jobs a task is always suspended; otherwise someone meant it to miss. */
static bool is_held_back(const TlSnapshot *snapshot, const TlSample *sample)
{
    TlStateTimes times = tl_series_sum(&snapshot->entities[sample->lane].series, sample->range);
    return times.ns[TL_STATE_SUSPENDED] > 0 && !(snapshot->facts & TL_FACT_JOBS);
}

static void check_beat(const TlSample *sample, void *data)
{
    const TlSearch *self = data;
    int64_t period_ns = self->premises[USUAL_PERIOD];
    bool is_overrun =
        sample->metric == TL_METRIC_RESPONSE && sample->ns > get_longest_response(self->finder->snapshot, period_ns);
    if (is_overrun)
        *(TlSample *)self->place = *sample;
    else if (sample->metric != TL_METRIC_PERIOD || !skips_activations(self, sample))
        return;
    if (is_held_back(self->finder->snapshot, sample))
        return;
    /* An overrun says more than the gap that it leaves, so it outweighs any. */
    TlFinding like = {
        TL_FINDING_MISSED_PERIOD, { sample->lane }, .range = sample->range, .weight = is_overrun ? sample->ns : 0
    };
    TlFinding *finding = tl_finder_report(self->finder, like);
    if (finding != NULL)
        tl_finding_say(finding,
                       is_overrun ? _("%s has a period of %s, but one job took %s.")
                                  : _("%s has a period of %s, but once was not activated for %s."),
                       tl_finder_name(self->finder, sample->lane), tl_duration_format(period_ns).text,
                       tl_duration_format(sample->ns).text);
}

static bool is_periodic(const TlSnapshot *snapshot, const TlTiming *timing, uint64_t least_percent)
{
    uint64_t count = timing->spreads[TL_METRIC_PERIOD].count;
    double regular_ns = (double)timing->n_on_period * (double)timing->period_ns;
    return count >= FEWEST_PERIODS && timing->n_on_period * 100 >= count * least_percent &&
           regular_ns * LEAST_PART_OF_TRACE >= (double)tl_range_length(snapshot->range);
}

static void search_beats(TlSearch *self)
{
    tl_search_sample(self, (TlSampling){ .subject = self->subject, .func = check_beat });
}

static int compare_starts(const void *a, const void *b)
{
    const TlRange *first = a;
    const TlRange *second = b;
    if (first->start_ns != second->start_ns)
        return first->start_ns < second->start_ns ? -1 : 1;
    return (first->end_ns > second->end_ns) - (first->end_ns < second->end_ns);
}

void tl_find_missed_periods(TlFinder *self, TlEntityId task)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlTiming *timing = tl_timing_find(self->timings, task);
    const TlSpread *responses = &timing->spreads[TL_METRIC_RESPONSE];
    if (!is_periodic(snapshot, timing, REGULAR_PERCENT) || tl_entity_is_overhead(&snapshot->entities[task]))
        return;
    bool is_strict = is_periodic(snapshot, timing, STRICT_PERCENT) && tl_spans_get_length(&snapshot->losses) == 0;
    TlSearch search = { search_beats, task, timing->n_instances, { timing->period_ns, is_strict }, sizeof(TlSample) };
    if (responses->max.ns > timing->period_ns || timing->n_on_period < timing->spreads[TL_METRIC_PERIOD].count)
        tl_finder_search(self, search);
    search.finder = self;
    search.place = &(TlSample){ 0 };
    if (responses->open.lane != TL_NO_ENTITY)
        check_beat(&responses->open, &search);
    TlFinding *finding = tl_finder_get_latest(self, TL_FINDING_MISSED_PERIOD);
    if (finding != NULL && finding->entities[0] == task)
        g_array_sort(finding->places, compare_starts);
}

const char *tl_doubt_missed_periods(const TlPass *pass, const GArray *timings)
{
    const TlSnapshot *snapshot = pass->snapshot;
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        const TlSpread *responses = &timing->spreads[TL_METRIC_RESPONSE];
        const TlSample *worst = tl_spread_get_worst(responses);
        const TlSample *gap = tl_spread_get_worst(&timing->spreads[TL_METRIC_PERIOD]);
        int64_t longest_ns = get_longest_response(snapshot, timing->period_ns);
        if (timing->spreads[TL_METRIC_PERIOD].count < FEWEST_FOR_HABIT ||
            tl_entity_is_overhead(&snapshot->entities[timing->subject]))
            continue;
        if (worst != NULL && worst->ns > longest_ns && !is_held_back(snapshot, worst))
            return _(
                "A job outlasted its task’s usual period, but the task is too irregular to count as periodic. Give "
                "it a deadline instead.");
        if (is_periodic(snapshot, timing, REGULAR_PERCENT) && responses->most_ns > longest_ns)
            return tl_job_doubt_explain(responses->doubt);
        if (is_periodic(snapshot, timing, REGULAR_PERCENT) && !is_held_back(snapshot, gap) &&
            gap->ns > 2 * timing->period_ns - timing->period_ns / TOLERANCE_PARTS)
            return _("A periodic task paused or stopped, and the trace does not say whether it was meant to. Give it a "
                     "period instead.");
    }
    return NULL;
}

/* Storms: runs on one CPU that keep it at least half busy, a hundred or more of them. */

typedef struct {
    TlRange range;
    int64_t busy_ns;
    unsigned long n_runs;
} Burst;

static void end_burst(const TlSearch *self)
{
    const Burst *burst = self->place;
    if (burst->n_runs < STORM_RUNS)
        return;
    TlEntityId interrupt = self->finder->snapshot->entities[self->subject].parent;
    TlFinding like = { TL_FINDING_INTERRUPT_STORM, { interrupt }, .range = burst->range, .weight = burst->busy_ns };
    TlFinding *finding = tl_finder_report(self->finder, like);
    int64_t ns = tl_range_length(burst->range);
    if (finding != NULL)
        tl_finding_say(finding,
                       ngettext("%s came %'lu time in %s, and took %s of a CPU.",
                                "%s came %'lu times in %s, and took %s of a CPU.", burst->n_runs),
                       tl_finder_name(self->finder, interrupt), burst->n_runs, tl_duration_format(ns).text,
                       tl_share_format(burst->busy_ns, ns).text);
}

static void follow_burst(const TlSample *run, void *data)
{
    const TlSearch *self = data;
    Burst *burst = self->place;
    if (run->metric != TL_METRIC_OWN_DURATION)
        return;
    bool goes_on = burst->n_runs > 0 && burst->busy_ns + run->ns >= (run->range.end_ns - burst->range.start_ns) / 2 &&
                   (run->range.start_ns - burst->range.end_ns) / STORM_RUNS <= burst->busy_ns / (int64_t)burst->n_runs;
    if (!goes_on) {
        end_burst(self);
        *burst = (Burst){ run->range };
    }
    burst->range.end_ns = run->range.end_ns;
    burst->busy_ns += run->ns;
    burst->n_runs++;
}

static void search_bursts(TlSearch *self)
{
    TlEntityId interrupt = self->finder->snapshot->entities[self->subject].parent;
    tl_search_sample(self, (TlSampling){ .subject = interrupt, .func = follow_burst, .only_lane = self->subject });
    if (self->settled_ns == TL_TIME_MAX)
        end_burst(self);
}

void tl_find_storms(TlFinder *self, TlEntityId interrupt)
{
    uint64_t n_steps = tl_sampler_count_steps(self->snapshot, interrupt);
    for (TlEntityId lane = TL_NO_ENTITY;
         (lane = tl_snapshot_next_lane(self->snapshot, interrupt, TL_ENTITY_INTERRUPT_LANE, lane)) != TL_NO_ENTITY;)
        tl_finder_search(self, (TlSearch){ search_bursts, lane, n_steps, .place_size = sizeof(Burst) });
}
