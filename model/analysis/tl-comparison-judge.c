/* Matches what two traces have by name, and judges whether a time has grown. */
#include "tl-comparison-private.h"

#include <glib/gi18n.h>

static void free_namesakes(void *data)
{
    TlNamesakes *self = data;
    g_ptr_array_unref(self->items[TL_BEFORE]);
    g_ptr_array_unref(self->items[TL_AFTER]);
    g_free(self);
}

void tl_matching_add(TlMatching *self, const char *section, const char *name, int side, const void *item)
{
    if (self->all == NULL)
        *self = (TlMatching){ g_ptr_array_new_with_free_func(free_namesakes),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    char *key = g_strconcat(section, name, NULL);
    TlNamesakes *namesakes = g_hash_table_lookup(self->by_key, key);
    if (namesakes == NULL) {
        namesakes = g_memdup2(&(TlNamesakes){ name, { g_ptr_array_new(), g_ptr_array_new() } }, sizeof *namesakes);
        g_ptr_array_add(self->all, namesakes);
    }
    g_hash_table_insert(self->by_key, key, namesakes);
    g_ptr_array_add(namesakes->items[side], (void *)item);
}

void tl_matching_clear(TlMatching *self)
{
    g_clear_pointer(&self->all, g_ptr_array_unref);
    g_clear_pointer(&self->by_key, g_hash_table_unref);
}

static const char *explain_missing(const TlAnalysis *analysis, const char *gap)
{
    const char *missing = tl_analysis_explain_missing(analysis);
    return missing != NULL ? missing : gap != NULL ? gap : analysis->snapshot->doubts[TL_DOUBT_SILENCE];
}

static bool exceeds(int64_t after_ns, int64_t before_ns, TlThreshold threshold)
{
    int64_t growth_ns = after_ns - before_ns;
    return growth_ns > threshold.ns && (__int128)growth_ns * TL_WHOLE_SHARE > (__int128)before_ns * threshold.share;
}

/* Returns why it cannot be told, or NULL. */
static const char *judge_time(TlChange *self, const TlComparison *comparison, const char *const gaps[TL_N_SIDES])
{
    const TlAnalysis *const *sides = comparison->sides;
    TlThreshold threshold = comparison->threshold;
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++)
        if (sides[side]->snapshot->doubts[TL_DOUBT_SCALE] != NULL)
            return sides[side]->snapshot->doubts[TL_DOUBT_SCALE];
    if (!self->before.is_sampled)
        return _("The earlier trace holds no whole sample of that.");
    if (self->after.is_known && exceeds(self->after.value, self->before.value, threshold)) {
        if (explain_missing(sides[TL_BEFORE], gaps[TL_BEFORE]) != NULL ||
            !exceeds(self->after.value, MAX(self->before.most, self->before.value), threshold))
            return _("It seems to have grown, but the earlier trace may not show its worst.");
        self->outcome = TL_OUTCOME_FAIL;
        return NULL;
    }
    if (!self->after.is_sampled)
        return _("The later trace holds no whole sample of that.");
    const char *missing = explain_missing(sides[TL_AFTER], gaps[TL_AFTER]);
    if (missing != NULL || !exceeds(self->after.most, MAX(self->before.most, self->before.value), threshold))
        return missing;
    if (self->is_of_chain)
        return _("An item is not seen from end to end, and may have taken longer.");
    return self->subject_kind == TL_ENTITY_REGION ? tl_check_explain_cut_calls()
                                                  : tl_job_doubt_explain(self->after.doubt);
}

void tl_comparison_add(TlComparison *self, TlChange change, const TlNamesakes *namesakes,
                       const char *const gaps[TL_N_SIDES])
{
    bool is_new = namesakes->items[TL_BEFORE]->len == 0;
    if (is_new)
        change.reason = _("It is new.");
    else if (namesakes->items[TL_AFTER]->len == 0)
        change.reason = _("It is missing from the later trace.");
    else if (change.measure != TL_MEASURE_LOAD)
        change.reason = judge_time(&change, self, gaps);
    if (change.reason != NULL && !is_new)
        change.outcome = TL_OUTCOME_UNDECIDED;
    if (change.before.is_sampled || change.after.is_sampled || change.outcome == TL_OUTCOME_FAIL)
        g_array_append_val(self->changes, change);
}
