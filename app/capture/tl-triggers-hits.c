/* Tells each occurrence once. */
#include "tl-triggers-private.h"

TlHitSeries tl_triggers_open_series(TlTriggers *self, size_t trigger, const TlSnapshot *snapshot,
                                    const TlEntityId *entities, size_t n_entities)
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
    return (TlHitSeries){ self, trigger, latest_ns };
}

static bool is_news(const TlHitSeries *self, TlRange range)
{
    return range.start_ns >= *self->latest_ns && range.end_ns >= self->triggers->trusted_from_ns;
}

static void tell(const TlHitSeries *self, TlRange range, int64_t weight, const char *text)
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
    TlHitSeries series = tl_triggers_open_series(self, trigger, snapshot, finding->entities, TL_FINDING_MOST_ENTITIES);
    const char *label = tl_finding_kind_get_label(finding->kind);
    for (guint i = 0; i < finding->places->len; i++) {
        TlRange place = g_array_index(finding->places, TlRange, i);
        TlRange range = cover_unlisted(place, i, finding->places->len, finding->count, snapshot);
        if (!is_news(&series, range) || !tl_triggers_has_settled(self, snapshot, finding->kind, place))
            continue;
        g_autofree char *text =
            place.start_ns == finding->range.start_ns || finding->entities[0] == TL_NO_ENTITY
                ? g_strdup_printf(_("%s: %s"), label, finding->summary)
                : g_strdup_printf(_("%s: It concerns %s."), label, snapshot->entities[finding->entities[0]].name);
        tell(&series, range, tl_range_length(place), text);
    }
}

void tl_triggers_tell_miss(const TlHitSeries *series, const TlSnapshot *snapshot, const TlVerdict *miss, TlRange range)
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
static void tell_losses(const TlHitSeries *series, const TlSnapshot *snapshot, const TlRule *rule, const TlSeam *start)
{
    int64_t n_lost = (int64_t)start->n_lost_events;
    for (size_t i = 0; i < tl_spans_get_length(&snapshot->losses); i++) {
        const TlSpan *loss = tl_spans_get(&snapshot->losses, i);
        n_lost += loss->value;
        if (n_lost > rule->limit && loss->value > 0)
            tl_triggers_tell_miss(series, snapshot, &(TlVerdict){ rule, .value = n_lost },
                                  (TlRange){ loss->start_ns, loss->end_ns });
    }
}

static void tell_misses(TlTriggers *self, size_t trigger, const TlAnalysis *analysis, const TlVerdict *verdict)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlRule *rule = verdict->rule;
    int64_t most_ns = rule->limit + (rule->test == TL_RULE_PERIOD ? rule->tolerance_ns : 0);
    TlHitSeries series = { 0 };
    for (guint i = 0; i < verdict->misses->len; i++) {
        const TlSample *miss = &g_array_index(verdict->misses, TlSample, i);
        if (i == 0 || miss->lane != miss[-1].lane)
            series = tl_triggers_open_series(self, trigger, snapshot, &miss->lane, 1);
        bool is_part = tl_triggers_is_cut(analysis, miss);
        bool is_unsure =
            is_part && miss->range.end_ns >= snapshot->range.end_ns && miss->range.end_ns > self->sure_until_ns;
        bool is_bound = is_part || miss->doubt != TL_JOB_SURE || snapshot->doubts[TL_DOUBT_SILENCE] != NULL;
        int64_t ns = is_unsure ? tl_triggers_measure_surely(self, snapshot, miss) : miss->ns;
        if (!is_unsure || ns > most_ns)
            tl_triggers_tell_miss(&series, snapshot,
                                  &(TlVerdict){ rule, .value = ns, .is_bound = is_bound, .worst = *miss },
                                  cover_unlisted(miss->range, i, verdict->misses->len, verdict->n_misses, snapshot));
    }
}

void tl_triggers_tell_verdict(TlTriggers *self, size_t trigger, const TlAnalysis *analysis, const TlSeam *start)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, trigger);
    const TlRule *rule = verdict->rule;
    TlHitSeries series = tl_triggers_open_series(self, trigger, snapshot, NULL, 0);
    if (rule->test == TL_RULE_LOST_EVENTS) {
        tell_losses(&series, snapshot, rule, start);
    } else if (rule->test == TL_RULE_FORBID) {
        for (guint i = 0; i < analysis->findings->len && verdict->outcome == TL_OUTCOME_FAIL; i++) {
            const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
            if (tl_triggers_is_of_rules_file(self, trigger) ? tl_rule_forbids(rule, finding->kind)
                                                            : finding->kind == rule->finding)
                tell_finding(self, trigger, snapshot, finding);
        }
    } else if (rule->test != TL_RULE_LOAD) {
        tell_misses(self, trigger, analysis, verdict);
    } else if (verdict->outcome == TL_OUTCOME_FAIL) {
        tl_triggers_tell_miss(&series, snapshot, verdict, snapshot->range);
    }
}
