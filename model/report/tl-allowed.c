#include "tl-allowed.h"

/* A rule may measure periods and jitter in its own way, and then its limit says nothing of these samples. */
static bool limits_samples(const TlRule *rule, const TlTiming *timing)
{
    if (rule->test == TL_RULE_MAXIMUM)
        return true;
    if (timing == NULL || timing->is_by_start)
        return false;
    return rule->test == TL_RULE_PERIOD ||
           (rule->test == TL_RULE_JITTER && (rule->period_ns == 0 || rule->period_ns == timing->period_ns));
}

TlAllowed tl_allowed_find(const GArray *rules, const TlSnapshot *snapshot, const TlTiming *timing,
                          const TlRegionTiming *region, TlMetric metric)
{
    TlAllowed self = { TL_TIME_MIN, TL_TIME_MAX };
    for (guint i = 0; rules != NULL && i < rules->len; i++) {
        const TlRule *rule = &g_array_index(rules, TlRule, i);
        if (rule->metric != metric || !limits_samples(rule, timing) ||
            !(timing != NULL ? tl_rule_concerns(rule, &snapshot->entities[timing->subject])
                             : tl_rule_concerns_region(rule, region, snapshot)))
            continue;
        bool is_period = rule->test == TL_RULE_PERIOD;
        self.most_ns = MIN(self.most_ns, rule->limit + (is_period ? rule->tolerance_ns : 0));
        if (is_period && rule->limit > rule->tolerance_ns)
            self.least_ns = MAX(self.least_ns, rule->limit - rule->tolerance_ns);
    }
    return self;
}
