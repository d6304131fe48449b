#include "tl-triggers.h"

#include "tl-analysis.h"
#include "tl-stats.h"
#include "tl-text.h"

#include <glib/gi18n.h>
#include <stdlib.h>

/* In a shorter trace, less counts as starvation: too little to call someone for. */
#define SETTLED_NS INT64_C(2000000000)

#define LATENESS_NS INT64_C(2000000000)   /* of one core's events behind another's */
#define LOCK_CYCLE_NS INT64_C(2000000000) /* a younger one may yet time out */
#define STARVED_NS INT64_C(1000000000)    /* as the finding asks */

/* What the whole stretches have shown of a rule. */
typedef struct {
    bool is_decided, is_spoilt; /* in any; by a loss */
    const char *reason;
} Evidence;

struct TlTriggers {
    const TlPlan *plan;
    TlHitFunc func;
    void *data;
    GArray *rules; /* the plan's, then one that forbids each of its kinds of finding; the names are borrowed */
    Evidence *evidence;

    GHashTable *latest;      /* from a trigger and the names concerned, to the start of the latest hit */
    int64_t trusted_from_ns; /* the stretch before this one knew better what ended earlier */
    int64_t horizon_ns;
    uint64_t n_searched_events;

    /* Of the judging in progress */
    TlStage stage;
    int64_t sure_until_ns; /* late events may still change what follows */
};

TlTriggers *tl_triggers_new(const TlPlan *plan, TlHitFunc func, void *data)
{
    TlTriggers *self = g_new(TlTriggers, 1);
    *self = (TlTriggers){ plan,
                          func,
                          data,
                          g_array_new(FALSE, FALSE, sizeof(TlRule)),
                          .trusted_from_ns = TL_TIME_MIN,
                          .horizon_ns = TL_TIME_MIN };
    if (plan->rules != NULL)
        g_array_append_vals(self->rules, plan->rules->data, plan->rules->len);
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (plan->finding_kinds >> kind & 1)
            g_array_append_vals(self->rules, &(TlRule){ "forbid", .test = TL_RULE_FORBID, .finding = kind, (char *)"" },
                                1);
    self->evidence = g_new0(Evidence, self->rules->len);
    self->latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

void tl_triggers_free(TlTriggers *self)
{
    g_hash_table_unref(self->latest);
    g_array_unref(self->rules);
    g_free(self->evidence);
    g_free(self);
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
static int64_t get_open_start(const TlTiming *timing, TlMetric metric)
{
    if (tl_metric_is_of_jobs(metric))
        return timing->unfinished.task != TL_NO_ENTITY ? timing->unfinished.range.start_ns : TL_TIME_MAX;
    TlMetric span = metric == TL_METRIC_JITTER         ? TL_METRIC_PERIOD
                    : metric == TL_METRIC_OWN_DURATION ? TL_METRIC_DURATION
                                                       : metric;
    const TlSample *open = &timing->spreads[span].open;
    return open->lane != TL_NO_ENTITY ? open->range.start_ns : TL_TIME_MAX;
}

static bool is_open(const TlAnalysis *analysis, const TlSample *sample)
{
    if (sample->range.end_ns < analysis->snapshot->range.end_ns)
        return false;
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

static void tell_miss(const Series *series, const TlSnapshot *snapshot, const TlRule *rule, int64_t value,
                      TlRange range)
{
    if (!is_news(series, range))
        return;
    g_autofree char *text = tl_verdict_dup_sentence(&(TlVerdict){ rule, .has_value = true, .value = value }, snapshot);
    tell(series, range, llabs(value - rule->limit), text);
}

/* The limit is for the whole recording, not for a stretch. */
static void tell_losses(const Series *series, const TlSnapshot *snapshot, const TlRule *rule, const TlSeam *start)
{
    int64_t n_lost = (int64_t)start->n_lost_events;
    for (size_t i = 0; i < tl_spans_get_length(&snapshot->losses); i++) {
        const TlSpan *loss = tl_spans_get(&snapshot->losses, i);
        n_lost += loss->value;
        if (n_lost > rule->limit && loss->value > 0)
            tell_miss(series, snapshot, rule, n_lost, (TlRange){ loss->start_ns, loss->end_ns });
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
        bool is_unsure = miss->range.end_ns > self->sure_until_ns && is_open(analysis, miss);
        int64_t ns = is_unsure ? measure_surely(self, snapshot, miss) : miss->ns;
        if (!is_unsure || ns > most_ns)
            tell_miss(&series, snapshot, rule, ns,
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
        for (guint i = 0; i < analysis->findings->len; i++)
            if (g_array_index(analysis->findings, TlFinding, i).kind == rule->finding)
                tell_finding(self, trigger, snapshot, &g_array_index(analysis->findings, TlFinding, i));
    } else if (rule->test != TL_RULE_LOAD) {
        tell_misses(self, trigger, analysis, verdict);
    } else if (verdict->outcome == TL_OUTCOME_FAIL) {
        tell_miss(&series, snapshot, rule, verdict->value, snapshot->range);
    }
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

static void weigh(Evidence *self, const TlVerdict *verdict)
{
    if (verdict->outcome != TL_OUTCOME_UNDECIDED) {
        self->is_decided = true;
    } else if (!self->is_spoilt) {
        self->is_spoilt = verdict->has_value;
        self->reason = verdict->reason;
    }
}

/* These are of the whole stretch, or show only in hindsight, so a hit may start anywhere in it. */
static bool looks_back(const TlRule *rule)
{
    if (rule->test != TL_RULE_FORBID)
        return rule->test == TL_RULE_LOAD;
    return rule->finding != TL_FINDING_ALLOCATION_FAILED && rule->finding != TL_FINDING_STACK_LOW &&
           rule->finding != TL_FINDING_LOST_EVENTS;
}

/* Holds the horizon back to where a later hit of @rule could start. */
static void hold_horizon(TlTriggers *self, const TlAnalysis *analysis, const TlRule *rule)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    if (looks_back(rule) || !can_judge_early(rule, snapshot))
        self->horizon_ns = MIN(self->horizon_ns, snapshot->range.start_ns);
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        const TlEntity *subject = &snapshot->entities[timing->subject];
        int64_t start_ns = get_open_start(timing, rule->metric);
        if (subject->kind != rule->subject_kind || start_ns >= self->horizon_ns)
            continue;
        g_autofree char *name = tl_rules_dup_name(subject);
        if (g_str_equal(name, rule->name))
            self->horizon_ns = start_ns;
    }
}

static void check_rules(TlTriggers *self, TlSnapshot *snapshot, const TlSeam *start)
{
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, self->rules, NULL);
    for (guint i = 0; i < self->rules->len; i++) {
        const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, i);
        if (is_whole(self) || can_judge_early(verdict->rule, snapshot))
            tell_verdict(self, i, analysis, start);
        if (is_whole(self))
            weigh(&self->evidence[i], verdict);
        hold_horizon(self, analysis, verdict->rule);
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
    for (guint i = 0; self->plan->rules != NULL && i < self->plan->rules->len; i++) {
        const Evidence *evidence = &self->evidence[i];
        if (!evidence->is_decided || evidence->is_spoilt)
            return g_strdup_printf(_("The rule in line %u could not be decided. %s"),
                                   g_array_index(self->rules, TlRule, i).line,
                                   evidence->reason != NULL ? evidence->reason : _("No event was recorded."));
    }
    return NULL;
}
