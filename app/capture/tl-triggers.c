#include "tl-triggers.h"

#include "tl-analysis.h"
#include "tl-stats.h"
#include "tl-text.h"
#include "tl-total.h"

#include <glib/gi18n.h>
#include <stdlib.h>

/* In a shorter trace, less counts as starvation: too little to call someone for. */
#define SETTLED_NS INT64_C(2000000000)

#define LATENESS_NS INT64_C(2000000000)   /* of one core's events behind another's */
#define LOCK_CYCLE_NS INT64_C(2000000000) /* a younger one may yet time out */
#define STARVED_NS INT64_C(1000000000)    /* as the finding asks */

/* What the whole stretches have shown of a rule. */
typedef struct {
    bool is_decided; /* in any */
    bool is_spoilt;  /* a miss may have gone unseen, whatever the other stretches show */
    char *reason;
    int64_t open_ns; /* the start of the oldest sample that the last of them left unfinished, or TL_TIME_MAX */
    TlTotal *total;  /* NULL for most rules */
} Evidence;

struct TlTriggers {
    const TlPlan *plan;
    TlHitFunc func;
    TlUnjudgedFunc unjudged_func;
    void *data;
    GArray *rules; /* the plan's, then one that forbids each of its kinds of finding; the names are borrowed */
    Evidence *evidence;
    char *lack; /* the first sign that events are missing, if that matters to a trigger */

    GHashTable *latest;      /* from a trigger and the names concerned, to the start of the latest hit */
    int64_t trusted_from_ns; /* the stretch before this one knew better what ended earlier */
    int64_t horizon_ns;
    int64_t losses_from_ns; /* those that ended earlier have been told */
    uint64_t n_searched_events;

    /* Of the judging in progress */
    TlStage stage;
    int64_t sure_until_ns; /* late events may still change what follows */
};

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
    self->evidence = g_new0(Evidence, self->rules->len);
    for (guint i = 0; i < self->rules->len; i++)
        self->evidence[i] =
            (Evidence){ .open_ns = TL_TIME_MAX, .total = tl_total_new(&g_array_index(self->rules, TlRule, i)) };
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

static bool is_of_rules_file(const TlTriggers *self, size_t trigger)
{
    return self->plan->rules != NULL && trigger < self->plan->rules->len;
}

/* What has not ended */

static bool is_whole(const TlTriggers *self)
{
    return self->stage >= TL_STAGE_FULL;
}

/* What began in a full stretch's older half is not seen again, so it cannot be kept waiting for long. */
static int64_t limit_patience(const TlTriggers *self, const TlSnapshot *snapshot, int64_t ns)
{
    return self->stage == TL_STAGE_FULL ? MIN(ns, tl_range_length(snapshot->range) / 4) : ns;
}

static int64_t get_lateness(const TlTriggers *self, const TlSnapshot *snapshot)
{
    bool has_all = self->stage == TL_STAGE_FINAL || (self->stage == TL_STAGE_SILENT && snapshot->n_cpus < 2);
    return has_all ? 0 : limit_patience(self, snapshot, LATENESS_NS);
}

static bool has_settled(const TlTriggers *self, const TlSnapshot *snapshot, TlFindingKind kind, TlRange place)
{
    if (place.end_ns < snapshot->range.end_ns || self->sure_until_ns == snapshot->range.end_ns)
        return true;
    int64_t sure_ns = self->sure_until_ns - place.start_ns;
    if (kind == TL_FINDING_DEADLOCK)
        return self->stage == TL_STAGE_SILENT ||
               tl_range_length(place) >= limit_patience(self, snapshot, LOCK_CYCLE_NS);
    if (kind == TL_FINDING_STARVATION)
        return sure_ns >= limit_patience(self, snapshot, STARVED_NS);
    return kind != TL_FINDING_PRIORITY_INVERSION || sure_ns > 0;
}

/* The start of the oldest sample of @metric that has not ended, or TL_TIME_MAX. */
static int64_t get_open_start(const TlTiming *timing, TlMetric metric, const TlSnapshot *snapshot)
{
    if (tl_metric_is_of_jobs(metric))
        return timing->unfinished_ns;
    TlMetric span = metric == TL_METRIC_JITTER         ? TL_METRIC_PERIOD
                    : metric == TL_METRIC_OWN_DURATION ? TL_METRIC_DURATION
                                                       : metric;
    const TlSample *open = &timing->spreads[span].open;
    return open->lane != TL_NO_ENTITY && open->range.end_ns >= snapshot->range.end_ns ? open->range.start_ns
                                                                                      : TL_TIME_MAX;
}

/* Whether the stretch's start or end, or a loss, cuts it short. */
static bool is_cut(const TlAnalysis *analysis, const TlSample *sample)
{
    /* Jitter may be from the rule's own period, of which the timings know nothing. */
    TlMetric metric = sample->metric == TL_METRIC_JITTER ? TL_METRIC_PERIOD : sample->metric;
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlSample *open = &g_array_index(analysis->timings, TlTiming, i).spreads[metric].open;
        if (open->lane == sample->lane && open->range.start_ns == sample->range.start_ns)
            return true;
    }
    return false;
}

/* What an open sample had come to at the last moment that is sure. */
static int64_t measure_surely(const TlTriggers *self, const TlSnapshot *snapshot, const TlSample *open)
{
    TlRange unsure = { MAX(self->sure_until_ns, open->range.start_ns), open->range.end_ns };
    if (open->metric == TL_METRIC_START_DELAY)
        return MIN(open->ns, unsure.start_ns - open->range.start_ns);
    if (open->metric == TL_METRIC_EXECUTION || open->metric == TL_METRIC_OWN_DURATION)
        return open->ns - tl_stats_get_busy(snapshot, tl_snapshot_get_subject(snapshot, open->lane), unsure);
    return open->ns - tl_range_length(unsure);
}

/* Occurrences */

/* Those of one trigger among the same entities, which come in the order of their starts. */
typedef struct {
    TlTriggers *triggers;
    size_t trigger;
    int64_t *latest_ns;
} Series;

static Series open_series(TlTriggers *self, size_t trigger, const TlSnapshot *snapshot, const TlEntityId *entities,
                          size_t n_entities)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%zu", trigger);
    for (size_t i = 0; i < n_entities && entities[i] != TL_NO_ENTITY; i++)
        g_string_append_printf(key, "\n%s %s", snapshot->entities[entities[i]].name,
                               snapshot->entities[entities[i]].id);
    int64_t *latest_ns = g_hash_table_lookup(self->latest, key->str);
    if (latest_ns == NULL) {
        latest_ns = g_memdup2(&(int64_t){ TL_TIME_MIN }, sizeof *latest_ns);
        g_hash_table_insert(self->latest, g_strdup(key->str), latest_ns);
    }
    return (Series){ self, trigger, latest_ns };
}

static bool is_news(const Series *self, TlRange range)
{
    return range.start_ns >= *self->latest_ns && range.end_ns >= self->triggers->trusted_from_ns;
}

static void tell(const Series *self, TlRange range, int64_t weight, const char *text)
{
    TlHit hit = { self->trigger, range, weight, range.start_ns > *self->latest_ns, text };
    *self->latest_ns = range.start_ns;
    self->triggers->func(&hit, self->triggers->data);
}

/* An analysis lists only so many. The last that it lists stands for the rest, wherever they are. */
static TlRange cover_unlisted(TlRange range, size_t index, size_t n_listed, uint64_t n_all, const TlSnapshot *snapshot)
{
    return index + 1 == n_listed && n_all > n_listed ? (TlRange){ range.start_ns, snapshot->range.end_ns } : range;
}

static void tell_finding(TlTriggers *self, size_t trigger, const TlSnapshot *snapshot, const TlFinding *finding)
{
    Series series = open_series(self, trigger, snapshot, finding->entities, TL_FINDING_MOST_ENTITIES);
    const char *label = tl_finding_kind_get_label(finding->kind);
    for (guint i = 0; i < finding->places->len; i++) {
        TlRange place = g_array_index(finding->places, TlRange, i);
        TlRange range = cover_unlisted(place, i, finding->places->len, finding->count, snapshot);
        if (!is_news(&series, range) || !has_settled(self, snapshot, finding->kind, place))
            continue;
        g_autofree char *text =
            place.start_ns == finding->range.start_ns || finding->entities[0] == TL_NO_ENTITY
                ? g_strdup_printf(_("%s: %s"), label, finding->summary)
                : g_strdup_printf(_("%s: It concerns %s."), label, snapshot->entities[finding->entities[0]].name);
        tell(&series, range, tl_range_length(place), text);
    }
}

/* Of @miss, only the rule, the value and the lane of the worst count. */
static void tell_miss(const Series *series, const TlSnapshot *snapshot, const TlVerdict *miss, TlRange range)
{
    if (!is_news(series, range))
        return;
    TlRule rule = *miss->rule;
    const TlEntity *subject = &snapshot->entities[tl_snapshot_get_subject(snapshot, miss->worst.lane)];
    bool is_named = miss->worst.lane != TL_NO_ENTITY && tl_rule_concerns(&rule, subject);
    g_autofree char *name = is_named ? tl_rules_dup_name(subject) : g_strdup(rule.name);
    rule.name = name; /* in place of a pattern */
    g_autofree char *text = tl_verdict_dup_sentence(
        &(TlVerdict){ &rule, .has_value = true, .value = miss->value, .is_bound = miss->is_bound }, snapshot);
    tell(series, range, llabs(miss->value - miss->rule->limit), text);
}

/* The limit is for the whole recording, not for a stretch. */
static void tell_losses(const Series *series, const TlSnapshot *snapshot, const TlRule *rule, const TlSeam *start)
{
    int64_t n_lost = (int64_t)start->n_lost_events;
    for (size_t i = 0; i < tl_spans_get_length(&snapshot->losses); i++) {
        const TlSpan *loss = tl_spans_get(&snapshot->losses, i);
        n_lost += loss->value;
        if (n_lost > rule->limit && loss->value > 0)
            tell_miss(series, snapshot, &(TlVerdict){ rule, .value = n_lost },
                      (TlRange){ loss->start_ns, loss->end_ns });
    }
}

static void tell_misses(TlTriggers *self, size_t trigger, const TlAnalysis *analysis, const TlVerdict *verdict)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlRule *rule = verdict->rule;
    int64_t most_ns = rule->limit + (rule->test == TL_RULE_PERIOD ? rule->tolerance_ns : 0);
    Series series = { 0 };
    for (guint i = 0; i < verdict->misses->len; i++) {
        const TlSample *miss = &g_array_index(verdict->misses, TlSample, i);
        if (i == 0 || miss->lane != miss[-1].lane)
            series = open_series(self, trigger, snapshot, &miss->lane, 1);
        bool is_part = is_cut(analysis, miss);
        bool is_unsure =
            is_part && miss->range.end_ns >= snapshot->range.end_ns && miss->range.end_ns > self->sure_until_ns;
        bool is_bound = is_part || miss->doubt != TL_JOB_SURE || snapshot->doubts[TL_DOUBT_SILENCE] != NULL;
        int64_t ns = is_unsure ? measure_surely(self, snapshot, miss) : miss->ns;
        if (!is_unsure || ns > most_ns)
            tell_miss(&series, snapshot, &(TlVerdict){ rule, .value = ns, .is_bound = is_bound, .worst = *miss },
                      cover_unlisted(miss->range, i, verdict->misses->len, verdict->n_misses, snapshot));
    }
}

static void tell_verdict(TlTriggers *self, size_t trigger, const TlAnalysis *analysis, const TlSeam *start)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, trigger);
    const TlRule *rule = verdict->rule;
    Series series = open_series(self, trigger, snapshot, NULL, 0);
    if (rule->test == TL_RULE_LOST_EVENTS) {
        tell_losses(&series, snapshot, rule, start);
    } else if (rule->test == TL_RULE_FORBID) {
        for (guint i = 0; i < analysis->findings->len && verdict->outcome == TL_OUTCOME_FAIL; i++) {
            const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
            if (is_of_rules_file(self, trigger) ? tl_rule_forbids(rule, finding->kind) : finding->kind == rule->finding)
                tell_finding(self, trigger, snapshot, finding);
        }
    } else if (rule->test != TL_RULE_LOAD) {
        tell_misses(self, trigger, analysis, verdict);
    } else if (verdict->outcome == TL_OUTCOME_FAIL) {
        tell_miss(&series, snapshot, verdict, snapshot->range);
    }
}

/* What cannot be judged */

/* "Any finding" asks only for the kinds that the trace can show. */
static bool must_be_decided(const TlTriggers *self, guint trigger)
{
    return is_of_rules_file(self, trigger) || self->plan->finding_kinds != TL_ALL_FINDING_KINDS;
}

static char *dup_rule_doubt(const TlTriggers *self, guint trigger, const char *reason)
{
    const TlRule *rule = &g_array_index(self->rules, TlRule, trigger);
    if (is_of_rules_file(self, trigger))
        return g_strdup_printf(_("The rule in line %u could not be decided. %s"), rule->line, reason);
    return g_strdup_printf(_("The trigger on “%s” could not be decided. %s"), tl_finding_kind_get_key(rule->finding),
                           reason);
}

static void leave_unjudged(TlTriggers *self, guint trigger, TlRange range, const char *reason)
{
    g_autofree char *doubt = dup_rule_doubt(self, trigger, reason);
    self->unjudged_func(range, doubt, self->data);
}

static void note_reason(Evidence *self, const char *reason, bool spoils)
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

/* A verdict that fails does not say what else it could not tell. */
static void look_behind_failure(TlTriggers *self, guint trigger, const TlVerdict *verdict, const TlAnalysis *analysis)
{
    const TlRule *rule = verdict->rule;
    if (verdict->outcome != TL_OUTCOME_FAIL || rule->subject_kind != TL_ENTITY_TASK || rule->test == TL_RULE_LOAD)
        return;
    UnsureJobs jobs = find_unsure_jobs(self, rule, analysis);
    if (jobs.reason != NULL)
        leave_unjudged(self, trigger, jobs.range, jobs.reason);
}

static bool is_flawed(const TlSnapshot *snapshot)
{
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (snapshot->doubts[doubt] != NULL)
            return true;
    return tl_snapshot_lacks_events(snapshot);
}

/* A rule that has been decided before, and has no sample in a flawless stretch, only had nothing to judge there. */
static bool is_in_doubt(const TlTriggers *self, guint trigger, const TlVerdict *verdict, const TlAnalysis *analysis)
{
    if (verdict->outcome != TL_OUTCOME_UNDECIDED || !must_be_decided(self, trigger))
        return false;
    return !self->evidence[trigger].is_decided || is_flawed(analysis->snapshot) ||
           (verdict->has_value && !doubts_only_its_start(self, verdict, analysis));
}

static void weigh(TlTriggers *self, guint trigger, const TlVerdict *verdict, const TlSnapshot *snapshot, bool has_doubt)
{
    Evidence *evidence = &self->evidence[trigger];
    if (has_doubt) {
        note_reason(evidence, verdict->reason, verdict->has_value || is_flawed(snapshot));
        leave_unjudged(self, trigger, snapshot->range, verdict->reason);
    }
    evidence->is_decided |= verdict->outcome != TL_OUTCOME_UNDECIDED;
}

/* @open_ns: the start of the rule's oldest sample that has not ended in this whole stretch. */
static void weigh_open(TlTriggers *self, guint trigger, const TlSnapshot *snapshot, int64_t open_ns)
{
    Evidence *evidence = &self->evidence[trigger];
    evidence->open_ns = open_ns;
    /* It is within its limit so far, so it is no doubt, and needs no margin. */
    if (self->stage == TL_STAGE_FINAL && open_ns != TL_TIME_MAX)
        leave_unjudged(self, trigger, (TlRange){ open_ns + self->plan->margin_ns, snapshot->range.end_ns },
                       _("A job or period had not ended when the recording did."));
}

/* What the stretch before left unfinished, and this one does not see begin, is whole in neither. */
static void check_overlap(TlTriggers *self, guint trigger, const TlSnapshot *snapshot)
{
    Evidence *evidence = &self->evidence[trigger];
    if (evidence->open_ns >= snapshot->range.start_ns)
        return;
    const char *reason = _("A job or period lasted for more events than the triggers hold at a time.");
    note_reason(evidence, reason, true);
    leave_unjudged(self, trigger, (TlRange){ evidence->open_ns, snapshot->range.end_ns }, reason);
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

/* Apart from the verdicts, since a message has none, and one that fails says nothing of further misses. */
static void look_for_lacks(TlTriggers *self, const TlSnapshot *snapshot)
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

/* Judging */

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
        int64_t start_ns = get_open_start(timing, rule->metric, snapshot);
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
    if (is_whole(self) || can_judge_early(rule, snapshot))
        tell_verdict(self, trigger, analysis, start);
    check_overlap(self, trigger, snapshot);
    look_behind_failure(self, trigger, verdict, analysis);
    bool has_doubt = is_in_doubt(self, trigger, verdict, analysis);
    if (is_whole(self)) {
        weigh(self, trigger, verdict, snapshot, has_doubt);
        weigh_open(self, trigger, snapshot, open_ns);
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
        Series series = open_series(self, trigger, snapshot, NULL, 0);
        if (verdict->outcome == TL_OUTCOME_FAIL)
            tell_miss(&series, snapshot, verdict, (TlRange){ snapshot->range.end_ns, snapshot->range.end_ns });
        weigh(self, trigger, verdict, snapshot, verdict->outcome == TL_OUTCOME_UNDECIDED);
    } else if (is_blind && is_whole(self)) {
        leave_unjudged(self, trigger, snapshot->range, verdict->reason);
    } else if (is_blind) {
        self->horizon_ns = MIN(self->horizon_ns, snapshot->range.start_ns);
    }
}

static void check_slow_leak(TlTriggers *self, guint trigger, const TlSnapshot *snapshot)
{
    TlVerdict verdict = tl_total_judge(self->evidence[trigger].total);
    if (verdict.outcome != TL_OUTCOME_UNDECIDED)
        return;
    leave_unjudged(self, trigger, snapshot->range, verdict.reason);
    if (self->stage == TL_STAGE_FINAL)
        note_reason(&self->evidence[trigger], verdict.reason, true);
}

static void check_rules(TlTriggers *self, TlSnapshot *snapshot, const TlSeam *start)
{
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, self->rules, NULL);
    for (guint i = 0; i < self->rules->len; i++) {
        TlRuleTest test = g_array_index(self->rules, TlRule, i).test;
        bool adds_up = self->evidence[i].total != NULL && is_whole(self);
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
    self->sure_until_ns = snapshot->range.end_ns - get_lateness(self, snapshot);
    self->horizon_ns = MAX(self->sure_until_ns, snapshot->range.start_ns);
    if (stage != TL_STAGE_SILENT) /* the flush of a copy takes an event that is half here for damage */
        look_for_lacks(self, snapshot);
    if (self->plan->messages != NULL)
        search_messages(self, snapshot, start);
    if (self->rules->len > 0)
        check_rules(self, snapshot, start);
    if (is_whole(self)) {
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
        const Evidence *evidence = &self->evidence[i];
        if (must_be_decided(self, i) && (!evidence->is_decided || evidence->is_spoilt))
            return dup_rule_doubt(self, i, evidence->reason != NULL ? evidence->reason : _("No event was recorded."));
    }
    return g_strdup(self->lack);
}
