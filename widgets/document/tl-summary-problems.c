/* A summary's problems: broken rules, and then findings. */
#include "tl-summary-private.h"

#include <glib/gi18n.h>

enum {
    MOST_PROBLEMS = 3,
};

static bool has_room(const TlSummary *self)
{
    return self->lines[TL_SUMMARY_PROBLEMS]->len < MOST_PROBLEMS;
}

static unsigned count_verdicts(const TlAnalysis *analysis, TlOutcome outcome)
{
    unsigned count = 0;
    for (guint i = 0; analysis->verdicts != NULL && i < analysis->verdicts->len; i++)
        count += g_array_index(analysis->verdicts, TlVerdict, i).outcome == outcome;
    return count;
}

static void add_broken_rules(TlSummary *self)
{
    const GArray *verdicts = self->analysis->verdicts;
    for (guint i = 0; verdicts != NULL && i < verdicts->len && has_room(self); i++) {
        const TlVerdict *verdict = &g_array_index(verdicts, TlVerdict, i);
        if (verdict->outcome != TL_OUTCOME_FAIL)
            continue;
        g_autofree char *sentence = tl_verdict_dup_sentence(verdict, self->analysis->snapshot);
        TlSummaryLine *line = tl_summary_add(self, TL_SUMMARY_PROBLEMS, _("Missed Rule"), "", sentence);
        line->verdict = verdict;
        line->is_alarming = true;
    }
}

/* The worst of each kind comes before a second of any. The kinds are in order of their gravity. */
static void add_findings(TlSummary *self)
{
    const GArray *findings = self->analysis->findings;
    const TlFinding *worst[TL_N_FINDING_KINDS] = { 0 };
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++) {
        const TlFinding *finding = &g_array_index(findings, TlFinding, i);
        if (worst[finding->kind] == NULL || finding->weight > worst[finding->kind]->weight)
            worst[finding->kind] = finding;
    }
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (worst[kind] != NULL)
            g_ptr_array_add(chosen, (void *)worst[kind]);
    for (guint i = 0; i < findings->len && chosen->len < MOST_PROBLEMS; i++) {
        const TlFinding *finding = &g_array_index(findings, TlFinding, i);
        if (finding != worst[finding->kind])
            g_ptr_array_add(chosen, (void *)finding);
    }

    for (guint i = 0; i < chosen->len && has_room(self); i++) {
        const TlFinding *finding = chosen->pdata[i];
        int64_t offset_ns = MAX(finding->range.start_ns - self->analysis->snapshot->range.start_ns, 0);
        g_autofree char *when = g_strdup_printf(_("at %s"), tl_duration_format(offset_ns).text);
        TlSummaryLine *line =
            tl_summary_add(self, TL_SUMMARY_PROBLEMS, tl_finding_kind_get_label(finding->kind), when, finding->summary);
        line->finding = finding;
        line->is_alarming = true;
    }
}

void tl_summary_add_problems(TlSummary *self)
{
    const TlAnalysis *analysis = self->analysis;
    add_broken_rules(self);
    add_findings(self);
    unsigned n_shown = self->lines[TL_SUMMARY_PROBLEMS]->len;
    unsigned n_broken = count_verdicts(analysis, TL_OUTCOME_FAIL);
    unsigned n_more = n_broken + analysis->findings->len - n_shown;
    g_autofree char *more = g_strdup_printf(ngettext("%u more…", "%u more…", n_more), n_more);
    g_autofree char *blind_spots = tl_findings_dup_blind_spots(analysis->snapshot);
    if (n_more > 0)
        tl_summary_add(self, TL_SUMMARY_PROBLEMS, more, "", NULL)->page = n_broken > n_shown ? "rules" : "findings";
    else if (n_shown == 0)
        tl_summary_add(self, TL_SUMMARY_PROBLEMS, analysis->snapshot->is_finished ? _("None found") : _("None so far"),
                       "", blind_spots != NULL ? _("This trace cannot show every kind.") : NULL)
            ->page = "findings";

    unsigned n_open = count_verdicts(analysis, TL_OUTCOME_UNDECIDED);
    g_autofree char *open =
        g_strdup_printf(ngettext("%u rule cannot be told", "%u rules cannot be told", n_open), n_open);
    if (n_open > 0)
        tl_summary_add(self, TL_SUMMARY_PROBLEMS, open, "", NULL)->page = "rules";
}
