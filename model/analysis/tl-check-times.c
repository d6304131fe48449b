/* Rules on the samples of one task or interrupt. */
#include "tl-check-private.h"

#include "tl-gathering.h"

#include <glib/gi18n.h>
#include <stdlib.h>

/* A job or a call that a loss cuts off is counted as left out, wherever the loss lies. Other samples simply vanish with
 * it, so for them the range is widened to the furthest that one of its samples may reach. What a loss did to a heap is
 * never made up for. */
const char *tl_check_explain_gaps(const TlCheck *check, const TlRule *rule)
{
    if (check->pass->range == NULL || (rule->test == TL_RULE_FORBID && rule->finding == TL_FINDING_HEAP_GROWTH))
        return tl_check_explain_missing(check->snapshot);
    TlRange range = *check->pass->range;
    if (rule->subject_kind == TL_ENTITY_HEAP)
        range.start_ns = TL_TIME_MIN;
    if (rule->test == TL_RULE_LATENCY || rule->metric == TL_METRIC_WAKE_DELAY)
        range.end_ns += MIN(rule->limit, TL_TIME_MAX - range.end_ns);
    return tl_check_explain_missing_in(check->snapshot, range);
}

/* How far a sample lies beyond what the rule allows. */
static int64_t get_excess(const TlRule *rule, int64_t ns)
{
    return rule->test == TL_RULE_PERIOD ? llabs(ns - rule->limit) - rule->tolerance_ns : ns - rule->limit;
}

void tl_verdict_note_value(TlVerdict *self, const TlSample *sample, bool is_bound)
{
    int64_t excess = get_excess(self->rule, sample->ns);
    int64_t most = get_excess(self->rule, self->value);
    if (self->has_value && (excess < most || (excess == most && !tl_sample_is_earlier(sample, &self->worst))))
        return;
    self->is_bound = is_bound || sample->doubt != TL_JOB_SURE;
    self->has_value = self->has_moment = true;
    self->value = sample->ns;
    self->worst = *sample;
}

/* Whether a value that is only a lower bound breaks the rule. Too short a period may be a part of a right one. */
static bool breaks_as_bound(const TlRule *rule, const TlSample *sample, int64_t period_ns)
{
    if (rule->test == TL_RULE_MAXIMUM)
        return sample->ns > rule->limit;
    return get_excess(rule, sample->ns) > 0 && tl_range_length(sample->range) > period_ns;
}

typedef struct {
    TlVerdict *verdict;
    const TlPass *pass;
    int64_t period_ns; /* of the jitter */
} Judge;

static void note_unsure(TlVerdict *self, TlRange range, TlJobDoubt doubt, const TlPass *pass)
{
    if (doubt == TL_JOB_SURE || range.end_ns < pass->listed_from_ns)
        return;
    TlRange before = self->unsure_doubt != TL_JOB_SURE ? self->unsure : range;
    self->unsure = (TlRange){ MIN(before.start_ns, range.start_ns), MAX(before.end_ns, range.end_ns) };
    self->unsure_doubt = doubt;
}

static void check_doubtful_sample(const TlSample *sample, void *data)
{
    const Judge *judge = data;
    const TlRule *rule = judge->verdict->rule;
    if (sample->metric == rule->metric && sample->ns > rule->limit + rule->tolerance_ns)
        note_unsure(judge->verdict, sample->range, sample->doubt, judge->pass);
}

static void check_sample(const TlSample *sample, void *data)
{
    const Judge *judge = data;
    TlVerdict *self = judge->verdict;
    const TlRule *rule = self->rule;
    if (sample->metric != rule->metric)
        return;
    const char *silence = judge->pass->snapshot->doubts[TL_DOUBT_SILENCE];
    int64_t period_ns = rule->test == TL_RULE_PERIOD ? rule->limit : judge->period_ns;
    /* Without a period of its own, jitter is from the median, which parts of jobs would falsify. */
    bool is_no_bound = sample->doubt == TL_JOB_WAIT_UNKNOWN && (rule->metric == TL_METRIC_START_DELAY ||
                                                                (rule->test == TL_RULE_JITTER && rule->period_ns == 0));
    bool is_sure =
        (sample->doubt == TL_JOB_SURE && silence == NULL) || (!is_no_bound && breaks_as_bound(rule, sample, period_ns));
    if (get_excess(rule, sample->ns) > 0 && !is_sure) {
        tl_verdict_doubt(self, silence != NULL ? silence : tl_job_doubt_explain(sample->doubt));
        note_unsure(self, sample->range, sample->doubt, judge->pass);
        return;
    }
    tl_verdict_note_value(self, sample, false);
    if (get_excess(rule, sample->ns) > 0)
        tl_verdict_note_miss(self, sample, judge->pass);
}

/* What the trace shows only a part of may have missed already. */
static void check_bounds(const TlPass *pass, TlVerdict *self, const TlBounds *bounds, int64_t period_ns)
{
    const TlRule *rule = self->rule;
    const TlSample *open = &bounds->open;
    bool is_missed = open->lane != TL_NO_ENTITY && breaks_as_bound(rule, open, period_ns);
    if (is_missed)
        tl_verdict_note_miss(self, open, pass);
    if (is_missed || (open->lane != TL_NO_ENTITY && self->has_value && rule->test == TL_RULE_MAXIMUM))
        tl_verdict_note_value(self, open, true);
    if (bounds->most_ns > rule->limit + rule->tolerance_ns)
        tl_verdict_doubt(self, tl_job_doubt_explain(bounds->doubt));
}

typedef struct {
    TlSampler *sampler;
    TlVerdict verdict; /* on the settled samples of one subject */
} Checkpoint;

static void clear_checkpoint(void *data)
{
    Checkpoint *self = data;
    tl_sampler_free(self->sampler);
    g_array_unref(self->verdict.misses);
}

void tl_verdict_drop_unlisted(TlVerdict *self, const TlPass *pass)
{
    if (self->unsure.end_ns < pass->listed_from_ns)
        self->unsure_doubt = TL_JOB_SURE;
    tl_samples_drop_before(self->misses, pass->listed_from_ns);
}

void tl_verdict_add(TlVerdict *self, const TlVerdict *other, const TlPass *pass)
{
    note_unsure(self, other->unsure, other->unsure_doubt, pass);
    tl_verdict_doubt(self, other->reason);
    self->outcome = MAX(self->outcome, other->outcome);
    if (other->has_value)
        tl_verdict_note_value(self, &other->worst, false);
    self->n_misses += other->n_misses;
    g_array_append_vals(self->misses, other->misses->data,
                        MIN(other->misses->len, TL_CHECK_MOST_MISSES - self->misses->len));
}

/* Holds every sample against the rule, and returns the bounds of what the trace shows too little of. */
static TlBounds check_samples(const TlPass *pass, TlVerdict *self, const TlTiming *timing, int64_t period_ns)
{
    const TlRule *rule = self->rule;
    Judge judge = { self, pass, period_ns };
    TlSampling sampling = { pass->snapshot,
                            timing->subject,
                            period_ns,
                            check_sample,
                            &judge,
                            pass->progress,
                            timing->habit,
                            .is_by_activation = true,
                            .doubt_func = check_doubtful_sample,
                            .range = pass->range };
    TlCheckpointRequest request = { rule,
                                    timing->subject,
                                    tl_sampler_count_steps(pass->snapshot, timing->subject),
                                    { period_ns, timing->habit.period_ns, timing->habit.single_items },
                                    sizeof(Checkpoint),
                                    clear_checkpoint };
    Checkpoint *checkpoint = tl_pass_get_checkpoint(pass, &request);
    guint n_earlier = self->misses->len;
    if (checkpoint != NULL) {
        if (checkpoint->sampler == NULL)
            checkpoint->verdict = (TlVerdict){ rule, .misses = g_array_new(FALSE, FALSE, sizeof(TlSample)) };
        tl_verdict_drop_unlisted(&checkpoint->verdict, pass);
        judge.verdict = &checkpoint->verdict;
        tl_sampler_advance(&checkpoint->sampler, &sampling, pass->settled_ns);
        tl_verdict_add(judge.verdict = self, &checkpoint->verdict, pass);
    }
    tl_sampler_finish(checkpoint != NULL ? checkpoint->sampler : NULL, &sampling);
    if (rule->subject_kind == TL_ENTITY_INTERRUPT && self->misses->len > n_earlier) /* its lanes came in turns */
        qsort(&g_array_index(self->misses, TlSample, n_earlier), self->misses->len - n_earlier, sizeof(TlSample),
              tl_compare_sample_starts);
    return sampling.results.bounds[rule->metric];
}

/* The last period that begins in a range ends after it, and is not measured if a loss comes first. */
static bool loses_last_period(const TlCheck *check, const TlTiming *timing)
{
    const TlSpread *periods = &timing->spreads[TL_METRIC_PERIOD];
    TlRange after = { tl_pass_get_range(check->pass).end_ns, TL_TIME_MAX };
    return check->pass->range != NULL && tl_snapshot_has_loss(check->snapshot, after) &&
           periods->count < timing->n_instances + timing->n_left_out;
}

void tl_check_times(const TlCheck *check, TlVerdict *self, const TlTiming *timing)
{
    const TlRule *rule = self->rule;
    const TlSpread *spread = &timing->spreads[rule->metric];
    bool is_of_periods = rule->test == TL_RULE_PERIOD || rule->test == TL_RULE_JITTER;
    if (is_of_periods && timing->is_by_start) { /* a start may be late though its activation was on time */
        tl_verdict_doubt(self, tl_job_doubt_explain(TL_JOB_WAKE_UP_UNKNOWN));
        return;
    }
    if (is_of_periods && loses_last_period(check, timing))
        tl_verdict_doubt(self, tl_check_explain_missing(check->snapshot));
    TlBounds bounds = { spread->open, spread->most_ns, spread->doubt };
    int64_t period_ns = rule->period_ns > 0 ? rule->period_ns : timing->period_ns;
    bool is_near = (spread->count > 0 && MAX(get_excess(rule, spread->min.ns), get_excess(rule, spread->max.ns)) > 0) ||
                   (rule->metric == TL_METRIC_EXECUTION && spread->open.ns > rule->limit) ||
                   spread->most_ns > rule->limit + rule->tolerance_ns;
    if (rule->period_ns > 0 || is_near) {
        bounds = check_samples(check->pass, self, timing, period_ns);
    } else if (spread->count > 0) {
        tl_verdict_note_value(self, &spread->max, false);
        tl_verdict_note_value(self, &spread->min, false);
    }
    check_bounds(check->pass, self, &bounds, rule->test == TL_RULE_PERIOD ? rule->limit : period_ns);
    if (timing->n_left_out > 0)
        tl_verdict_doubt(self, _("Some jobs are not recorded whole, and a miss may be among them."));
}
