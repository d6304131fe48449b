/* Rules on regions, and on the intervals that rules define. The misses were noted while the regions were measured. */
#include "tl-check-private.h"

#include "tl-sampler.h"

#include <glib/gi18n.h>

static const TlRegionMisses *find_misses(const TlRegionTiming *region, const TlRule *rule)
{
    for (guint i = 0; region->misses != NULL && i < region->misses->len; i++)
        if (g_array_index(region->misses, TlRegionMisses, i).rule == rule)
            return &g_array_index(region->misses, TlRegionMisses, i);
    return NULL;
}

static void check_region(TlVerdict *self, const TlRegionTiming *region, const TlRegionMisses *misses)
{
    const TlSpread *spread = &region->duration;
    const TlSample *worst = tl_spread_get_worst(spread);
    if (worst != NULL)
        tl_verdict_note_value(self, worst, false);
    if (region->n_left_out > 0 || spread->most_ns > self->rule->limit)
        tl_verdict_doubt(self, tl_check_explain_cut_calls());
    if (misses->count == 0)
        return;
    self->outcome = TL_OUTCOME_FAIL;
    self->n_misses += misses->count;
    g_array_append_vals(self->misses, misses->samples->data, misses->samples->len);
}

static const char *explain_absence(const TlRule *rule)
{
    return rule->from != NULL ? _("The trace has no event with the first text that one with the second follows.")
                              : _("The trace holds no whole call of a region of that name. Letter case counts.");
}

void tl_check_regions(const TlCheck *check, TlVerdict *self)
{
    const TlRule *rule = self->rule;
    bool has_limit = rule->test == TL_RULE_MAXIMUM;
    uint64_t n_whole = 0;
    tl_verdict_doubt(self, has_limit ? tl_check_explain_gaps(check, rule) : NULL);
    for (guint i = 0; i < check->regions->len; i++) {
        const TlRegionTiming *region = &g_array_index(check->regions, TlRegionTiming, i);
        const TlRegionMisses *misses = find_misses(region, rule);
        n_whole += misses != NULL ? region->duration.count : 0;
        if (misses != NULL && has_limit)
            check_region(self, region, misses);
    }
    g_array_sort(self->misses, tl_compare_sample_starts);
    g_array_set_size(self->misses, MIN(self->misses->len, TL_CHECK_MOST_MISSES));
    if (!has_limit) {
        self->has_value = true;
        self->value = (int64_t)n_whole;
    }
    if (n_whole == 0)
        tl_verdict_doubt(self, explain_absence(rule));
    tl_verdict_conclude(self);
}
