/* What looks wrong, how the rules came out, and what has changed since another trace. */
#include "tl-reports.h"

#include <glib/gi18n.h>

static const char *unless_empty(const char *text)
{
    return text != NULL && text[0] != '\0' ? text : NULL;
}

/* Findings */

static void add_involved(TlTable *table, const char *key, const TlFinding *finding, bool are_objects)
{
    TlEntityId ids[TL_FINDING_MOST_ENTITIES];
    size_t n_ids = 0;
    for (size_t i = 0; i < TL_FINDING_MOST_ENTITIES && finding->entities[i] != TL_NO_ENTITY; i++) {
        TlEntityKind kind = table->query->snapshot->entities[finding->entities[i]].kind;
        if (are_objects == (kind != TL_ENTITY_TASK && kind != TL_ENTITY_INTERRUPT))
            ids[n_ids++] = finding->entities[i];
    }
    tl_table_add_entities(table, key, NULL, ids, n_ids);
}

static void fill_finding(TlTable *table, const void *item)
{
    const TlFinding *finding = item;
    TlCell *kind = tl_table_add_text(table, "kind", _("Finding"), tl_finding_kind_get_key(finding->kind));
    kind->label = tl_finding_kind_get_label(finding->kind);
    kind->is_alarming = true;
    kind->target = (TlTarget){ TL_TARGET_FINDING, finding->entities[0], finding->range, table->item_index };
    tl_table_add(table, "count", _("Times"), TL_CELL_NUMBER, (int64_t)finding->count)->label =
        finding->count == 1 ? "" : NULL;
    tl_table_add_time(table, "start_ns", "offset_ns", _("At"), finding->range.start_ns)->position = TL_POSITION_EARLY;
    tl_table_add(table, "end_ns", NULL, TL_CELL_NUMBER, finding->range.end_ns);
    tl_table_add_text(table, "summary", _("What Happened"), finding->summary);
    add_involved(table, "tasks", finding, false);
    add_involved(table, "objects", finding, true);
}

TlTable *tl_report_findings(TlQuery *query)
{
    TlTable *table = tl_table_new(query, fill_finding, NULL, g_array_ref(query->analysis->findings));
    table->empty_text = _("Nothing was found.");
    table->remark = tl_findings_dup_blind_spots(query->snapshot);
    return table;
}

/* Verdicts */

static void fill_verdict(TlTable *table, const void *item)
{
    static const TlRule no_rule = { .key = "" };
    const TlVerdict *verdict = item;
    const TlRule *rule = verdict->rule != NULL ? verdict->rule : &no_rule;
    TlCell *result = tl_table_add_text(table, "result", _("Result"), tl_outcome_get_key(verdict->outcome));
    result->label = tl_outcome_get_label(verdict->outcome);
    result->is_alarming = verdict->outcome == TL_OUTCOME_FAIL;
    result->target = (TlTarget){ TL_TARGET_VERDICT, verdict->worst.lane, verdict->worst.range, table->item_index };
    tl_table_add_text(table, "section", NULL, tl_rule_get_section(rule));
    tl_table_add_text(table, "name", _("Name"), unless_empty(rule->name));
    tl_table_add_text(table, "rule", _("Rule"), tl_table_hold(table, tl_rule_dup_title(rule)));
    tl_table_add(table, "line", NULL, TL_CELL_NUMBER, rule->line);
    tl_table_add_figure(table, "value", _("Value"), verdict->has_value, verdict->value,
                        tl_bound_format(tl_rule_format(rule, verdict->value), verdict->is_bound));
    tl_table_add_figure(table, "limit", _("Limit"), true, rule->limit, tl_rule_format(rule, rule->limit));
    tl_table_add_text(table, "unit", NULL, tl_unit_get_key(rule->unit));
    tl_table_add_time(table, "time_ns", "offset_ns", _("At"),
                      verdict->has_moment ? verdict->worst.range.start_ns : TL_TIME_MIN);
    tl_table_add_total(table, "misses", _("Misses"), TL_CELL_NUMBER, (int64_t)verdict->n_misses);
    tl_table_add_text(table, "reason", _("Note"), verdict->reason);
    tl_table_add(table, "at_least", NULL, TL_CELL_FLAG, verdict->is_bound);
    table->rank = verdict->outcome;
}

TlTable *tl_report_verdicts(TlQuery *query)
{
    GArray *verdicts = query->analysis->verdicts;
    unsigned counts[TL_OUTCOME_FAIL + 1] = { 0 };
    for (guint i = 0; i < verdicts->len; i++)
        counts[g_array_index(verdicts, TlVerdict, i).outcome]++;
    TlTable *table = tl_table_new(query, fill_verdict, NULL, g_array_ref(verdicts));
    table->remark = tl_outcomes_dup_summary(counts);
    return table;
}

/* Changes. The context says whether they are judged. */

static TlTarget find_worst(const TlChange *change)
{
    const TlSample *worst = &change->after.worst;
    if (!change->after.has_moment)
        return (TlTarget){ 0 };
    if (change->measure == TL_MEASURE_LEVEL)
        return tl_target_for_moment(worst->lane, worst->range.start_ns);
    return change->is_of_chain ? tl_target_for_stretch(worst->lane, worst->range) : tl_target_for_sample(worst);
}

/* Two traces are matched by their recorded names. Returns NULL if people have no other for it. */
static const char *find_shown_name(const TlTable *table, const TlChange *change)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    const TlEntity *subject = &snapshot->entities[tl_snapshot_get_subject(snapshot, change->after.worst.lane)];
    return g_strcmp0(subject->recorded_name, change->name) == 0 ? subject->name : NULL;
}

static void fill_change(TlTable *table, const void *item)
{
    const TlChange *change = item;
    bool is_judged = table->context != NULL;
    bool is_of_findings = change->measure == TL_MEASURE_FINDINGS;
    TlOutcome outcome = is_judged ? change->outcome : TL_OUTCOME_PASS;
    TlTarget worst = find_worst(change);
    double growth = (double)(change->after.value - change->before.value) / (double)MAX(change->before.value, 1);
    bool is_worse = outcome == TL_OUTCOME_FAIL || (is_of_findings && growth > 0);

    tl_table_add_text(table, "section", NULL, tl_change_get_section(change));
    TlCell *name = tl_table_add_text(table, "name", _("Name"), unless_empty(change->name));
    name->label = is_of_findings ? _("Findings") : find_shown_name(table, change);
    name->target = worst;
    const char *label = tl_table_hold(table, tl_change_dup_label(change));
    tl_table_add_text(table, "measure", _("Measure"), tl_table_hold(table, tl_change_dup_key(change)))->label = label;
    tl_table_add_figure(table, "before", _("Before"), change->before.is_known, change->before.value,
                        tl_change_format(change, &change->before));
    tl_table_add_figure(table, "after", _("Now"), change->after.is_known, change->after.value,
                        tl_change_format(change, &change->after))
        ->target = worst;
    tl_table_add_text(table, "unit", NULL, tl_unit_get_key(tl_change_get_unit(change)));
    tl_table_add_figure(table, NULL, _("Change"), true, (int64_t)(CLAMP(growth, -1e9, 1e9) * 1e6),
                        tl_change_format_growth(change))
        ->is_alarming = is_worse;
    tl_table_add_time(table, "time_ns", "offset_ns", _("At"),
                      change->after.has_moment ? worst.range.start_ns : TL_TIME_MIN);
    TlCell *result = tl_table_add_text(table, "result", _("Result"), is_judged ? tl_outcome_get_key(outcome) : NULL);
    result->label = is_worse ? _("Worse") : outcome == TL_OUTCOME_UNDECIDED ? tl_outcome_get_label(outcome) : "";
    result->is_alarming = is_worse;
    tl_table_add_text(table, "reason", _("Note"), change->reason);
    tl_table_add(table, "before_at_least", NULL, TL_CELL_FLAG, change->before.is_bound);
    tl_table_add(table, "after_at_least", NULL, TL_CELL_FLAG, change->after.is_bound);
    table->rank = is_of_findings ? TL_OUTCOME_FAIL + 1 : outcome;
}

TlTable *tl_report_changes(TlQuery *query, TlAnalysis *before, GArray *changes, bool is_judged)
{
    TlTable *table = tl_table_new(query, fill_change, GINT_TO_POINTER(is_judged), g_array_ref(changes));
    table->empty_text = _("Neither trace has anything to compare.");
    return tl_table_keep(table, tl_analysis_ref(before), (GDestroyNotify)tl_analysis_unref);
}
