/* Rules on the entities of some name. */
#include "tl-check-private.h"

#include "tl-evidence.h"

#include <glib/gi18n.h>
#include <string.h>

/* Loads */

/* Some lanes go on through a loss. What they show there proves nothing, until the lane next leaves the CPU. */
static int64_t sum_sure_time(const TlSnapshot *snapshot, TlEntityId subject, TlRange range, int64_t busy_ns)
{
    const TlSpans *losses = &snapshot->losses;
    int64_t stale_until_ns = TL_TIME_MIN;
    for (size_t i = 0; i < tl_spans_get_length(losses) && busy_ns > 0 && tl_snapshot_keep_going(snapshot, NULL); i++) {
        const TlSpan *loss = tl_spans_get(losses, i);
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &snapshot->entities[subject].series, MAX(loss->end_ns - 1, stale_until_ns));
        stale_until_ns = MAX(stale_until_ns, loss->end_ns);
        for (bool goes_on = stale_until_ns == loss->end_ns; goes_on && tl_state_is_on_cpu(cursor.interval.state);
             goes_on = tl_series_cursor_next(&cursor))
            stale_until_ns = cursor.interval.end_ns;
        busy_ns -= tl_snapshot_sum_busy_time(snapshot, subject,
                                             tl_range_clip((TlRange){ loss->start_ns, stale_until_ns }, range));
    }
    return MAX(busy_ns, 0);
}

static void check_load(const TlCheck *check, TlVerdict *self, TlEntityId subject)
{
    const TlSnapshot *snapshot = check->snapshot;
    TlCoverage coverage = tl_coverage_measure(snapshot, tl_pass_get_range(check->pass));
    TlBusyShare load = tl_coverage_get_load(&coverage, subject);
    int64_t share = tl_share_of(load.busy_ns, load.known_ns);
    if (load.known_ns > 0 && (!self->has_value || share > self->value)) {
        self->has_value = true;
        self->value = share;
        self->worst = (TlSample){ .lane = subject, .range = coverage.range };
    }
    int64_t limit = self->rule->limit;
    if (tl_share_of(load.most_ns, load.whole_ns) <= limit)
        return;
    /* Time that passed unseen would lower the share, and so might an event that is missing. */
    if (snapshot->doubts[TL_DOUBT_SILENCE] == NULL && snapshot->doubts[TL_DOUBT_OMISSION] == NULL &&
        tl_share_of(load.busy_ns, load.whole_ns) > limit &&
        tl_share_of(sum_sure_time(snapshot, subject, coverage.range, load.busy_ns), load.whole_ns) > limit) {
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
        self->worst = (TlSample){ .lane = timing->subject, .range = tl_pass_get_range(check->pass) };
    }
    self->has_value = tl_jobs_explain_absence(snapshot) == NULL;
    bool may_have_more = timing->n_left_out > 0 || tl_snapshot_has_loss(snapshot, tl_pass_get_losable(check->pass)) ||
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

/* Names */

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

/* For CPUs, queues and heaps, which have no timing. */
static void check_resources(const TlCheck *check, TlVerdict *self)
{
    const TlSnapshot *snapshot = check->snapshot;
    bool is_load = self->rule->test == TL_RULE_LOAD;
    bool has_subject = false;
    int64_t start_ns = tl_pass_get_range(check->pass).start_ns; /* an earlier loss may have left a level unknown then */
    tl_verdict_doubt(self, tl_check_explain_gaps(check, self->rule));
    tl_verdict_doubt(self, is_load ? snapshot->doubts[TL_DOUBT_WAITS] : NULL);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        if (!tl_rule_concerns(self->rule, &snapshot->entities[id]))
            continue;
        has_subject = true;
        if (!is_load && tl_series_at(&snapshot->entities[id].series, start_ns).state == TL_STATE_NONE)
            tl_verdict_doubt(self, tl_check_explain_missing_in(snapshot, (TlRange){ TL_TIME_MIN, start_ns }));
        (is_load ? check_load : tl_check_level)(check, self, id);
    }
    if (!has_subject)
        tl_verdict_doubt(self, _("The trace has nothing of that kind and name. Letter case counts."));
    tl_verdict_conclude(self);
}

void tl_check_subjects(const TlCheck *check, TlVerdict *self)
{
    const TlRule *rule = self->rule;
    if (rule->subject_kind == TL_ENTITY_CPU || rule->test == TL_RULE_LEVEL) {
        check_resources(check, self);
        return;
    }
    g_autoptr(GPtrArray) subjects = list_subjects(check, rule);
    if (subjects->len == 0)
        tl_verdict_doubt(self, rule->subject_kind == TL_ENTITY_TASK
                                   ? _("The trace has no task of that name. Letter case counts.")
                                   : _("No interrupt of that name occurred."));
    tl_verdict_doubt(self, check->snapshot->doubts[TL_DOUBT_WAITS]);
    if (check->snapshot->doubts[TL_DOUBT_WAITS] != NULL && rule->subject_kind == TL_ENTITY_TASK)
        return; /* what seems too long may have been a rest */
    if (rule->test != TL_RULE_JOBS)
        tl_verdict_doubt(self, tl_check_explain_gaps(check, rule));
    for (guint i = 0; i < subjects->len; i++) {
        const TlTiming *timing = subjects->pdata[i];
        if (rule->test == TL_RULE_LOAD || rule->test == TL_RULE_STACK)
            (rule->test == TL_RULE_LOAD ? check_load : tl_check_stack)(check, self, timing->subject);
        else
            (rule->test == TL_RULE_JOBS ? check_job_count : tl_check_times)(check, self, timing);
    }
    if (!self->has_value)
        tl_verdict_doubt(self, explain_no_value(check->snapshot, rule));
    tl_verdict_conclude(self);
}
