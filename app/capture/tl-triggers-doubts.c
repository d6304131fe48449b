/* Notes what cannot be judged, so that it is kept and passes no rule. */
#include "tl-triggers-private.h"

bool tl_triggers_must_be_decided(const TlTriggers *self, guint trigger)
{
    return tl_triggers_is_of_rules_file(self, trigger) || self->plan->finding_kinds != TL_ALL_FINDING_KINDS;
}

char *tl_triggers_dup_rule_doubt(const TlTriggers *self, guint trigger, const char *reason)
{
    const TlRule *rule = &g_array_index(self->rules, TlRule, trigger);
    if (tl_triggers_is_of_rules_file(self, trigger))
        return g_strdup_printf(_("The rule in line %u could not be decided. %s"), rule->line, reason);
    return g_strdup_printf(_("The trigger on “%s” could not be decided. %s"), tl_finding_kind_get_key(rule->finding),
                           reason);
}

void tl_triggers_leave_unjudged(TlTriggers *self, guint trigger, TlRange range, const char *reason)
{
    g_autofree char *doubt = tl_triggers_dup_rule_doubt(self, trigger, reason);
    self->unjudged_func(range, doubt, self->data);
}

void tl_rule_evidence_note_reason(TlRuleEvidence *self, const char *reason, bool spoils)
{
    if (self->is_spoilt)
        return;
    g_free(self->reason);
    self->reason = g_strdup(reason);
    self->is_spoilt = spoils;
}

/* The jobs that may break a rule unseen, and that the stretch before did not know better. */
typedef struct {
    const TlRule *rule;
    int64_t from_ns;
    const char *reason; /* NULL if there are none */
    TlRange range;
} UnsureJobs;

static void note_unsure(UnsureJobs *self, TlRange range, const char *reason)
{
    self->range = (TlRange){ MIN(self->range.start_ns, range.start_ns), MAX(self->range.end_ns, range.end_ns) };
    self->reason = reason;
}

/* A task's state is unknown only after a loss, or from the start of a stretch until its first event. */
static bool note_job_if_unsure(const TlJob *job, void *data)
{
    UnsureJobs *self = data;
    bool is_harmless = self->rule->test == TL_RULE_MAXIMUM && tl_range_length(job->widest) <= self->rule->limit;
    if (job->doubt != TL_JOB_SURE && job->doubt != TL_JOB_STATE_UNKNOWN && !is_harmless &&
        job->widest.end_ns >= self->from_ns)
        note_unsure(self, job->widest, tl_job_doubt_explain(job->doubt));
    return true;
}

static UnsureJobs find_unsure_jobs(const TlTriggers *self, const TlRule *rule, const TlAnalysis *analysis)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    UnsureJobs jobs = { rule, self->trusted_from_ns, .range = { TL_TIME_MAX, TL_TIME_MIN } };
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        const TlEntity *task = &snapshot->entities[timing->subject];
        if (task->kind != TL_ENTITY_TASK || (rule->test != TL_RULE_FORBID && !tl_rule_concerns(rule, task)))
            continue;
        const TlSpread *executions = &timing->spreads[TL_METRIC_EXECUTION];
        if (rule->metric == TL_METRIC_EXECUTION && timing->n_ran_on > 0 && executions->max.ns > rule->limit)
            note_unsure(&jobs, snapshot->range, tl_job_doubt_explain(TL_JOB_RAN_ON));
        if (timing->n_left_out > 0 && !tl_snapshot_lacks_events(snapshot))
            note_unsure(&jobs, snapshot->range, _("Some jobs are not recorded whole, and a miss may be among them."));
        tl_jobs_walk(snapshot, timing->subject, note_job_if_unsure, &jobs, NULL);
    }
    return jobs;
}

/* A later stretch begins without the tasks' states and locks, which the one before it knew. */
static bool doubts_only_its_start(const TlTriggers *self, const TlVerdict *verdict, const TlAnalysis *analysis)
{
    return self->trusted_from_ns > analysis->snapshot->range.start_ns &&
           (g_str_equal(verdict->reason, tl_job_doubt_explain(TL_JOB_STATE_UNKNOWN)) ||
            g_str_equal(verdict->reason, tl_job_doubt_explain(TL_JOB_WAIT_UNKNOWN))) &&
           find_unsure_jobs(self, verdict->rule, analysis).reason == NULL;
}

void tl_triggers_look_behind_failure(TlTriggers *self, guint trigger, const TlVerdict *verdict,
                                     const TlAnalysis *analysis)
{
    const TlRule *rule = verdict->rule;
    if (verdict->outcome != TL_OUTCOME_FAIL || rule->subject_kind != TL_ENTITY_TASK || rule->test == TL_RULE_LOAD)
        return;
    UnsureJobs jobs = find_unsure_jobs(self, rule, analysis);
    if (jobs.reason != NULL)
        tl_triggers_leave_unjudged(self, trigger, jobs.range, jobs.reason);
}

static bool is_flawed(const TlSnapshot *snapshot)
{
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (snapshot->doubts[doubt] != NULL)
            return true;
    return tl_snapshot_lacks_events(snapshot);
}

bool tl_triggers_is_in_doubt(const TlTriggers *self, guint trigger, const TlVerdict *verdict,
                             const TlAnalysis *analysis)
{
    if (verdict->outcome != TL_OUTCOME_UNDECIDED || !tl_triggers_must_be_decided(self, trigger))
        return false;
    return !self->evidence[trigger].is_decided || is_flawed(analysis->snapshot) ||
           (verdict->has_value && !doubts_only_its_start(self, verdict, analysis));
}

void tl_triggers_weigh(TlTriggers *self, guint trigger, const TlVerdict *verdict, const TlSnapshot *snapshot,
                       bool has_doubt)
{
    TlRuleEvidence *evidence = &self->evidence[trigger];
    if (has_doubt) {
        tl_rule_evidence_note_reason(evidence, verdict->reason, verdict->has_value || is_flawed(snapshot));
        tl_triggers_leave_unjudged(self, trigger, snapshot->range, verdict->reason);
    }
    evidence->is_decided |= verdict->outcome != TL_OUTCOME_UNDECIDED;
}

void tl_triggers_weigh_open(TlTriggers *self, guint trigger, const TlSnapshot *snapshot, int64_t open_ns)
{
    TlRuleEvidence *evidence = &self->evidence[trigger];
    evidence->open_ns = open_ns;
    /* It is within its limit so far, so it is no doubt, and needs no margin. */
    if (self->stage == TL_STAGE_FINAL && open_ns != TL_TIME_MAX)
        tl_triggers_leave_unjudged(self, trigger, (TlRange){ open_ns + self->plan->margin_ns, snapshot->range.end_ns },
                                   _("A job or period had not ended when the recording did."));
}

void tl_triggers_check_overlap(TlTriggers *self, guint trigger, const TlSnapshot *snapshot)
{
    TlRuleEvidence *evidence = &self->evidence[trigger];
    if (evidence->open_ns >= snapshot->range.start_ns)
        return;
    const char *reason = _("A job or period lasted for more events than the triggers hold at a time.");
    tl_rule_evidence_note_reason(evidence, reason, true);
    tl_triggers_leave_unjudged(self, trigger, (TlRange){ evidence->open_ns, snapshot->range.end_ns }, reason);
}

static bool only_counts_losses(const TlTriggers *self)
{
    for (guint i = 0; i < self->rules->len; i++) {
        const TlRule *rule = &g_array_index(self->rules, TlRule, i);
        if (rule->test != TL_RULE_LOST_EVENTS)
            return false;
    }
    return self->plan->messages == NULL;
}

static void note_lack(TlTriggers *self, TlRange range, const char *doubt)
{
    if (self->lack == NULL)
        self->lack = g_strdup(doubt);
    self->unjudged_func(range, doubt, self->data);
}

void tl_triggers_look_for_lacks(TlTriggers *self, const TlSnapshot *snapshot)
{
    if (only_counts_losses(self))
        return;
    /* A message does not depend on the clock. */
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (snapshot->doubts[doubt] != NULL && doubt == TL_DOUBT_OMISSION)
            note_lack(self, snapshot->range, snapshot->doubts[doubt]);
        else if (snapshot->doubts[doubt] != NULL && self->rules->len > 0)
            self->unjudged_func(snapshot->range, snapshot->doubts[doubt], self->data);
    for (size_t i = 0; i < tl_spans_get_length(&snapshot->losses); i++) {
        const TlSpan *loss = tl_spans_get(&snapshot->losses, i);
        if (loss->end_ns >= self->losses_from_ns)
            note_lack(self, (TlRange){ loss->start_ns, loss->end_ns },
                      _("Events were lost, and a trigger may have been among them."));
    }
    self->losses_from_ns = self->sure_until_ns;
}
