/* Rules on the trace as a whole, and what reaches every verdict. */
#include "tl-check-private.h"

#include "tl-analysis-private.h"
#include "tl-naming.h"
#include "tl-text.h"

#include <glib/gi18n.h>

static bool is_within(const TlSpan *loss, TlRange range)
{
    return loss->end_ns >= range.start_ns && loss->start_ns <= range.end_ns;
}

/* A loss that only reaches into the range counts whole. */
static int64_t count_lost_events(const TlPass *pass)
{
    const TlSpans *losses = &pass->snapshot->losses;
    if (pass->range == NULL)
        return (int64_t)pass->snapshot->n_lost_events;
    int64_t count = 0;
    for (size_t i = 0; (i = tl_spans_find(losses, i, *pass->range)) < tl_spans_get_length(losses); i++)
        count += tl_spans_get(losses, i)->value;
    return count;
}

static void check_lost_events(const TlCheck *check, TlVerdict *self)
{
    const TlSpans *losses = &check->snapshot->losses;
    self->has_value = tl_finding_kind_is_recorded(TL_FINDING_LOST_EVENTS, check->snapshot);
    self->value = count_lost_events(check->pass);
    if (!self->has_value)
        tl_verdict_doubt(self, _("This kind of trace does not say whether events were lost."));
    tl_verdict_doubt(self, check->snapshot->doubts[TL_DOUBT_OMISSION]);
    for (size_t i = 0; i < tl_spans_get_length(losses) && tl_pass_keep_going(check->pass); i++) {
        const TlSpan *loss = tl_spans_get(losses, i);
        if (!is_within(loss, tl_pass_get_losable(check->pass)))
            continue;
        TlSample sample = { .ns = loss->value, .range = { loss->start_ns, loss->end_ns } };
        if (!self->has_moment || sample.ns > self->worst.ns)
            self->worst = sample;
        self->has_moment = true;
        self->is_bound |= loss->value == 0;
        if (self->value > self->rule->limit)
            tl_verdict_note_miss(self, &sample, check->pass);
        else if (loss->value == 0)
            tl_verdict_doubt(self, _("The trace has a gap, and does not say how many events it held."));
    }
    if (self->value > self->rule->limit && self->outcome != TL_OUTCOME_FAIL) { /* counted, at no known time */
        self->worst = (TlSample){ .ns = self->value, .range = tl_pass_get_range(check->pass) };
        tl_verdict_note_miss(self, &self->worst, check->pass);
    }
    if (self->outcome == TL_OUTCOME_FAIL)
        self->reason = NULL;
}

/* A gap in which nothing was counted may be a reset, whose length is not real. */
static void check_duration(const TlCheck *check, TlVerdict *self)
{
    const TlSnapshot *snapshot = check->snapshot;
    self->has_value = true;
    TlRange range = tl_pass_get_range(check->pass);
    self->value = tl_range_length(range);
    int64_t sure_ns = self->value;
    bool lacks_ends = false;
    for (size_t i = 0; i < tl_spans_get_length(&snapshot->losses) && sure_ns > 0 && tl_pass_keep_going(check->pass);
         i++) {
        const TlSpan *loss = tl_spans_get(&snapshot->losses, i);
        sure_ns -=
            loss->value == 0 ? tl_range_length(tl_range_clip((TlRange){ loss->start_ns, loss->end_ns }, range)) : 0;
        lacks_ends |= loss->start_ns == loss->end_ns &&
                      (loss->end_ns == snapshot->range.start_ns || loss->end_ns == snapshot->range.end_ns);
    }
    if (self->value < self->rule->limit && lacks_ends)
        tl_verdict_doubt(self, snapshot->doubts[TL_DOUBT_OMISSION]);
    if (self->value < self->rule->limit)
        tl_verdict_doubt(self, snapshot->doubts[TL_DOUBT_SILENCE]);
    if (self->value < self->rule->limit && self->outcome == TL_OUTCOME_PASS) {
        self->outcome = TL_OUTCOME_FAIL;
        self->n_misses = 1;
    }
    if (sure_ns < self->rule->limit)
        tl_verdict_doubt(self, _("The trace is that long only with its gaps, in which nothing was recorded."));
}

/* Between declared jobs, a lost activation is a period that went by without one. */
bool tl_rule_forbids(const TlRule *rule, TlFindingKind kind)
{
    return kind == rule->finding || (rule->finding == TL_FINDING_MISSED_PERIOD && kind == TL_FINDING_ACTIVATION_LOST);
}

static void check_forbidden(const TlCheck *check, TlVerdict *self)
{
    const char *guess = NULL;
    for (guint i = 0; i < check->findings->len; i++) {
        const TlFinding *finding = &g_array_index(check->findings, TlFinding, i);
        if (!tl_rule_forbids(self->rule, finding->kind))
            continue;
        if (finding->is_guess) {
            guess = finding->summary;
            continue;
        }
        self->outcome = TL_OUTCOME_FAIL;
        self->n_misses += finding->count;
        if (self->finding == NULL || finding->weight > self->finding->weight)
            self->finding = finding;
    }
    self->value = (int64_t)self->n_misses;
    self->has_moment = self->finding != NULL;
    self->has_value = self->has_moment || tl_finding_kind_is_recorded(self->rule->finding, check->snapshot);
    if (self->has_moment) {
        self->worst = (TlSample){ .lane = self->finding->entities[0], .range = self->finding->range };
        self->reason = self->finding->summary;
        return;
    }
    tl_verdict_doubt(self, guess);
    if (!self->has_value)
        tl_verdict_doubt(self, tl_finding_kind_explain_needs(self->rule->finding));
    tl_verdict_doubt(self, tl_check_explain_gaps(check, self->rule));
    TlPass whole = *check->pass;
    whole.range = NULL;
    if (self->outcome == TL_OUTCOME_PASS)
        tl_verdict_doubt(self, tl_findings_explain_doubt(self->rule->finding, &whole, check->whole_timings));
}

static bool depends_on_clock(const TlRule *rule)
{
    if (rule->test == TL_RULE_FORBID)
        return rule->finding == TL_FINDING_STARVATION || rule->finding == TL_FINDING_SCHEDULER_HELD;
    return rule->unit == TL_UNIT_NS;
}

static void heed_clock(const TlSnapshot *snapshot, TlVerdict *self)
{
    const TlRule *rule = self->rule;
    bool is_mixed = snapshot->doubts[TL_DOUBT_ORDER] != NULL &&
                    (rule->test != TL_RULE_FORBID || rule->finding != TL_FINDING_ACTIVATION_LOST);
    if (is_mixed || (depends_on_clock(rule) && snapshot->doubts[TL_DOUBT_SCALE] != NULL)) {
        self->outcome = TL_OUTCOME_UNDECIDED;
        self->reason = snapshot->doubts[TL_DOUBT_SCALE];
        self->n_misses = 0;
        g_array_set_size(self->misses, 0);
    }
    bool is_of_time = depends_on_clock(rule) || rule->test == TL_RULE_LOAD ||
                      (rule->test == TL_RULE_FORBID && rule->finding == TL_FINDING_MISSED_PERIOD);
    if (is_of_time && rule->test != TL_RULE_DURATION)
        tl_verdict_doubt(self, snapshot->doubts[TL_DOUBT_SILENCE]);
}

static GHashTable *index_by_name(const TlSnapshot *snapshot, const GArray *timings)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        const char *names[TL_ENTITY_MOST_NAMES];
        size_t n_names = tl_entity_list_names(&snapshot->entities[timing->subject], names);
        for (size_t j = 0; j < n_names; j++) {
            g_autofree char *name = g_strstrip(tl_text_dup_printable(names[j]));
            GPtrArray *namesakes = g_hash_table_lookup(by_name, name);
            if (namesakes == NULL)
                g_hash_table_insert(by_name, g_steal_pointer(&name), namesakes = g_ptr_array_new());
            if (namesakes->len == 0 || namesakes->pdata[namesakes->len - 1] != timing)
                g_ptr_array_add(namesakes, (void *)timing);
        }
    }
    return by_name;
}

static void clear_verdict(void *verdict)
{
    g_array_unref(((TlVerdict *)verdict)->misses);
}

GArray *tl_check_run(const TlPass *pass, const TlAnalysis *analysis, const GArray *whole_timings)
{
    const TlSnapshot *snapshot = pass->snapshot;
    const GArray *rules = analysis->rules;
    g_autoptr(GHashTable) by_name = index_by_name(snapshot, analysis->timings);
    TlCheck check = {
        pass, snapshot, analysis->timings, analysis->regions, analysis->findings, whole_timings, by_name
    };
    GArray *verdicts = g_array_new(FALSE, FALSE, sizeof(TlVerdict));
    g_array_set_clear_func(verdicts, clear_verdict);
    for (guint i = 0; i < rules->len; i++) {
        TlVerdict verdict = { &g_array_index(rules, TlRule, i), .misses = g_array_new(FALSE, FALSE, sizeof(TlSample)) };
        if (verdict.rule->test == TL_RULE_LOST_EVENTS)
            check_lost_events(&check, &verdict);
        else if (verdict.rule->test == TL_RULE_DURATION)
            check_duration(&check, &verdict);
        else if (verdict.rule->test == TL_RULE_FORBID)
            check_forbidden(&check, &verdict);
        else if (verdict.rule->test == TL_RULE_LATENCY)
            tl_check_chain(&check, &verdict);
        else if (verdict.rule->subject_kind == TL_ENTITY_REGION)
            tl_check_regions(&check, &verdict);
        else
            tl_check_subjects(&check, &verdict);
        heed_clock(snapshot, &verdict);
        g_array_append_val(verdicts, verdict);
    }
    return verdicts;
}
