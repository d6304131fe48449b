/* Rules on tasks and interrupts. */
#include "tl-check-private.h"

#include "tl-evidence.h"
#include "tl-stats.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

/* Loads */

/* Some lanes go on through a loss. What they show there proves nothing, until the lane next leaves the CPU. */
static int64_t sum_sure_time(const TlSnapshot *snapshot, TlEntityId subject, int64_t busy_ns)
{
    const TlSpans *losses = &snapshot->losses;
    int64_t stale_until_ns = TL_TIME_MIN;
    for (size_t i = 0; i < tl_spans_get_length(losses) && busy_ns > 0; i++) {
        const TlSpan *loss = tl_spans_get(losses, i);
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &snapshot->entities[subject].series, MAX(loss->end_ns - 1, stale_until_ns));
        stale_until_ns = MAX(stale_until_ns, loss->end_ns);
        for (bool goes_on = stale_until_ns == loss->end_ns; goes_on && tl_state_is_on_cpu(cursor.interval.state);
             goes_on = tl_series_cursor_next(&cursor))
            stale_until_ns = cursor.interval.end_ns;
        busy_ns -= tl_stats_get_busy(snapshot, subject,
                                     tl_range_clip((TlRange){ loss->start_ns, stale_until_ns }, snapshot->range));
    }
    return MAX(busy_ns, 0);
}

static void check_load(const TlCheck *check, TlVerdict *self, const TlTiming *timing)
{
    const TlSnapshot *snapshot = check->snapshot;
    TlCoverage coverage = tl_coverage_measure(snapshot, snapshot->range);
    TlBusyShare load = tl_coverage_get_load(&coverage, timing->subject);
    int64_t share = tl_share_of(load.busy_ns, load.known_ns);
    if (load.known_ns > 0 && (!self->has_value || share > self->value)) {
        self->has_value = true;
        self->value = share;
        self->worst = (TlSample){ .lane = timing->subject, .range = snapshot->range };
    }
    int64_t limit = self->rule->limit;
    if (tl_share_of(load.most_ns, load.whole_ns) <= limit)
        return;
    /* Time that passed unseen would lower the share, and so might an event that is missing. */
    if (snapshot->doubts[TL_DOUBT_SILENCE] == NULL && snapshot->doubts[TL_DOUBT_OMISSION] == NULL &&
        tl_share_of(load.busy_ns, load.whole_ns) > limit &&
        tl_share_of(sum_sure_time(snapshot, timing->subject, load.busy_ns), load.whole_ns) > limit) {
        self->outcome = TL_OUTCOME_FAIL;
        self->reason = NULL;
        self->n_misses++;
    }
    tl_verdict_doubt(self, snapshot->doubts[TL_DOUBT_SILENCE]);
    tl_verdict_doubt(self, _("For part of the time the trace does not show what ran, and the rule depends on that. "
                             "Record for longer, and without losses."));
}

/* Counts of jobs */

static void check_job_count(const TlCheck *check, TlVerdict *self, const TlTiming *timing)
{
    const TlSnapshot *snapshot = check->snapshot;
    int64_t count = (int64_t)timing->n_instances;
    if (!self->has_value || count < self->value) {
        self->value = count;
        self->worst = (TlSample){ .lane = timing->subject, .range = snapshot->range };
    }
    self->has_value = tl_jobs_explain_absence(snapshot) == NULL;
    bool may_have_more = timing->n_left_out > 0 || tl_spans_get_length(&snapshot->losses) > 0 ||
                         (count == 0 && timing->spreads[TL_METRIC_RESPONSE].doubt == TL_JOB_WAKE_UP_UNKNOWN);
    if (count < self->rule->limit && (int64_t)timing->n_activations >= self->rule->limit) {
        tl_verdict_doubt(self, tl_job_doubt_explain(TL_JOB_RAN_ON));
    } else if (count < self->rule->limit && self->has_value && !may_have_more) {
        self->outcome = TL_OUTCOME_FAIL;
        self->reason = NULL;
        self->n_misses++;
    } else if (count < self->rule->limit) {
        tl_verdict_doubt(self, tl_jobs_explain_absence(snapshot));
        tl_verdict_doubt(self, _("Some jobs are not recorded whole, so there may have been enough."));
    } else if (count - (int64_t)timing->n_sequels < self->rule->limit) {
        tl_verdict_doubt(self, tl_job_doubt_explain(TL_JOB_WAIT_UNKNOWN));
    }
}

/* Times */

/* How far a sample lies beyond what the rule allows. */
static int64_t get_excess(const TlRule *rule, int64_t ns)
{
    return rule->test == TL_RULE_PERIOD ? llabs(ns - rule->limit) - rule->tolerance_ns : ns - rule->limit;
}

/* Returns whether it is the worst so far. */
static bool note_value(TlVerdict *self, const TlSample *sample)
{
    if (self->has_value && get_excess(self->rule, sample->ns) <= get_excess(self->rule, self->value))
        return false;
    self->has_value = self->has_moment = true;
    self->value = sample->ns;
    self->worst = *sample;
    return true;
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
    const TlSampling *sampling;
} Judge;

static void check_sample(const TlSample *sample, void *data)
{
    const Judge *judge = data;
    TlVerdict *self = judge->verdict;
    const TlRule *rule = self->rule;
    if (sample->metric != rule->metric)
        return;
    const char *silence = judge->sampling->snapshot->doubts[TL_DOUBT_SILENCE];
    int64_t period_ns = rule->test == TL_RULE_PERIOD ? rule->limit : judge->sampling->period_ns;
    /* Without a period of its own, jitter is from the median, which parts of jobs would falsify. */
    bool is_no_bound = sample->doubt == TL_JOB_WAIT_UNKNOWN && (rule->metric == TL_METRIC_START_DELAY ||
                                                                (rule->test == TL_RULE_JITTER && rule->period_ns == 0));
    bool is_sure =
        (sample->doubt == TL_JOB_SURE && silence == NULL) || (!is_no_bound && breaks_as_bound(rule, sample, period_ns));
    if (get_excess(rule, sample->ns) > 0 && !is_sure) {
        tl_verdict_doubt(self, silence != NULL ? silence : tl_job_doubt_explain(sample->doubt));
        return;
    }
    note_value(self, sample);
    if (get_excess(rule, sample->ns) > 0)
        tl_verdict_note_miss(self, sample);
}

/* What the trace shows only a part of may have missed already. */
static void check_bounds(TlVerdict *self, const TlBounds *bounds, int64_t period_ns)
{
    const TlRule *rule = self->rule;
    const TlSample *open = &bounds->open;
    bool is_missed = open->lane != TL_NO_ENTITY && breaks_as_bound(rule, open, period_ns);
    if (is_missed)
        tl_verdict_note_miss(self, open);
    if (is_missed || (open->lane != TL_NO_ENTITY && self->has_value && rule->test == TL_RULE_MAXIMUM))
        self->is_bound = note_value(self, open) || self->is_bound;
    if (bounds->most_ns > rule->limit + rule->tolerance_ns)
        tl_verdict_doubt(self, tl_job_doubt_explain(bounds->doubt));
}

static void check_times(const TlCheck *check, TlVerdict *self, const TlTiming *timing)
{
    const TlRule *rule = self->rule;
    const TlSpread *spread = &timing->spreads[rule->metric];
    TlBounds bounds = { spread->open, spread->most_ns, spread->doubt };
    Judge judge = { self };
    TlSampling sampling = { check->snapshot,
                            timing->subject,
                            rule->period_ns > 0 ? rule->period_ns : timing->period_ns,
                            check_sample,
                            &judge,
                            check->progress,
                            timing->habit,
                            .is_by_activation = true };
    judge.sampling = &sampling;
    int64_t before = self->has_value ? self->value : -1;
    bool is_near = (spread->count > 0 && MAX(get_excess(rule, spread->min.ns), get_excess(rule, spread->max.ns)) > 0) ||
                   (rule->metric == TL_METRIC_EXECUTION && MAX(spread->open.ns, spread->most_ns) > rule->limit);
    if (rule->period_ns > 0 || is_near) {
        tl_sampling_run(&sampling);
        bounds = sampling.bounds[rule->metric];
    } else if (spread->count > 0) {
        note_value(self, &spread->max);
        note_value(self, &spread->min);
    }
    if (self->has_value && self->value != before)
        self->is_bound = self->worst.doubt != TL_JOB_SURE;
    check_bounds(self, &bounds, rule->test == TL_RULE_PERIOD ? rule->limit : sampling.period_ns);
    if (timing->n_left_out > 0 && !tl_snapshot_lacks_events(check->snapshot))
        tl_verdict_doubt(self, _("Some jobs are not recorded whole, and a miss may be among them."));
}

/* Names */

/* Only the star is special, since names may hold any other sign. */
static bool matches(const char *pattern, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(pattern, "*", -1);
    if (!g_str_has_prefix(name, parts[0]))
        return false;
    name += strlen(parts[0]);
    char **part = parts + 1;
    for (; part[1] != NULL && name != NULL; part++)
        name = (name = strstr(name, *part)) != NULL ? name + strlen(*part) : NULL;
    return name != NULL && g_str_has_suffix(name, *part);
}

/* A star leaves out the idle tasks. */
bool tl_rule_concerns(const TlRule *rule, const TlEntity *entity)
{
    if (entity->kind != rule->subject_kind)
        return false;
    g_autofree char *name = tl_rules_dup_name(entity);
    if (strchr(rule->name, '*') == NULL)
        return g_str_equal(rule->name, name);
    return !(entity->flags & TL_ENTITY_IS_IDLE) && matches(rule->name, name);
}

/* Returns: (transfer container): the TlTiming of each that the rule names. */
static GPtrArray *list_subjects(const TlCheck *check, const TlRule *rule)
{
    GPtrArray *subjects = g_ptr_array_new();
    bool has_star = strchr(rule->name, '*') != NULL;
    const GPtrArray *namesakes = g_hash_table_lookup(check->by_name, rule->name);
    for (guint i = 0; i < (has_star ? check->timings->len : namesakes != NULL ? namesakes->len : 0); i++) {
        TlTiming *timing = has_star ? &g_array_index(check->timings, TlTiming, i) : namesakes->pdata[i];
        if (tl_rule_concerns(rule, &check->snapshot->entities[timing->subject]))
            g_ptr_array_add(subjects, timing);
    }
    return subjects;
}

static const char *explain_no_value(const TlSnapshot *snapshot, const TlRule *rule)
{
    if (rule->test == TL_RULE_LOAD)
        return _("The trace has no length.");
    return snapshot->facts & TL_FACT_WAKE_UPS ? _("The trace holds no whole sample of that.")
                                              : _("The trace does not record when tasks become ready.");
}

void tl_check_subjects(const TlCheck *check, TlVerdict *self)
{
    const TlRule *rule = self->rule;
    g_autoptr(GPtrArray) subjects = list_subjects(check, rule);
    if (subjects->len == 0)
        tl_verdict_doubt(self, rule->subject_kind == TL_ENTITY_TASK
                                   ? _("The trace has no task of that name. Letter case counts.")
                                   : _("No interrupt of that name occurred."));
    tl_verdict_doubt(self, check->snapshot->doubts[TL_DOUBT_WAITS]);
    if (check->snapshot->doubts[TL_DOUBT_WAITS] != NULL && rule->subject_kind == TL_ENTITY_TASK)
        return; /* what seems too long may have been a rest */
    if (rule->test != TL_RULE_JOBS)
        tl_verdict_doubt(self, tl_check_explain_missing(check->snapshot));
    for (guint i = 0; i < subjects->len; i++)
        (rule->test == TL_RULE_LOAD   ? check_load
         : rule->test == TL_RULE_JOBS ? check_job_count
                                      : check_times)(check, self, subjects->pdata[i]);
    if (!self->has_value)
        tl_verdict_doubt(self, explain_no_value(check->snapshot, rule));
    if (self->outcome == TL_OUTCOME_FAIL || self->outcome == TL_OUTCOME_PASS)
        self->reason = self->is_bound ? _("The trace shows only a part of it, so it is at least that.") : NULL;
}
