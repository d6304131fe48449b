/* A summary's extremes: who is slowest and busiest, and where memory is tightest. */
#include "tl-summary-private.h"

#include "tl-chains.h"
#include "tl-levels.h"
#include "tl-stats.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    MOST_NAMED = 3,
};

typedef struct {
    TlEntityId id;
    double score;
} Rival;

/* Keeps the greatest few, the greatest first. */
static void enter(Rival top[MOST_NAMED], TlEntityId id, double score)
{
    Rival rival = { id, score };
    for (int i = 0; i < MOST_NAMED && rival.id != TL_NO_ENTITY; i++) {
        if (top[i].id == TL_NO_ENTITY || rival.score > top[i].score) {
            Rival beaten = top[i];
            top[i] = rival;
            rival = beaten;
        }
    }
}

static char *dup_length(int64_t ns, bool is_bound)
{
    return g_strconcat(is_bound ? "≥ " : "", tl_duration_format(ns).text, NULL);
}

static void add_slowest(TlSummary *self)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    const GArray *timings = self->analysis->timings;
    Rival top[MOST_NAMED] = { 0 };
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        const TlEntity *task = &snapshot->entities[timing->subject];
        const TlSample *worst = tl_spread_get_worst(&timing->spreads[TL_METRIC_RESPONSE]);
        if (worst != NULL && task->kind == TL_ENTITY_TASK && !tl_entity_is_overhead(task))
            enter(top, timing->subject, (double)worst->ns);
    }
    for (int i = 0; i < MOST_NAMED && top[i].id != TL_NO_ENTITY; i++) {
        const TlSpread *spread = &tl_timing_find(timings, top[i].id)->spreads[TL_METRIC_RESPONSE];
        const TlSample *worst = tl_spread_get_worst(spread);
        g_autofree char *length = dup_length(worst->ns, tl_spread_is_bound(spread, snapshot));
        tl_summary_add_for(self, TL_SUMMARY_SLOWEST, top[i].id, length, NULL)->item = tl_item_for_sample(worst);
    }
}

/* Any busy system has such chains by chance. */
static bool has_only_wake_ups(const TlChain *chain, const TlChainItem *item)
{
    for (size_t i = 0; i + 1 < chain->n_stages; i++)
        if (item->hops[i].kind != TL_FLOW_WAKE_UP)
            return false;
    return true;
}

/* The first that is found is the longest pipeline. */
void tl_summary_add_slowest_chain(TlSummary *self, const TlProgress *progress)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    g_autoptr(GArray) chains = tl_chains_find(snapshot, snapshot->range, progress);
    if (chains->len == 0)
        return;
    const TlChain *chain = &g_array_index(chains, TlChain, 0);
    TlChainTiming timing = tl_chain_measure(snapshot, chain, snapshot->range, progress);
    const TlChainItem *worst = &timing.worst;
    if (worst->range.start_ns == TL_TIME_MIN || has_only_wake_ups(chain, worst))
        return;
    g_autoptr(GArray) parts = tl_chain_list_parts(snapshot, chain, worst, progress);
    const TlStagePart *longest = NULL;
    for (guint i = 0; i < parts->len; i++)
        if (longest == NULL || g_array_index(parts, TlStagePart, i).part.ns > longest->part.ns)
            longest = &g_array_index(parts, TlStagePart, i);
    g_autofree char *name = tl_chain_dup_label(chain, snapshot);
    g_autofree char *length = dup_length(tl_range_length(worst->range), worst->is_bound);
    g_autofree char *cause = longest != NULL ? tl_stage_part_dup_label(longest, snapshot) : NULL;
    g_autofree char *detail = longest != NULL ? g_strdup_printf("%s · %s · %s", snapshot->entities[longest->stage].name,
                                                                cause, tl_duration_format(longest->part.ns).text)
                                              : NULL;
    TlSummaryLine *line = tl_summary_add(self, TL_SUMMARY_SLOWEST, name, length, detail);
    line->item = tl_item_for_moment(snapshot, chain->stages[chain->n_stages - 1], worst->range.start_ns);
    line->stretch = worst->range;
}

static void add_busiest(TlSummary *self)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    g_autoptr(GArray) users = tl_stats_list_cpu_users(snapshot, snapshot->range);
    Rival top[MOST_NAMED] = { 0 };
    for (guint i = 0; i < users->len; i++) {
        const TlCallStats *user = &g_array_index(users, TlCallStats, i);
        if (!(snapshot->entities[user->entity].flags & TL_ENTITY_IS_IDLE))
            enter(top, user->entity, (double)user->total_ns);
    }
    TlCoverage coverage = tl_coverage_measure(snapshot, snapshot->range);
    for (int i = 0; i < MOST_NAMED && top[i].id != TL_NO_ENTITY; i++) {
        TlTimeText load = tl_busy_share_format(tl_coverage_get_load(&coverage, top[i].id));
        tl_summary_add_for(self, TL_SUMMARY_BUSIEST, top[i].id, load.text, NULL)->item =
            tl_item_for_entity(snapshot, top[i].id);
    }
}

/* The least free stack, or the greatest use of a heap, as people read it. */
static int64_t get_extreme(const TlSnapshot *snapshot, TlEntityId lane)
{
    TlLevels levels = tl_levels_of(snapshot, lane);
    return tl_levels_convert(&levels, levels.source->tally.peak);
}

static TlItem find_extreme(const TlSnapshot *snapshot, TlEntityId lane)
{
    return tl_item_for_moment(snapshot, lane, tl_levels_of(snapshot, lane).source->tally.peak_ns);
}

static void add_stack(TlSummary *self)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    Rival top[MOST_NAMED] = { 0 };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_STACK_LANE && snapshot->entities[id].tally.count > 0)
            enter(top, id, -(double)get_extreme(snapshot, id));
    if (top[0].id == TL_NO_ENTITY)
        return;
    g_autofree char *digits = g_strdup_printf("%'" PRId64, get_extreme(snapshot, top[0].id));
    g_autofree char *value = g_strdup_printf(snapshot->stack_unit_bytes > 0 ? _("%s B free") : _("%s free"), digits);
    g_autofree char *title =
        g_strdup_printf(_("Stack of %s"), snapshot->entities[snapshot->entities[top[0].id].parent].name);
    tl_summary_add(self, TL_SUMMARY_MEMORY, title, value, NULL)->item = find_extreme(snapshot, top[0].id);
}

/* Those with a capacity go by their share of it, and come first. */
static void add_heap(TlSummary *self)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    Rival top[MOST_NAMED] = { 0 };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *heap = &snapshot->entities[id];
        double peak =
            heap->kind == TL_ENTITY_HEAP && tl_series_is_used(&heap->series) ? (double)get_extreme(snapshot, id) : 0;
        if (peak > 0)
            enter(top, id, heap->capacity > 0 ? peak / (double)heap->capacity : -1 / peak);
    }
    if (top[0].id == TL_NO_ENTITY)
        return;
    const TlEntity *heap = &snapshot->entities[top[0].id];
    int64_t peak = get_extreme(snapshot, top[0].id);
    const char *bound = tl_heap_is_first_level_known(snapshot, top[0].id) ? "" : "≥ ";
    g_autofree char *amount = heap->capacity > 0 ? g_strconcat(bound, tl_share_format(peak, heap->capacity).text, NULL)
                                                 : g_strdup_printf("%s%'" PRId64 " B", bound, peak);
    g_autofree char *value = g_strdup_printf(_("%s used"), amount);
    tl_summary_add(self, TL_SUMMARY_MEMORY, heap->name, value, NULL)->item = find_extreme(snapshot, top[0].id);
}

void tl_summary_add_extremes(TlSummary *self)
{
    add_slowest(self);
    add_busiest(self);
    add_stack(self);
    add_heap(self);
}
