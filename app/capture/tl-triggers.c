#include "tl-triggers.h"

#include "tl-analyser.h"
#include "tl-text.h"

#include <glib/gi18n.h>

#define LATENESS_NS INT64_C(2000000000) /* of one core's events behind another's */
#define RECOVERY_NS INT64_C(2000000000) /* after missing events, in which the tasks' states become known again */
#define HABIT_NS INT64_C(2000000000)    /* a shorter trace does not show what is usual */
#define START_UP_NS INT64_C(60000000000)

enum {
    START_UP_EVENTS = 500000,
    HINDSIGHT_EVENTS = 250000, /* how far back a finding may begin when it is found */
};

typedef struct {
    int64_t needed_from_ns; /* the earliest that a hit of this rule may yet start */
    bool has_own_doubt;     /* it is undecided for a reason that missing events would hide */
} RuleState;

struct TlTriggers {
    const TlPlan *plan;
    TlUnjudgedFunc unjudged_func;
    void *data;
    TlHits *hits;
    GArray *rules; /* the plan's, then one without a line for each of its kinds of finding; the names are borrowed */
    bool is_whole;

    /* Of the current index */
    TlAnalyser *analyser;
    TlAnalysis *analysis; /* the latest, or NULL */
    RuleState *states;
    int64_t horizon_ns, end_ns;
    uint64_t n_events, n_doubts;
    size_t n_losses;
    const char *lack; /* why events may be missing: an interned sentence, or NULL */
};

TlTriggers *tl_triggers_new(const TlPlan *plan, TlHitFunc func, TlUnjudgedFunc unjudged_func, void *data)
{
    TlTriggers *self = g_new(TlTriggers, 1);
    *self =
        (TlTriggers){ plan, unjudged_func, data, tl_hits_new(func, data), g_array_new(FALSE, FALSE, sizeof(TlRule)) };
    if (plan->rules != NULL)
        g_array_append_vals(self->rules, plan->rules->data, plan->rules->len);
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (plan->finding_kinds >> kind & 1)
            g_array_append_vals(
                self->rules,
                &(TlRule){ "forbid", .test = TL_RULE_FORBID, .finding = kind, (char *)"", .unit = TL_UNIT_COUNT }, 1);
    self->states = g_new(RuleState, self->rules->len);
    tl_triggers_restart(self, true);
    return self;
}

void tl_triggers_free(TlTriggers *self)
{
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    tl_analyser_free(self->analyser);
    tl_hits_free(self->hits);
    g_array_unref(self->rules);
    g_free(self->states);
    g_free(self);
}

void tl_triggers_restart(TlTriggers *self, bool is_whole)
{
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    g_clear_pointer(&self->analyser, tl_analyser_free);
    self->analyser = tl_analyser_new(self->rules, TL_ANALYSE_FOR_VERDICTS);
    self->is_whole = is_whole;
    self->horizon_ns = self->end_ns = TL_TIME_MIN;
    self->n_events = self->n_doubts = self->n_losses = 0;
    for (guint i = 0; i < self->rules->len; i++)
        self->states[i] = (RuleState){ TL_TIME_MIN };
}

/* Kinds of rule */

static bool forbids(const TlRule *rule, TlFindingKind kind)
{
    return rule->test == TL_RULE_FORBID && rule->finding == kind;
}

/* Only the recording's end can miss these. */
static bool is_least(const TlRule *rule)
{
    return rule->test == TL_RULE_DURATION || rule->test == TL_RULE_JOBS || rule->test == TL_RULE_OCCURS;
}

/* A start-up is all load and allocation, and does not speak for the recording. */
static bool is_trend(const TlRule *rule)
{
    return rule->test == TL_RULE_LOAD || forbids(rule, TL_FINDING_HEAP_GROWTH) ||
           forbids(rule, TL_FINDING_LOCK_CONTENTION);
}

static bool needs_habit(const TlRule *rule)
{
    return forbids(rule, TL_FINDING_STARVATION) || forbids(rule, TL_FINDING_MISSED_PERIOD) ||
           (rule->test == TL_RULE_JITTER && rule->period_ns == 0);
}

static bool needs_hindsight(const TlRule *rule)
{
    return rule->test == TL_RULE_LOAD || rule->test == TL_RULE_LATENCY ||
           (rule->test == TL_RULE_FORBID && rule->finding != TL_FINDING_ALLOCATION_FAILED &&
            rule->finding != TL_FINDING_STACK_LOW && rule->finding != TL_FINDING_LOST_EVENTS &&
            rule->finding != TL_FINDING_ACTIVATION_LOST && rule->finding != TL_FINDING_QUEUE_FULL);
}

/* "Any finding" asks only for the kinds that the trace can show. */
static bool is_undecided(const TlTriggers *self, const TlVerdict *verdict)
{
    return verdict->outcome == TL_OUTCOME_UNDECIDED &&
           (verdict->rule->line > 0 || self->plan->finding_kinds != TL_ALL_FINDING_KINDS);
}

static bool is_too_early(const TlRule *rule, const TlSnapshot *snapshot)
{
    int64_t length_ns = tl_range_length(snapshot->range);
    return is_least(rule) || (needs_habit(rule) && length_ns < HABIT_NS) ||
           (is_trend(rule) && (length_ns < START_UP_NS || snapshot->events.length < START_UP_EVENTS));
}

/* What cannot be judged */

static char *dup_doubt(const TlRule *rule, const char *reason)
{
    if (rule->line > 0)
        return g_strdup_printf(_("The rule in line %u could not be decided. %s"), rule->line, reason);
    return g_strdup_printf(_("The trigger on “%s” could not be decided. %s"), tl_finding_kind_get_key(rule->finding),
                           reason);
}

static void leave_unjudged(const TlTriggers *self, const TlRule *rule, TlRange range, const char *reason)
{
    g_autofree char *doubt = dup_doubt(rule, reason);
    self->unjudged_func(range, doubt, self->data);
}

static const char *get_loss_text(void)
{
    return _("Events were lost, and a trigger may have been among them.");
}

/* Apart from the verdicts, since a message has none, and one that fails says nothing of further misses. */
static void keep_flaws(TlTriggers *self, const TlSnapshot *snapshot)
{
    bool matters = self->plan->messages != NULL;
    int64_t recovery_ns = 0;
    for (guint i = 0; i < self->rules->len; i++) {
        const TlVerdict *verdict = &g_array_index(self->analysis->verdicts, TlVerdict, i);
        matters |= verdict->rule->test != TL_RULE_LOST_EVENTS;
        recovery_ns = is_undecided(self, verdict) ? RECOVERY_NS : recovery_ns;
    }
    for (; matters && self->n_losses < tl_spans_get_length(&snapshot->losses); self->n_losses++) {
        const TlSpan *loss = tl_spans_get(&snapshot->losses, self->n_losses);
        self->unjudged_func((TlRange){ loss->start_ns, loss->end_ns + recovery_ns }, get_loss_text(), self->data);
    }

    /* A doubt has no time. It arose in the bytes since the last snapshot, some of whose events are still held back. */
    const char *doubt = snapshot->doubts[TL_DOUBT_OMISSION];
    if (doubt == NULL && self->rules->len > 0)
        doubt = snapshot->doubts[TL_DOUBT_SILENCE];
    if (snapshot->doubts[TL_DOUBT_ORDER] != NULL && self->n_doubts < snapshot->n_doubts)
        self->unjudged_func((TlRange){ TL_TIME_MIN, TL_TIME_MAX }, snapshot->doubts[TL_DOUBT_ORDER], self->data);
    else if (matters && doubt != NULL && self->n_doubts < snapshot->n_doubts)
        self->unjudged_func((TlRange){ self->end_ns, snapshot->range.end_ns + RECOVERY_NS }, doubt, self->data);
    self->n_doubts = snapshot->n_doubts;
}

static int64_t find_open_call(const TlAnalysis *analysis, const TlRule *rule)
{
    int64_t start_ns = TL_TIME_MAX;
    for (guint i = 0; i < analysis->regions->len && !is_least(rule); i++) {
        const TlRegionTiming *region = &g_array_index(analysis->regions, TlRegionTiming, i);
        if (region->unfinished_ns < start_ns && tl_rule_concerns_region(rule, region, analysis->snapshot))
            start_ns = region->unfinished_ns;
    }
    return start_ns;
}

/* The start of the oldest sample of the rule that has not ended, or TL_TIME_MAX. */
static int64_t find_open_start(const TlAnalysis *analysis, const TlRule *rule)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    if (rule->subject_kind == TL_ENTITY_REGION)
        return find_open_call(analysis, rule);
    TlMetric span = rule->metric == TL_METRIC_JITTER         ? TL_METRIC_PERIOD
                    : rule->metric == TL_METRIC_OWN_DURATION ? TL_METRIC_DURATION
                                                             : rule->metric;
    int64_t start_ns = TL_TIME_MAX;
    bool has_samples =
        rule->subject_kind != TL_ENTITY_NONE && rule->unit == TL_UNIT_NS && !is_trend(rule) && !is_least(rule);
    for (guint i = 0; has_samples && i < analysis->timings->len; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        if (!tl_rule_concerns(rule, &snapshot->entities[timing->subject]))
            continue;
        const TlSample *open = &timing->spreads[span].open;
        if (tl_metric_is_of_jobs(span))
            start_ns = MIN(start_ns, timing->unfinished_ns);
        else if (open->lane != TL_NO_ENTITY && open->range.end_ns >= snapshot->range.end_ns)
            start_ns = MIN(start_ns, open->range.start_ns);
    }
    return start_ns;
}

/* Why a miss may be anywhere unseen, and not merely at a flaw or where a state was unknown; or NULL. */
static const char *explain_blindness(const TlTriggers *self, RuleState *state, const TlVerdict *verdict)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    bool counts = is_least(verdict->rule) || verdict->rule->test == TL_RULE_LOST_EVENTS;
    bool is_located = g_strcmp0(verdict->reason, tl_check_explain_missing(snapshot)) == 0 ||
                      g_strcmp0(verdict->reason, snapshot->doubts[TL_DOUBT_SILENCE]) == 0 ||
                      g_strcmp0(verdict->reason, tl_job_doubt_explain(TL_JOB_STATE_UNKNOWN)) == 0;
    if (!is_undecided(self, verdict))
        state->has_own_doubt = false;
    else if (verdict->has_value && !is_located && !counts)
        state->has_own_doubt = true;
    return is_undecided(self, verdict) && (!verdict->has_value || state->has_own_doubt) ? verdict->reason : NULL;
}

/* What a later hit may want */

static int64_t get_time_before_end(const TlSnapshot *snapshot, uint64_t n_events)
{
    if (snapshot->events.length <= n_events)
        return TL_TIME_MIN;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, snapshot->events.length - n_events);
    return tl_event_reader_next(&reader)->time_ns;
}

/* A rule that is blind holds the ring, since a task may yet turn up. If that lasts, the files are kept for good. */
static void wait_for_sight(const TlTriggers *self, RuleState *state, const TlRule *rule, const char *reason)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    int64_t until_ns = snapshot->is_finished ? snapshot->range.end_ns : get_time_before_end(snapshot, START_UP_EVENTS);
    if (until_ns <= state->needed_from_ns)
        return;
    leave_unjudged(self, rule, (TlRange){ state->needed_from_ns, until_ns }, reason);
    state->needed_from_ns = until_ns;
}

static void move_horizon(const TlTriggers *self, RuleState *state, const TlVerdict *verdict, int64_t sure_ns)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    const TlRule *rule = verdict->rule;
    const char *blindness = explain_blindness(self, state, verdict);
    if (blindness != NULL) {
        wait_for_sight(self, state, rule, blindness);
        return;
    }
    /* After a loss, keep_flaws() knows better where a state was unknown. */
    bool is_by_loss = verdict->unsure_doubt <= TL_JOB_STATE_UNKNOWN && tl_snapshot_lacks_events(snapshot);
    if (verdict->unsure_doubt != TL_JOB_SURE && !is_by_loss)
        leave_unjudged(self, rule, verdict->unsure, tl_job_doubt_explain(verdict->unsure_doubt));
    int64_t open_ns = find_open_start(self->analysis, rule);
    if (snapshot->is_finished && open_ns != TL_TIME_MAX) /* within its limit so far, it needs no margin */
        leave_unjudged(self, rule, (TlRange){ open_ns + self->plan->margin_ns, snapshot->range.end_ns },
                       _("A job or period had not ended when the recording did."));
    int64_t start_ns = needs_hindsight(rule) ? get_time_before_end(snapshot, HINDSIGHT_EVENTS) : open_ns;
    state->needed_from_ns = MIN(start_ns, sure_ns);
}

static void judge_rule(TlTriggers *self, const TlJudging *judging, guint trigger)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    const TlVerdict *verdict = &g_array_index(self->analysis->verdicts, TlVerdict, trigger);
    const TlRule *rule = verdict->rule;
    bool fails = verdict->outcome == TL_OUTCOME_FAIL;
    bool waits = !snapshot->is_finished && is_too_early(rule, snapshot);
    if (fails && !waits && !is_trend(rule) && !is_least(rule))
        tl_hits_tell_each(self->hits, judging, trigger);
    else if (fails && !waits && (self->is_whole || !is_least(rule)))
        tl_hits_tell_whole(self->hits, self->analysis, trigger);
    bool may_hit_past = waits && (needs_habit(rule) || (fails && is_trend(rule)));
    if (!may_hit_past)
        move_horizon(self, &self->states[trigger], verdict, judging->sure.end_ns);
}

/* Judging */

static void search_messages(TlTriggers *self, const TlSnapshot *snapshot, uint64_t first_row)
{
    if (self->plan->messages == NULL)
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, first_row);
    for (const TlEvent *event;
         tl_snapshot_keep_going(snapshot, NULL) && (event = tl_event_reader_next(&reader)) != NULL;) {
        if (event->kind != TL_EVENT_MESSAGE)
            continue;
        tl_snapshot_describe_event(snapshot, event, g_string_truncate(message, 0));
        g_autofree char *shown = g_strchomp(g_strdup(message->str));
        for (size_t i = 0; self->plan->messages[i] != NULL; i++)
            if (tl_text_contains(message->str, self->plan->messages[i]))
                tl_hits_tell_message(self->hits, self->rules->len + i, event->time_ns, shown);
    }
}

static int64_t get_sure_end(const TlSnapshot *snapshot, bool is_silent)
{
    return snapshot->range.end_ns - (is_silent && snapshot->n_cpus < 2 ? 0 : LATENESS_NS);
}

void tl_triggers_judge(TlTriggers *self, TlSnapshot *snapshot, bool is_silent)
{
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    self->analysis = self->rules->len > 0 ? tl_analyser_update(self->analyser, snapshot, NULL) : NULL;
    tl_analyser_list_from(self->analyser, snapshot->range.end_ns - LATENESS_NS);
    keep_flaws(self, snapshot);
    search_messages(self, snapshot, self->n_events);

    int64_t sure_ns = snapshot->is_finished ? snapshot->range.end_ns : get_sure_end(snapshot, is_silent);
    self->horizon_ns = sure_ns;
    for (guint i = 0; i < self->rules->len; i++) {
        judge_rule(self, &(TlJudging){ self->analysis, { TL_TIME_MIN, sure_ns } }, i);
        self->horizon_ns = MIN(self->horizon_ns, self->states[i].needed_from_ns);
    }
    self->end_ns = snapshot->range.end_ns;
    self->n_events = snapshot->events.length;
    self->lack = g_intern_string(snapshot->doubts[TL_DOUBT_OMISSION] != NULL ? snapshot->doubts[TL_DOUBT_OMISSION]
                                 : tl_snapshot_lacks_events(snapshot)        ? get_loss_text()
                                                                             : NULL);
}

/* A trace that begins at a seam needs its first half to learn the tasks' states and locks. */
void tl_triggers_judge_last_words(TlTriggers *self, TlSnapshot *snapshot, bool is_whole)
{
    search_messages(self, snapshot, tl_event_log_find(&snapshot->events, self->end_ns));
    if (self->rules->len == 0)
        return;
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(self->rules, TL_ANALYSE_FOR_VERDICTS);
    tl_analyser_list_from(analyser, self->end_ns);
    g_autoptr(TlAnalysis) analysis = tl_analyser_update(analyser, snapshot, NULL);
    int64_t middle_ns = snapshot->range.start_ns + tl_range_length(snapshot->range) / 2;
    TlJudging judging = { analysis, { is_whole ? TL_TIME_MIN : middle_ns, get_sure_end(snapshot, true) } };
    for (guint i = 0; i < self->rules->len; i++) {
        const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, i);
        const TlRule *rule = verdict->rule;
        if (verdict->outcome == TL_OUTCOME_FAIL && !is_too_early(rule, snapshot) && !is_trend(rule) &&
            rule->test != TL_RULE_LOST_EVENTS && (is_whole || !needs_habit(rule)))
            tl_hits_tell_each(self->hits, &judging, i);
    }
}

void tl_triggers_note_sleep(TlTriggers *self, TlRange range)
{
    tl_hits_note_sleep(self->hits, range);
}

int64_t tl_triggers_get_horizon(const TlTriggers *self)
{
    return self->horizon_ns;
}

/* A hit stands unless the finished recording has a verdict against it. */
static bool has_failed(const TlTriggers *self, size_t trigger)
{
    const TlAnalysis *analysis = self->analysis;
    bool has_verdict =
        self->is_whole && trigger < self->rules->len && analysis != NULL && analysis->snapshot->is_finished;
    return tl_hits_has_told(self->hits, trigger) &&
           (!has_verdict || g_array_index(analysis->verdicts, TlVerdict, trigger).outcome == TL_OUTCOME_FAIL);
}

/* Events that were lost in a sleep fire nothing, but a check of the files counts them. */
static char *dup_untold_failure(const TlTriggers *self)
{
    for (guint i = 0; self->is_whole && self->analysis != NULL && i < self->rules->len; i++) {
        const TlVerdict *verdict = &g_array_index(self->analysis->verdicts, TlVerdict, i);
        if (verdict->outcome == TL_OUTCOME_FAIL && verdict->rule->line > 0 && tl_hits_has_excused(self->hits, i))
            return g_strdup_printf(_("The events that were lost while the computer slept break the rule in line %u."),
                                   verdict->rule->line);
    }
    return NULL;
}

TlOutcome tl_triggers_conclude(const TlTriggers *self, char **remark)
{
    *remark = NULL;
    size_t n_triggers = self->rules->len + (self->plan->messages != NULL ? g_strv_length(self->plan->messages) : 0);
    bool has_fired = false;
    for (size_t i = 0; i < n_triggers; i++) {
        if (has_failed(self, i))
            return TL_OUTCOME_FAIL;
        has_fired |= tl_hits_has_told(self->hits, i);
    }
    if ((*remark = dup_untold_failure(self)) != NULL)
        return TL_OUTCOME_FAIL;
    for (guint i = 0; self->analysis != NULL && *remark == NULL && i < self->rules->len; i++) {
        const TlVerdict *verdict = &g_array_index(self->analysis->verdicts, TlVerdict, i);
        *remark = is_undecided(self, verdict) ? dup_doubt(verdict->rule, verdict->reason) : NULL;
    }
    if (*remark == NULL && (self->plan->messages != NULL || self->plan->finding_kinds != 0))
        *remark = g_strdup(self->lack);
    if (*remark != NULL || !self->is_whole || self->n_events == 0)
        return TL_OUTCOME_UNDECIDED;
    *remark = has_fired ? g_strdup(_("Taken as a whole, the recording does not bear out what fired.")) : NULL;
    return TL_OUTCOME_PASS;
}
