#include "tl-check.h"

#include "tl-stats.h"
#include "tl-waits.h"

#include <glib/gi18n.h>
#include <stdlib.h>

typedef struct {
    const TlSnapshot *snapshot;
    const GArray *findings;
    const TlProgress *progress;
    GHashTable *by_name; /* to a GPtrArray of TlTiming */
} Check;

static void note_miss(TlVerdict *self, const TlSample *sample)
{
    self->outcome = TL_OUTCOME_FAIL;
    if (self->n_misses++ < TL_CHECK_MOST_MISSES)
        g_array_append_vals(self->misses, sample, 1);
}

static void doubt(TlVerdict *self, const char *reason)
{
    if (self->outcome != TL_OUTCOME_PASS)
        return;
    self->outcome = TL_OUTCOME_UNDECIDED;
    self->reason = reason;
}

static void doubt_losses(TlVerdict *self, const TlSnapshot *snapshot)
{
    if (tl_snapshot_lacks_events(snapshot))
        doubt(self, _("Events were lost, and a miss may be among them."));
}

static void check_lost_events(const Check *check, TlVerdict *self)
{
    const TlSpans *losses = &check->snapshot->losses;
    self->has_value = tl_finding_kind_is_recorded(TL_FINDING_LOST_EVENTS, check->snapshot);
    self->value = (int64_t)check->snapshot->n_lost_events;
    if (!self->has_value)
        doubt(self, _("This kind of trace does not say whether events were lost."));
    if (check->snapshot->doubts[TL_DOUBT_OMISSION] != NULL)
        doubt(self, _("The trace has a gap, and does not say how many events it held."));
    for (size_t i = 0; i < tl_spans_get_length(losses); i++) {
        const TlSpan *loss = tl_spans_get(losses, i);
        TlSample sample = { .ns = loss->value, .range = { loss->start_ns, loss->end_ns } };
        if (!self->has_moment || sample.ns > self->worst.ns)
            self->worst = sample;
        self->has_moment = true;
        if (self->value > self->rule->limit)
            note_miss(self, &sample);
        else if (loss->value == 0)
            doubt(self, _("The trace has a gap, and does not say how many events it held."));
    }
}

static void check_forbidden(const Check *check, TlVerdict *self)
{
    for (guint i = 0; i < check->findings->len; i++) {
        const TlFinding *finding = &g_array_index(check->findings, TlFinding, i);
        if (finding->kind != self->rule->finding)
            continue;
        self->outcome = TL_OUTCOME_FAIL;
        self->n_misses += finding->count;
        if (self->finding == NULL || finding->weight > self->finding->weight)
            self->finding = finding;
    }
    self->has_value = tl_finding_kind_is_recorded(self->rule->finding, check->snapshot);
    self->value = (int64_t)self->n_misses;
    self->has_moment = self->finding != NULL;
    if (self->has_moment) {
        self->worst = (TlSample){ .lane = self->finding->entities[0], .range = self->finding->range };
        self->reason = self->finding->summary;
    }
    if (!self->has_value)
        doubt(self, _("The trace does not record what it takes to find that."));
    if ((self->rule->finding == TL_FINDING_DEADLOCK || self->rule->finding == TL_FINDING_PRIORITY_INVERSION) &&
        tl_waits_lack_holder(check->snapshot))
        doubt(self, _("A task still waits for a lock when the trace ends, and the trace does not say who holds it."));
    doubt_losses(self, check->snapshot);
}

static void check_load(const Check *check, TlVerdict *self, const TlTiming *timing)
{
    const TlSnapshot *snapshot = check->snapshot;
    int64_t whole_ns = tl_range_length(snapshot->range);
    if (whole_ns == 0)
        return;
    unsigned __int128 busy = (unsigned __int128)tl_stats_get_busy(snapshot, timing->subject, snapshot->range);
    int64_t share = (int64_t)((busy * TL_WHOLE_SHARE + whole_ns - 1) / whole_ns);
    if (!self->has_value || share > self->value) {
        self->value = share;
        self->worst = (TlSample){ .lane = timing->subject, .range = snapshot->range };
    }
    self->has_value = true;
    if (share > self->rule->limit) {
        self->outcome = TL_OUTCOME_FAIL;
        self->n_misses++;
    }
}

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
    self->reason = NULL;
    return true;
}

static void check_sample(const TlSample *sample, void *data)
{
    TlVerdict *self = data;
    if (sample->metric != self->rule->metric)
        return;
    note_value(self, sample);
    if (get_excess(self->rule, sample->ns) > 0)
        note_miss(self, sample);
}

/* What has not ended may have missed already. */
static void check_open(TlVerdict *self, const TlSample *open)
{
    if (open->ns <= self->rule->limit || get_excess(self->rule, open->ns) <= 0)
        return;
    note_miss(self, open);
    if (note_value(self, open))
        self->reason = _("It did not end within the trace, so it is at least that.");
}

static void check_samples(const Check *check, TlVerdict *self, const TlTiming *timing)
{
    const TlRule *rule = self->rule;
    const TlSpread *spread = &timing->spreads[rule->metric];
    bool has_own_period = rule->period_ns > 0;
    const TlSample *open = &spread->open;
    TlSampling sampling = {
        check->snapshot, timing->subject, has_own_period ? rule->period_ns : timing->period_ns, check_sample, self,
        check->progress
    };
    if (has_own_period ||
        (spread->count > 0 && MAX(get_excess(rule, spread->min.ns), get_excess(rule, spread->max.ns)) > 0)) {
        tl_sampling_run(&sampling);
        open = &sampling.open[rule->metric];
    } else if (spread->count > 0) {
        note_value(self, &spread->max);
        note_value(self, &spread->min);
    }
    check_open(self, open);
}

static void check_subjects(const Check *check, TlVerdict *self)
{
    const TlSnapshot *snapshot = check->snapshot;
    const GPtrArray *namesakes = g_hash_table_lookup(check->by_name, self->rule->name);
    bool is_found = false;
    bool has_left_out = false;
    for (guint i = 0; namesakes != NULL && i < namesakes->len; i++) {
        const TlTiming *timing = namesakes->pdata[i];
        if (snapshot->entities[timing->subject].kind != self->rule->subject_kind)
            continue;
        is_found = true;
        bool needs_each_job = self->rule->test == TL_RULE_MAXIMUM && tl_metric_is_of_jobs(self->rule->metric);
        has_left_out |= timing->n_left_out > 0 ||
                        (needs_each_job && timing->spreads[self->rule->metric].count < timing->n_instances);
        (self->rule->test == TL_RULE_LOAD ? check_load : check_samples)(check, self, timing);
        if (self->rule->test != TL_RULE_LOAD && snapshot->entities[timing->subject].flags & TL_ENTITY_MAY_HIDE_LOCKS)
            doubt(self, _("Another task ended one of its waits, which may have been for a lock in the middle of a job. "
                          "Record the calls for locks too: on Linux, the system call futex."));
    }
    if (!is_found)
        doubt(self, self->rule->subject_kind == TL_ENTITY_TASK
                        ? _("The trace has no task of that name. Letter case counts.")
                        : _("No interrupt of that name occurred."));
    if (!self->has_value)
        doubt(self, snapshot->facts & TL_FACT_WAKE_UPS ? _("The trace holds no whole sample of that.")
                                                       : _("The trace does not record when tasks become ready."));
    doubt_losses(self, snapshot);
    if (has_left_out)
        doubt(self, _("Some jobs are not recorded whole, and a miss may be among them."));
}

static GHashTable *index_by_name(const TlSnapshot *snapshot, const GArray *timings)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        g_autofree char *name = tl_rules_dup_name(&snapshot->entities[timing->subject]);
        GPtrArray *namesakes = g_hash_table_lookup(by_name, name);
        if (namesakes == NULL)
            g_hash_table_insert(by_name, g_steal_pointer(&name), namesakes = g_ptr_array_new());
        g_ptr_array_add(namesakes, (void *)timing);
    }
    return by_name;
}

static void clear_verdict(void *verdict)
{
    g_array_unref(((TlVerdict *)verdict)->misses);
}

GArray *tl_check_run(const TlSnapshot *snapshot, const GArray *rules, const GArray *timings, const GArray *findings,
                     const TlProgress *progress)
{
    g_autoptr(GHashTable) by_name = index_by_name(snapshot, timings);
    Check check = { snapshot, findings, progress, by_name };
    GArray *verdicts = g_array_new(FALSE, FALSE, sizeof(TlVerdict));
    g_array_set_clear_func(verdicts, clear_verdict);
    for (guint i = 0; i < rules->len; i++) {
        TlVerdict verdict = { &g_array_index(rules, TlRule, i), .misses = g_array_new(FALSE, FALSE, sizeof(TlSample)) };
        if (verdict.rule->test == TL_RULE_LOST_EVENTS)
            check_lost_events(&check, &verdict);
        else if (verdict.rule->test == TL_RULE_FORBID)
            check_forbidden(&check, &verdict);
        else
            check_subjects(&check, &verdict);
        g_array_append_val(verdicts, verdict);
    }
    return verdicts;
}
