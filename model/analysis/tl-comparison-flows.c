/* Compares what data passes through: chains, and queues, heaps and stacks. */
#include "tl-comparison-private.h"

#include "tl-analysis-private.h"
#include "tl-chains.h"

/* Returns why the trace may hide items, or NULL. */
static const char *read_chain(const TlAnalysis *analysis, const TlChain *chain, TlFigure *worst, TlFigure *mean)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    TlChainTiming timing = tl_chain_measure(snapshot, chain, analysis->range, NULL);
    int64_t ns = tl_range_length(timing.worst.range);
    bool has_worst = timing.worst.range.start_ns != TL_TIME_MIN;
    TlSample sample = { TL_METRIC_RESPONSE, chain->stages[chain->n_stages - 1], ns, timing.worst.range };
    *worst = (TlFigure){ has_worst, ns,    timing.worst.is_bound, timing.count > 0, ns, TL_JOB_STATE_UNKNOWN,
                         has_worst, sample };
    *mean = (TlFigure){ timing.count > 0, timing.mean_ns, .is_sampled = timing.count > 0 };

    /* An item that has not arrived, or whose send is not known, may have taken as long as the trace allows. */
    TlChainBlindness blindness = tl_chain_find_blindness(snapshot, chain, analysis->range, NULL);
    if (blindness.undelivered_ns != TL_TIME_MAX)
        worst->most = MAX(worst->most, snapshot->range.end_ns - blindness.undelivered_ns);
    if (blindness.unpaired_ns != TL_TIME_MIN)
        worst->most = MAX(worst->most, blindness.unpaired_ns - snapshot->range.start_ns);
    return snapshot->doubts[TL_DOUBT_WAITS] != NULL ? snapshot->doubts[TL_DOUBT_WAITS] : timing.doubt;
}

/* A chain that only one trace is found to have is still measured in the other, if its stages are there. */
static void compare_chain(TlComparison *self, const TlNamesakes *namesakes)
{
    TlChange worst = { namesakes->name, .measure = TL_MEASURE_MAXIMUM, .is_of_chain = true };
    TlChange mean = { namesakes->name, .measure = TL_MEASURE_MEAN, .is_of_chain = true };
    const char *gaps[TL_N_SIDES] = { NULL };
    TlChain chains[TL_N_SIDES];
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++) {
        GPtrArray *found = namesakes->items[side];
        if (found->len > 0)
            chains[side] = *(const TlChain *)found->pdata[0];
        else if (!tl_chain_parse(&chains[side], self->sides[side]->snapshot, namesakes->name, NULL))
            continue;
        gaps[side] = read_chain(self->sides[side], &chains[side], tl_change_get_figure(&worst, side),
                                tl_change_get_figure(&mean, side));
        if (found->len == 0 && tl_change_get_figure(&worst, side)->is_known)
            g_ptr_array_add(found, NULL);
    }
    tl_comparison_add(self, worst, namesakes, gaps);
    tl_comparison_add(self, mean, namesakes, gaps);
}

void tl_compare_chains(TlComparison *self)
{
    g_auto(TlMatching) matching = { 0 };
    GArray *chains[TL_N_SIDES];
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++) {
        const TlAnalysis *analysis = self->sides[side];
        chains[side] = tl_chains_find(analysis->snapshot, analysis->range, NULL);
        for (guint i = 0; i < chains[side]->len; i++) {
            const TlChain *chain = &g_array_index(chains[side], TlChain, i);
            g_autofree char *name = tl_chain_dup_name(chain, analysis->snapshot);
            tl_matching_add(&matching, "chain", g_intern_string(name), side, chain);
        }
    }
    for (guint i = 0; i < tl_matching_get_length(&matching); i++)
        compare_chain(self, matching.all->pdata[i]);
    g_array_unref(chains[TL_BEFORE]);
    g_array_unref(chains[TL_AFTER]);
}

/* The fullest of the queues or heaps, or the emptiest of the tasks' stacks. */
static TlFigure read_level(const TlAnalysis *analysis, TlEntityKind kind, const GPtrArray *ids)
{
    bool is_stack = kind == TL_ENTITY_TASK;
    TlRule rule = { "", kind, is_stack ? TL_RULE_STACK : TL_RULE_LEVEL, .limit = is_stack ? 0 : INT64_MAX,
                    .unit = TL_UNIT_COUNT };
    TlFigure figure = { false };
    for (guint i = 0; i < ids->len; i++) {
        TlVerdict verdict = tl_check_probe(analysis, &rule, GPOINTER_TO_UINT(ids->pdata[i]));
        if (verdict.has_value && (!figure.is_known || is_stack == (verdict.value < figure.value)))
            figure = (TlFigure){ true, verdict.value,      verdict.is_bound || verdict.outcome != TL_OUTCOME_PASS,
                                 true, .has_moment = true, .worst = verdict.worst };
    }
    return figure;
}

static void compare_levels(TlComparison *self, TlEntityKind kind)
{
    g_auto(TlMatching) matching = { 0 };
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++) {
        const TlSnapshot *snapshot = self->sides[side]->snapshot;
        for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
            TlEntityId subject = tl_snapshot_get_subject(snapshot, id);
            if (snapshot->entities[id].kind == kind)
                tl_matching_add(&matching, "", snapshot->entities[subject].recorded_name, side,
                                GUINT_TO_POINTER(subject));
        }
    }
    for (guint i = 0; i < tl_matching_get_length(&matching); i++) {
        const TlNamesakes *namesakes = matching.all->pdata[i];
        TlChange change = { namesakes->name, kind == TL_ENTITY_STACK_LANE ? TL_ENTITY_TASK : kind, TL_MEASURE_LEVEL };
        for (int side = TL_BEFORE; side < TL_N_SIDES; side++)
            *tl_change_get_figure(&change, side) =
                read_level(self->sides[side], change.subject_kind, namesakes->items[side]);
        if (change.before.is_known || change.after.is_known)
            g_array_append_val(self->changes, change);
    }
}

void tl_compare_resources(TlComparison *self)
{
    compare_levels(self, TL_ENTITY_QUEUE);
    compare_levels(self, TL_ENTITY_HEAP);
    compare_levels(self, TL_ENTITY_STACK_LANE);
}
