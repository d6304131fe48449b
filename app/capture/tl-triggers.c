/* Runs the analysis on each stretch of a capture. */
#include "tl-triggers-private.h"

TlTriggers *tl_triggers_new(const TlPlan *plan, TlHitFunc func, TlUnjudgedFunc unjudged_func, void *data)
{
    TlTriggers *self = g_new(TlTriggers, 1);
    *self = (TlTriggers){ plan,
                          func,
                          unjudged_func,
                          data,
                          g_array_new(FALSE, FALSE, sizeof(TlRule)),
                          .trusted_from_ns = TL_TIME_MIN,
                          .losses_from_ns = TL_TIME_MIN,
                          .horizon_ns = TL_TIME_MIN };
    if (plan->rules != NULL)
        g_array_append_vals(self->rules, plan->rules->data, plan->rules->len);
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (plan->finding_kinds >> kind & 1)
            g_array_append_vals(self->rules, &(TlRule){ "forbid", .test = TL_RULE_FORBID, .finding = kind, (char *)"" },
                                1);
    self->evidence = g_new0(TlRuleEvidence, self->rules->len);
    for (guint i = 0; i < self->rules->len; i++)
        self->evidence[i] =
            (TlRuleEvidence){ .open_ns = TL_TIME_MAX, .total = tl_total_new(&g_array_index(self->rules, TlRule, i)) };
    self->latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

void tl_triggers_free(TlTriggers *self)
{
    g_hash_table_unref(self->latest);
    for (guint i = 0; i < self->rules->len; i++) {
        g_free(self->evidence[i].reason);
        g_clear_pointer(&self->evidence[i].total, tl_total_free);
    }
    g_array_unref(self->rules);
    g_free(self->evidence);
    g_free(self->lack);
    g_free(self);
}

bool tl_triggers_is_of_rules_file(const TlTriggers *self, size_t trigger)
{
    return self->plan->rules != NULL && trigger < self->plan->rules->len;
}

/* A start-up is all load and allocation, so a stretch's beginning does not speak for it. */
static bool can_judge_early(const TlRule *rule, const TlSnapshot *snapshot)
{
    bool forbids = rule->test == TL_RULE_FORBID;
    if (rule->test == TL_RULE_LOAD || (forbids && rule->finding == TL_FINDING_HEAP_GROWTH))
        return false;
    bool needs_habit = forbids ? rule->finding == TL_FINDING_STARVATION || rule->finding == TL_FINDING_MISSED_PERIOD
                               : rule->test == TL_RULE_JITTER && rule->period_ns == 0;
    return !needs_habit || tl_range_length(snapshot->range) >= SETTLED_NS;
}

/* These are of the whole stretch, or show only in hindsight, so a hit may start anywhere in it. */
static bool looks_back(const TlRule *rule)
{
    if (rule->test != TL_RULE_FORBID)
        return rule->test == TL_RULE_LOAD;
    return rule->finding != TL_FINDING_ALLOCATION_FAILED && rule->finding != TL_FINDING_STACK_LOW &&
           rule->finding != TL_FINDING_LOST_EVENTS && rule->finding != TL_FINDING_ACTIVATION_LOST;
}

/* The start of the oldest sample that @rule concerns and that has not ended, or TL_TIME_MAX. */
static int64_t find_open_start(const TlAnalysis *analysis, const TlRule *rule)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    int64_t open_ns = TL_TIME_MAX;
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        int64_t start_ns = tl_triggers_get_open_start(timing, rule->metric, snapshot);
        if (start_ns < open_ns && tl_rule_concerns(rule, &snapshot->entities[timing->subject]))
            open_ns = start_ns;
    }
    return open_ns;
}

static void check_stretch(TlTriggers *self, guint trigger, const TlAnalysis *analysis, const TlSeam *start)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, trigger);
    const TlRule *rule = verdict->rule;
    int64_t open_ns = rule->test != TL_RULE_LOAD ? find_open_start(analysis, rule) : TL_TIME_MAX;
    if (tl_triggers_is_whole(self) || can_judge_early(rule, snapshot))
        tl_triggers_tell_verdict(self, trigger, analysis, start);
    tl_triggers_check_overlap(self, trigger, snapshot);
    tl_triggers_look_behind_failure(self, trigger, verdict, analysis);
    bool has_doubt = tl_triggers_is_in_doubt(self, trigger, verdict, analysis);
    if (tl_triggers_is_whole(self)) {
        tl_triggers_weigh(self, trigger, verdict, snapshot, has_doubt);
        tl_triggers_weigh_open(self, trigger, snapshot, open_ns);
    }
    bool needs_all = looks_back(rule) || !can_judge_early(rule, snapshot) || has_doubt;
    self->horizon_ns = MIN(self->horizon_ns, needs_all ? snapshot->range.start_ns : open_ns);
}

/* A least duration or number of jobs can be missed only when the recording ends. */
static void check_least(TlTriggers *self, guint trigger, const TlAnalysis *analysis, const TlSeam *start)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlVerdict *own = &g_array_index(analysis->verdicts, TlVerdict, trigger);
    TlVerdict total = tl_total_judge(self->evidence[trigger].total);
    bool has_no_scale = own->rule->test == TL_RULE_DURATION && snapshot->doubts[TL_DOUBT_SCALE] != NULL;
    const TlVerdict *verdict = start->offset == 0 || has_no_scale ? own : &total;
    bool is_blind = verdict->outcome == TL_OUTCOME_UNDECIDED && !verdict->has_value;
    if (self->stage == TL_STAGE_FINAL) {
        TlHitSeries series = tl_triggers_open_series(self, trigger, snapshot, NULL, 0);
        if (verdict->outcome == TL_OUTCOME_FAIL)
            tl_triggers_tell_miss(&series, snapshot, verdict,
                                  (TlRange){ snapshot->range.end_ns, snapshot->range.end_ns });
        tl_triggers_weigh(self, trigger, verdict, snapshot, verdict->outcome == TL_OUTCOME_UNDECIDED);
    } else if (is_blind && tl_triggers_is_whole(self)) {
        tl_triggers_leave_unjudged(self, trigger, snapshot->range, verdict->reason);
    } else if (is_blind) {
        self->horizon_ns = MIN(self->horizon_ns, snapshot->range.start_ns);
    }
}

static void check_slow_leak(TlTriggers *self, guint trigger, const TlSnapshot *snapshot)
{
    TlVerdict verdict = tl_total_judge(self->evidence[trigger].total);
    if (verdict.outcome != TL_OUTCOME_UNDECIDED)
        return;
    tl_triggers_leave_unjudged(self, trigger, snapshot->range, verdict.reason);
    if (self->stage == TL_STAGE_FINAL)
        tl_rule_evidence_note_reason(&self->evidence[trigger], verdict.reason, true);
}

static void check_rules(TlTriggers *self, TlSnapshot *snapshot, const TlSeam *start)
{
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, self->rules, NULL);
    for (guint i = 0; i < self->rules->len; i++) {
        TlRuleTest test = g_array_index(self->rules, TlRule, i).test;
        bool adds_up = self->evidence[i].total != NULL && tl_triggers_is_whole(self);
        if (adds_up)
            tl_total_add(self->evidence[i].total, analysis);
        (test == TL_RULE_DURATION || test == TL_RULE_JOBS ? check_least : check_stretch)(self, i, analysis, start);
        if (adds_up && test == TL_RULE_FORBID)
            check_slow_leak(self, i, snapshot);
    }
}

/* One that is found in silence will come again, perhaps in another row, so it is remembered by its time and text. */
static void tell_message(TlTriggers *self, size_t trigger, int64_t time_ns, const char *message)
{
    g_autofree char *key = g_strdup_printf("%zu\n%" G_GINT64_FORMAT " %s", trigger, time_ns, message);
    if (g_hash_table_contains(self->latest, key))
        return;
    if (self->stage == TL_STAGE_SILENT)
        g_hash_table_insert(self->latest, g_steal_pointer(&key), g_memdup2(&time_ns, sizeof time_ns));
    g_autofree char *text = g_strdup_printf(_("The board said “%s”."), message);
    self->func(&(TlHit){ trigger, { time_ns, time_ns }, 0, true, text }, self->data);
}

static void search_messages(TlTriggers *self, const TlSnapshot *snapshot, const TlSeam *start)
{
    g_autoptr(GString) message = g_string_new(NULL);
    TlEventReader reader;
    uint64_t row = MAX(self->n_searched_events, start->n_events) - start->n_events;
    tl_event_reader_init(&reader, &snapshot->events, MIN(row, snapshot->events.length));
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        if (event->kind != TL_EVENT_MESSAGE)
            continue;
        tl_snapshot_describe_event(snapshot, event, g_string_truncate(message, 0));
        g_autofree char *shown = g_strchomp(g_strdup(message->str));
        for (size_t i = 0; self->plan->messages[i] != NULL; i++)
            if (tl_text_contains(message->str, self->plan->messages[i]))
                tell_message(self, self->rules->len + i, event->time_ns, shown);
    }
    if (self->stage != TL_STAGE_SILENT)
        self->n_searched_events = MAX(self->n_searched_events, start->n_events + snapshot->events.length);
}

static gboolean is_before(void *key G_GNUC_UNUSED, void *latest_ns, void *time_ns)
{
    return *(int64_t *)latest_ns < *(int64_t *)time_ns;
}

void tl_triggers_judge(TlTriggers *self, TlSnapshot *snapshot, const TlSeam *start, TlStage stage)
{
    self->stage = stage;
    self->sure_until_ns = snapshot->range.end_ns - tl_triggers_get_lateness(self, snapshot);
    self->horizon_ns = MAX(self->sure_until_ns, snapshot->range.start_ns);
    if (stage != TL_STAGE_SILENT) /* the flush of a copy takes an event that is half here for damage */
        tl_triggers_look_for_lacks(self, snapshot);
    if (self->plan->messages != NULL)
        search_messages(self, snapshot, start);
    if (self->rules->len > 0)
        check_rules(self, snapshot, start);
    if (tl_triggers_is_whole(self)) {
        self->trusted_from_ns = self->sure_until_ns;
        g_hash_table_foreach_remove(self->latest, is_before, &snapshot->range.start_ns);
    }
}

int64_t tl_triggers_get_horizon(const TlTriggers *self)
{
    return self->horizon_ns;
}

char *tl_triggers_dup_doubt(const TlTriggers *self)
{
    for (guint i = 0; i < self->rules->len; i++) {
        const TlRuleEvidence *evidence = &self->evidence[i];
        if (tl_triggers_must_be_decided(self, i) && (!evidence->is_decided || evidence->is_spoilt))
            return tl_triggers_dup_rule_doubt(
                self, i, evidence->reason != NULL ? evidence->reason : _("No event was recorded."));
    }
    return g_strdup(self->lack);
}
