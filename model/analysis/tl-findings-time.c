/* Starvation, missed periods and interrupt storms. */
#include "tl-findings-private.h"

#include "tl-why.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#define STARVED_NS INT64_C(1000000000)
#define STARVED_IN_SHORT_TRACE_NS INT64_C(50000000)

enum {
    UNEXPLAINED_PARTS = 100,
    FEWEST_PERIODS = 8,
    LEAST_PART_OF_TRACE = 4, /* less is a burst */
    REGULAR_PERCENT = 75,    /* of periods, for an overrun to count */
    STRICT_PERCENT = 90,     /* for a skipped activation to count */
    MOST_SKIPPED = 3,        /* a longer gap is a pause */
    TOLERANCE_PARTS = 20,
    STORM_RUNS = 100,
};

/* A task that seems ready while its CPU idles has more likely blocked without saying so. */
static bool is_crowded_out(const TlFinder *self, TlEntityId task, TlRange range)
{
    g_autoptr(GArray) parts = tl_why_list_parts(self->snapshot, &(TlJob){ task, .range = range }, self->progress);
    int64_t unexplained_ns = 0;
    for (guint i = 0; i < parts->len; i++)
        if (g_array_index(parts, TlPart, i).cause == TL_CAUSE_OTHER)
            unexplained_ns += g_array_index(parts, TlPart, i).ns;
    return unexplained_ns <= tl_range_length(range) / UNEXPLAINED_PARTS;
}

void tl_find_starvation(TlFinder *self, TlEntityId id)
{
    const TlSnapshot *snapshot = self->snapshot;
    if (snapshot->entities[id].flags & TL_ENTITY_IS_IDLE)
        return;
    int64_t least_ns = CLAMP(tl_range_length(snapshot->range) / 2, STARVED_IN_SHORT_TRACE_NS, STARVED_NS);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &snapshot->entities[id].series, snapshot->range.start_ns);
    /* So long an interval cannot slip between two probes. */
    for (int64_t probe_ns = snapshot->range.start_ns; probe_ns < snapshot->range.end_ns;
         probe_ns = MAX(probe_ns + least_ns, cursor.interval.end_ns)) {
        tl_series_cursor_advance(&cursor, probe_ns);
        TlRange range = tl_range_clip((TlRange){ cursor.interval.start_ns, cursor.interval.end_ns }, snapshot->range);
        int64_t ns = tl_range_length(range);
        if (cursor.interval.state != TL_STATE_READY || ns < least_ns ||
            tl_snapshot_has_loss(snapshot, (TlRange){ range.start_ns + 1, range.end_ns - 1 }) ||
            !is_crowded_out(self, id, range))
            continue;
        TlFinding *finding =
            tl_finder_report(self, (TlFinding){ TL_FINDING_STARVATION, { id }, .range = range, .weight = ns });
        if (finding != NULL)
            tl_finding_say(finding, _("%s was ready for %s on end without getting a CPU."), tl_finder_name(self, id),
                           tl_duration_format(ns).text);
    }
}

/* Missed periods */

typedef struct {
    TlFinder *finder;
    const TlTiming *timing;
    bool is_strict;
    int64_t longest_response_ns, overrun_start_ns;
} Beat;

static bool skips_activations(const Beat *self, const TlSample *period)
{
    int64_t period_ns = self->timing->period_ns;
    int64_t n_periods = (period->ns + period_ns / 2) / period_ns;
    return self->is_strict && n_periods >= 2 && n_periods <= MOST_SKIPPED + 1 &&
           period->range.start_ns != self->overrun_start_ns &&
           llabs(period->ns - n_periods * period_ns) <= period_ns / TOLERANCE_PARTS;
}

/* Between declared jobs a task is always suspended; otherwise someone meant it to miss. */
static bool is_held_back(const TlSnapshot *snapshot, const TlSample *sample)
{
    TlStateTimes times = tl_series_sum(&snapshot->entities[sample->lane].series, sample->range);
    return times.ns[TL_STATE_SUSPENDED] > 0 && !(snapshot->facts & TL_FACT_JOBS);
}

static void check_beat(const TlSample *sample, void *data)
{
    Beat *self = data;
    bool is_overrun = sample->metric == TL_METRIC_RESPONSE && sample->ns > self->longest_response_ns;
    if (is_overrun)
        self->overrun_start_ns = sample->range.start_ns;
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
                       tl_finder_name(self->finder, sample->lane), tl_duration_format(self->timing->period_ns).text,
                       tl_duration_format(sample->ns).text);
}

void tl_find_missed_periods(TlFinder *self, TlEntityId task)
{
    const TlTiming *timing = tl_timing_find(self->timings, task);
    const TlSpread *periods = &timing->spreads[TL_METRIC_PERIOD];
    double regular_ns = (double)timing->n_on_period * (double)timing->period_ns;
    if (periods->count < FEWEST_PERIODS || timing->n_on_period * 100 < periods->count * REGULAR_PERCENT ||
        regular_ns * LEAST_PART_OF_TRACE < (double)tl_range_length(self->snapshot->range))
        return;
    /* A loop that hardly rests has responses as long as its period, and no schedule to miss. */
    int64_t slack_ns = self->snapshot->facts & TL_FACT_JOBS ? 0 : timing->period_ns / TOLERANCE_PARTS;
    bool is_strict = timing->n_on_period * 100 >= periods->count * STRICT_PERCENT &&
                     tl_spans_get_length(&self->snapshot->losses) == 0;
    Beat beat = { self, timing, is_strict, timing->period_ns + slack_ns, TL_TIME_MIN };
    if (timing->spreads[TL_METRIC_RESPONSE].max.ns > timing->period_ns || timing->n_on_period < periods->count)
        tl_sampling_run(&(TlSampling){ self->snapshot, task, .func = check_beat, &beat, self->progress });
}

/* Storms: runs on one CPU that keep it at least half busy, a hundred or more of them. */

typedef struct {
    TlFinder *finder;
    TlEntityId interrupt, lane;
    TlRange range;
    int64_t busy_ns;
    unsigned long n_runs;
} Burst;

static void end_burst(const Burst *self)
{
    TlFinding like = { TL_FINDING_INTERRUPT_STORM, { self->interrupt }, .range = self->range, .weight = self->busy_ns };
    TlFinding *finding = self->n_runs >= STORM_RUNS ? tl_finder_report(self->finder, like) : NULL;
    int64_t ns = tl_range_length(self->range);
    if (finding != NULL)
        tl_finding_say(finding,
                       ngettext("%s came %'lu time in %s, and took %s of a CPU.",
                                "%s came %'lu times in %s, and took %s of a CPU.", self->n_runs),
                       tl_finder_name(self->finder, self->interrupt), self->n_runs, tl_duration_format(ns).text,
                       tl_share_format(self->busy_ns, ns).text);
}

static void follow_burst(const TlSample *run, void *data)
{
    Burst *self = data;
    if (run->metric != TL_METRIC_OWN_DURATION)
        return;
    bool goes_on = run->lane == self->lane &&
                   self->busy_ns + run->ns >= (run->range.end_ns - self->range.start_ns) / 2 &&
                   (run->range.start_ns - self->range.end_ns) / STORM_RUNS <= self->busy_ns / (int64_t)self->n_runs;
    if (!goes_on) {
        end_burst(self);
        *self = (Burst){ self->finder, self->interrupt, run->lane, run->range };
    }
    self->range.end_ns = run->range.end_ns;
    self->busy_ns += run->ns;
    self->n_runs++;
}

void tl_find_storms(TlFinder *self, TlEntityId interrupt)
{
    Burst burst = { .finder = self, .interrupt = interrupt };
    tl_sampling_run(&(TlSampling){ self->snapshot, interrupt, .func = follow_burst, &burst, self->progress });
    end_burst(&burst);
}
