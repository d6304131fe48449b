/* Holds one subject against a rule that no file has, to learn its worst value or whether the rule would do. */
#include "tl-check-private.h"

#include "tl-analysis-private.h"

TlVerdict tl_check_probe(const TlAnalysis *analysis, const TlRule *rule, TlEntityId subject)
{
    TlPass pass = tl_pass_make_single(analysis->snapshot, NULL);
    pass.range = &analysis->range;
    TlCheck check = { &pass, analysis->snapshot };
    g_autoptr(GArray) misses = g_array_new(FALSE, FALSE, sizeof(TlSample));
    TlVerdict verdict = { rule, .misses = misses };
    if (rule->test == TL_RULE_LATENCY)
        tl_check_chain(&check, &verdict);
    else
        (rule->test == TL_RULE_STACK ? tl_check_stack : tl_check_level)(&check, &verdict, subject);
    verdict.misses = NULL;
    return verdict;
}
