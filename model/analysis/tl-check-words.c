/* Verdicts in words. */
#include "tl-check.h"

#include <glib/gi18n.h>
#include <inttypes.h>

const char *tl_outcome_get_key(TlOutcome outcome)
{
    return outcome == TL_OUTCOME_PASS ? "pass" : outcome == TL_OUTCOME_FAIL ? "fail" : "cannot-tell";
}

const char *tl_outcome_get_label(TlOutcome outcome)
{
    return outcome == TL_OUTCOME_PASS ? _("Pass") : outcome == TL_OUTCOME_FAIL ? _("Fail") : _("Cannot tell");
}

char *tl_outcomes_dup_summary(const unsigned counts[TL_OUTCOME_FAIL + 1])
{
    return g_strdup_printf(_("Fail: %u. Cannot tell: %u. Pass: %u."), counts[TL_OUTCOME_FAIL],
                           counts[TL_OUTCOME_UNDECIDED], counts[TL_OUTCOME_PASS]);
}

const char *tl_check_explain_missing(const TlSnapshot *snapshot)
{
    return tl_check_explain_missing_in(snapshot, (TlRange){ TL_TIME_MIN, TL_TIME_MAX });
}

const char *tl_check_explain_cut_calls(void)
{
    return _("Some calls are not recorded whole, and a miss may be among them.");
}

const char *tl_check_explain_missing_in(const TlSnapshot *snapshot, TlRange range)
{
    if (snapshot->doubts[TL_DOUBT_OMISSION] != NULL)
        return snapshot->doubts[TL_DOUBT_OMISSION];
    return tl_snapshot_has_loss(snapshot, range) ? _("Events were lost, and a miss may be among them.") : NULL;
}

char *tl_rule_dup_title(const TlRule *self)
{
    return g_strjoin(" ", self->key, self->test == TL_RULE_FORBID ? tl_finding_kind_get_key(self->finding) : NULL,
                     NULL);
}

/* Every digit, since a limit can be missed by a nanosecond. */
TlTimeText tl_rule_format(const TlRule *self, int64_t number)
{
    TlTimeText out;
    if (self->unit == TL_UNIT_SHARE)
        return tl_share_format(number, TL_WHOLE_SHARE);
    if (self->unit == TL_UNIT_NS)
        return tl_duration_format_exact(number);
    g_snprintf(out.text, sizeof out.text, "%'" PRId64 "%s", number, self->unit == TL_UNIT_BYTES ? " B" : "");
    return out;
}

TlTimeText tl_verdict_format(const TlVerdict *self)
{
    return tl_bound_format(tl_rule_format(self->rule, self->value), self->is_bound);
}

char *tl_verdict_dup_sentence(const TlVerdict *self, const TlSnapshot *snapshot)
{
    const TlRule *rule = self->rule;
    g_autofree char *title = tl_rule_dup_title(rule);
    g_autofree char *subject = rule->name[0] != '\0' ? g_strjoin(", ", rule->name, title, NULL) : g_strdup(title);
    TlTimeText value = tl_verdict_format(self);
    TlTimeText limit = tl_rule_format(rule, rule->limit);
    g_autofree char *sentence =
        !self->has_value ? g_strdup_printf(_("%s: no value, against a limit of %s."), subject, limit.text)
        : !self->has_moment
            ? g_strdup_printf(_("%s: %s, against a limit of %s."), subject, value.text, limit.text)
            : g_strdup_printf(_("%s: %s, against a limit of %s, at %s."), subject, value.text, limit.text,
                              tl_duration_format_exact(self->worst.range.start_ns - snapshot->range.start_ns).text);
    return g_strjoin(" ", sentence, self->reason, NULL);
}
