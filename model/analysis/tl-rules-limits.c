/* A worst value comes from the check itself, by a rule that nothing breaks, so it is the value that the verdict will
 * have. */
#include "tl-rules-limits.h"

#include "tl-analysis-private.h"
#include "tl-chains.h"
#include "tl-text.h"

#include <glib/gi18n.h>
#include <string.h>

enum {
    MOST_CHAINS = 8,
};

static guint count_rules(const TlAnalysis *analysis)
{
    return analysis->rules != NULL ? analysis->rules->len : 0;
}

static const TlRule *get_rule(const TlAnalysis *analysis, guint index)
{
    return &g_array_index(analysis->rules, TlRule, index);
}

/* Subjects */

static bool refuse(GError **error, const char *message)
{
    g_set_error_literal(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, message);
    return false;
}

static bool name_subject(TlEntityKind kind, const char *name, TlRule *subject, GError **error)
{
    *subject = (TlRule){ "", kind, .name = (char *)g_intern_string(name) };
    if (name[0] == '\0')
        return refuse(error, _("A rule goes by name, and this has none."));
    return strchr(name, '*') == NULL ||
           refuse(error,
                  _("Its name has a star, which in a rule stands for any text. Give it another name in the program."));
}

bool tl_limits_name_entity(const TlAnalysis *analysis, TlEntityId id, TlRule *subject, GError **error)
{
    const TlEntity *entity = id < analysis->snapshot->n_entities ? &analysis->snapshot->entities[id] : NULL;
    if (entity == NULL || entity->kind == TL_ENTITY_NONE || tl_rules_get_section(entity->kind) == NULL)
        return refuse(error, _("Select a task, an interrupt, a region, a queue, a heap or a CPU first."));
    for (guint i = 0; i < count_rules(analysis); i++) { /* the file may know it by another name, such as its number */
        const TlRule *rule = get_rule(analysis, i);
        if (rule->from == NULL && strchr(rule->name, '*') == NULL && tl_rule_concerns(rule, entity) &&
            tl_limits_count_namesakes(analysis, rule) == 1) {
            *subject = tl_rule_change_make(rule, true).rule;
            return true;
        }
    }
    g_autofree char *name = tl_rules_dup_name(entity);
    return name_subject(entity->kind, name, subject, error);
}

bool tl_limits_name_region(const TlRegionTiming *region, TlRule *subject, GError **error)
{
    g_autofree char *name = g_strstrip(tl_text_dup_printable(region->name));
    if (region->interval == NULL)
        return name_subject(TL_ENTITY_REGION, name, subject, error);
    *subject = tl_rule_change_make(region->interval, true).rule;
    return true;
}

unsigned tl_limits_count_namesakes(const TlAnalysis *analysis, const TlRule *subject)
{
    if (subject->subject_kind == TL_ENTITY_REGION)
        return 1;
    unsigned count = 0;
    for (TlEntityId id = 1; id < analysis->snapshot->n_entities; id++)
        count += tl_rule_concerns(subject, &analysis->snapshot->entities[id]);
    return count;
}

/* Worst values */

static bool is_least(const TlRule *rule)
{
    return rule->test == TL_RULE_DURATION || rule->test == TL_RULE_JOBS || rule->test == TL_RULE_STACK;
}

static void measure_regions(TlLimit *self, const TlAnalysis *analysis, const TlRule *rule)
{
    for (guint i = 0; i < analysis->regions->len; i++) {
        const TlRegionTiming *region = &g_array_index(analysis->regions, TlRegionTiming, i);
        const TlSample *worst = tl_spread_get_worst(&region->duration);
        bool is_meant = rule->from != NULL ? region->interval != NULL && tl_rule_shares_section(rule, region->interval)
                                           : tl_rule_concerns_region(rule, region, analysis->snapshot);
        if (!is_meant || worst == NULL || (self->has_value && worst->ns <= self->value))
            continue;
        self->has_value = true;
        self->value = worst->ns;
        self->is_bound = worst->doubt != TL_JOB_SURE;
    }
    self->doubt = tl_analysis_explain_missing(analysis);
}

static void measure_period(TlLimit *self, const TlAnalysis *analysis, const TlRule *rule)
{
    for (guint i = 0; i < analysis->timings->len && !self->has_value; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        self->value = timing->period_ns;
        self->has_value =
            timing->period_ns > 0 && tl_rule_concerns(rule, &analysis->snapshot->entities[timing->subject]);
    }
}

static void measure_by_check(TlLimit *self, const TlAnalysis *analysis, TlRule probe, TlProgress *progress)
{
    probe.limit = is_least(&probe) ? 0 : TL_TIME_MAX;
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(TlRule));
    TlAnalysis trial = *analysis;
    trial.rules = g_array_append_val(rules, probe);
    TlPass pass = tl_pass_make_single(analysis->snapshot, progress);
    g_autoptr(GArray) verdicts = tl_check_run(&pass, &trial, analysis->timings);
    const TlVerdict *verdict = &g_array_index(verdicts, TlVerdict, 0);
    self->has_value = verdict->has_value;
    self->value = verdict->value;
    self->is_bound = verdict->is_bound;
    self->doubt = verdict->outcome == TL_OUTCOME_UNDECIDED ? verdict->reason : NULL;
}

static TlLimit measure(const TlAnalysis *analysis, const TlRule *rule, TlProgress *progress)
{
    TlLimit self = { tl_rule_change_make(rule, false), .unit = rule->unit };
    if (rule->subject_kind == TL_ENTITY_REGION)
        measure_regions(&self, analysis, rule);
    else if (rule->test == TL_RULE_PERIOD)
        measure_period(&self, analysis, rule);
    else
        measure_by_check(&self, analysis, *rule, progress);
    return self;
}

/* Lists */

static void heed_other_rules(TlRule *rule, const char **wider, const TlAnalysis *analysis)
{
    for (guint i = 0; i < count_rules(analysis); i++) {
        const TlRule *other = get_rule(analysis, i);
        if (rule->test == TL_RULE_JITTER && other->test == TL_RULE_PERIOD && tl_rule_shares_section(rule, other))
            rule->period_ns = other->limit;
        if (other->subject_kind == rule->subject_kind && g_str_equal(other->key, rule->key) &&
            !g_str_equal(other->name, rule->name) && tl_rules_match_name(other->name, rule->name))
            *wider = g_intern_string(other->name);
    }
}

/* One limit for each rule of the file that has the key, or else one that is not set. */
static void add_key(GArray *limits, const TlAnalysis *analysis, TlRule rule, TlProgress *progress)
{
    const char *wider = NULL;
    heed_other_rules(&rule, &wider, analysis);
    TlLimit limit = measure(analysis, &rule, progress);
    limit.wider = wider;
    for (guint i = 0; i < count_rules(analysis); i++) {
        if (tl_rule_shares_key(&rule, get_rule(analysis, i))) {
            limit.present = tl_rule_change_make(get_rule(analysis, i), true);
            g_array_append_val(limits, limit);
        }
    }
    if (!limit.present.is_set && (limit.has_value || rule.test != TL_RULE_FORBID))
        g_array_append_val(limits, limit);
}

static void add_section(GArray *limits, const TlAnalysis *analysis, const TlRule *subject, TlProgress *progress)
{
    size_t n_keys;
    const TlRule *keys = tl_rules_get_keys(&n_keys);
    for (size_t i = 0; i < n_keys; i++) {
        TlRule rule = keys[i];
        if (!g_str_equal(tl_rule_get_section(&rule), tl_rule_get_section(subject)))
            continue;
        rule.name = subject->name;
        rule.path = subject->path;
        rule.from = subject->from;
        rule.to = subject->to;
        for (; rule.finding < (rule.test == TL_RULE_FORBID ? TL_N_FINDING_KINDS : 1); rule.finding++)
            add_key(limits, analysis, rule, progress);
    }
    if (subject->from != NULL) {
        g_autoptr(GArray) interval = tl_rules_new_interval(subject->name, subject->from, subject->to);
        TlLimit whole = { tl_rule_change_make(&g_array_index(interval, TlRule, 0), subject->line > 0) };
        g_array_append_val(limits, whole);
    }
}

static bool leads_along(const TlSnapshot *snapshot, const char *path, const TlChain *chain)
{
    TlChain read;
    return path != NULL && tl_chain_parse(&read, snapshot, path, NULL) && read.n_stages == chain->n_stages &&
           memcmp(read.stages, chain->stages, read.n_stages * sizeof *read.stages) == 0;
}

static bool has_stage(const TlChain *chain, TlEntityId stage)
{
    for (size_t i = 0; i < chain->n_stages; i++)
        if (chain->stages[i] == stage)
            return true;
    return false;
}

bool tl_limits_name_chain(const TlAnalysis *analysis, const TlChain *chain, TlRule *subject, GError **error)
{
    g_autofree char *name = tl_chain_dup_name(chain, analysis->snapshot);
    g_autofree char *printable = g_strstrip(tl_text_dup_printable(name));
    char *path = (char *)g_intern_string(printable);
    *subject = (TlRule){ "", .test = TL_RULE_LATENCY, .name = path, .path = path };
    for (guint i = 0; i < count_rules(analysis); i++)
        if (leads_along(analysis->snapshot, get_rule(analysis, i)->path, chain))
            *subject = tl_rule_change_make(get_rule(analysis, i), true).rule;
    return leads_along(analysis->snapshot, subject->path, chain) ||
           refuse(error,
                  _("A rules file cannot spell this rule, since a name or a text has a sign that would be misread."));
}

static void add_chain(GArray *limits, const TlAnalysis *analysis, const TlChain *chain, TlProgress *progress)
{
    TlRule subject;
    if (tl_limits_name_chain(analysis, chain, &subject, NULL))
        add_section(limits, analysis, &subject, progress);
}

GArray *tl_limits_list(const TlAnalysis *analysis, const TlRule *subject, TlEntityId stage, TlProgress *progress)
{
    GArray *limits = g_array_new(FALSE, FALSE, sizeof(TlLimit));
    add_section(limits, analysis, subject, progress);
    if (stage == TL_NO_ENTITY)
        return limits;
    g_autoptr(GArray) chains = tl_chains_find(analysis->snapshot, analysis->range, progress);
    for (guint i = 0, most = limits->len + MOST_CHAINS; i < chains->len && limits->len < most; i++)
        if (has_stage(&g_array_index(chains, TlChain, i), stage))
            add_chain(limits, analysis, &g_array_index(chains, TlChain, i), progress);
    return limits;
}

const char *tl_limit_get_label(const TlLimit *self)
{
    static const char *const labels[] = {
        [TL_RULE_LOST_EVENTS] = N_("Lost events"),
        [TL_RULE_DURATION] = N_("Duration, at least"),
        [TL_RULE_JOBS] = N_("Jobs, at least"),
        [TL_RULE_LOAD] = N_("Load"),
        [TL_RULE_LEVEL] = N_("Level"),
        [TL_RULE_STACK] = N_("Free stack, at least"),
        [TL_RULE_OCCURS] = N_("Keep this interval in the rules"),
    };
    const TlRule *rule = &self->present.rule;
    if (rule->test == TL_RULE_LATENCY)
        return rule->name;
    if (rule->subject_kind == TL_ENTITY_HEAP)
        return _("In use");
    if (rule->test == TL_RULE_FORBID)
        return tl_finding_kind_get_label(rule->finding);
    return labels[rule->test] != NULL ? _(labels[rule->test]) : tl_metric_get_label(rule->metric);
}

bool tl_limit_breaks(const TlLimit *self, const TlRule *rule)
{
    if (!self->has_value || rule->unit != self->unit || rule->test == TL_RULE_PERIOD)
        return false;
    return is_least(rule) ? !self->is_bound && self->value < rule->limit : self->value > rule->limit;
}
