/* Compares findings, tasks, interrupts and regions, and has the rest compared. */
#include "tl-comparison-private.h"

#include "tl-evidence.h"

#include <glib/gi18n.h>
#include <math.h>

static const TlChange measures[] = {
    { NULL, TL_ENTITY_TASK, TL_MEASURE_MAXIMUM, TL_METRIC_RESPONSE },
    { NULL, TL_ENTITY_TASK, TL_MEASURE_MEAN, TL_METRIC_RESPONSE },
    { NULL, TL_ENTITY_TASK, TL_MEASURE_MAXIMUM, TL_METRIC_EXECUTION },
    { NULL, TL_ENTITY_TASK, TL_MEASURE_MEAN, TL_METRIC_EXECUTION },
    { NULL, TL_ENTITY_TASK, TL_MEASURE_LOAD },
    { NULL, TL_ENTITY_INTERRUPT, TL_MEASURE_MAXIMUM, TL_METRIC_OWN_DURATION },
    { NULL, TL_ENTITY_INTERRUPT, TL_MEASURE_MEAN, TL_METRIC_OWN_DURATION },
    { NULL, TL_ENTITY_INTERRUPT, TL_MEASURE_MAXIMUM, TL_METRIC_WAKE_DELAY },
    { NULL, TL_ENTITY_INTERRUPT, TL_MEASURE_LOAD },
};

static TlFigure read_load(const TlCoverage *coverage, const GPtrArray *timings)
{
    TlFigure figure = { false };
    long double share = 0;
    for (guint i = 0; i < timings->len; i++) {
        TlBusyShare load = tl_coverage_get_load(coverage, ((const TlTiming *)timings->pdata[i])->subject);
        figure.is_known = figure.is_sampled = figure.is_known || load.known_ns > 0;
        share += (long double)load.busy_ns * TL_WHOLE_SHARE / MAX(load.known_ns, 1);
    }
    figure.value = llroundl(share);
    return figure;
}

/* @item is a TlRegionTiming for a region's metric, else a TlTiming. */
static const TlSpread *get_spread(const void *item, TlMetric metric)
{
    return metric < TL_N_METRICS ? &((const TlTiming *)item)->spreads[metric] : tl_region_get_spread(item, metric);
}

/* A job that never finished, as in a deadlock, has taken at least so long. */
static TlFigure read_times(const TlSnapshot *snapshot, const TlChange *change, const GPtrArray *timings)
{
    TlFigure figure = { .worst.ns = -1 };
    long double sum_ns = 0;
    uint64_t count = 0;
    for (guint i = 0; i < timings->len; i++) {
        const TlSpread *spread = get_spread(timings->pdata[i], change->metric);
        const TlSample *worst = tl_spread_get_worst(spread);
        if (worst != NULL && worst->ns > figure.worst.ns) {
            figure.worst = *worst;
            figure.is_bound = tl_spread_is_bound(spread, snapshot);
        }
        figure.doubt = spread->most_ns > figure.most ? spread->doubt : figure.doubt;
        figure.most = MAX(figure.most, spread->most_ns);
        sum_ns += (long double)spread->mean_ns * spread->count;
        count += spread->count;
    }
    if (change->measure == TL_MEASURE_MEAN)
        return (TlFigure){ count > 0, count > 0 ? llroundl(sum_ns / count) : 0, .is_sampled = count > 0 };
    figure.is_sampled = count > 0;
    figure.is_known = figure.has_moment = figure.worst.ns >= 0;
    figure.value = MAX(figure.worst.ns, 0);
    figure.most = MAX(figure.most, figure.value);
    return figure;
}

static TlFigure count_findings(const TlAnalysis *analysis, TlFindingKind kind)
{
    TlFigure figure = { .is_known = tl_finding_kind_is_recorded(kind, analysis->snapshot) };
    for (guint i = 0; i < analysis->findings->len; i++)
        if (g_array_index(analysis->findings, TlFinding, i).kind == kind)
            figure.value += (int64_t)g_array_index(analysis->findings, TlFinding, i).count;
    return figure;
}

static void compare_findings(TlComparison *self)
{
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++) {
        TlChange change = { "", .measure = TL_MEASURE_FINDINGS, .finding = kind,
                            count_findings(self->sides[TL_BEFORE], kind), count_findings(self->sides[TL_AFTER], kind) };
        if (change.before.value > 0 || change.after.value > 0)
            g_array_append_val(self->changes, change);
    }
}

static void compare_subject(TlComparison *self, const TlNamesakes *namesakes, const TlCoverage coverages[TL_N_SIDES])
{
    const char *gaps[TL_N_SIDES] = { NULL };
    const TlEntity *first = NULL;
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++) {
        for (guint i = 0; i < namesakes->items[side]->len; i++) {
            const TlTiming *timing = namesakes->items[side]->pdata[i];
            first = first != NULL ? first : &self->sides[side]->snapshot->entities[timing->subject];
            if (timing->n_left_out > 0)
                gaps[side] = _("Some jobs are not recorded whole, and a miss may be among them.");
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(measures) && first != NULL && !(first->flags & TL_ENTITY_IS_IDLE); i++) {
        TlChange change = measures[i];
        if (change.subject_kind != first->kind)
            continue;
        change.name = namesakes->name;
        for (int side = TL_BEFORE; side < TL_N_SIDES; side++)
            *tl_change_get_figure(&change, side) =
                change.measure == TL_MEASURE_LOAD
                    ? read_load(&coverages[side], namesakes->items[side])
                    : read_times(self->sides[side]->snapshot, &change, namesakes->items[side]);
        tl_comparison_add(self, change, namesakes, gaps);
    }
}

static void compare_subjects(TlComparison *self)
{
    g_auto(TlMatching) matching = { 0 };
    TlCoverage coverages[TL_N_SIDES];
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++) {
        const TlAnalysis *analysis = self->sides[side];
        coverages[side] = tl_coverage_measure(analysis->snapshot, analysis->range);
        for (guint i = 0; i < analysis->timings->len; i++) {
            const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
            const TlEntity *entity = &analysis->snapshot->entities[timing->subject];
            tl_matching_add(&matching, tl_rules_get_section(entity->kind), entity->recorded_name, side, timing);
        }
    }
    for (guint i = 0; i < tl_matching_get_length(&matching); i++)
        compare_subject(self, matching.all->pdata[i], coverages);
}

static void compare_region(TlComparison *self, const TlNamesakes *namesakes)
{
    const char *gaps[TL_N_SIDES] = { NULL };
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++)
        for (guint i = 0; i < namesakes->items[side]->len; i++)
            if (((const TlRegionTiming *)namesakes->items[side]->pdata[i])->n_left_out > 0)
                gaps[side] = tl_check_explain_cut_calls();
    for (TlMeasure measure = TL_MEASURE_MAXIMUM; measure <= TL_MEASURE_MEAN; measure++) {
        TlChange change = { namesakes->name, TL_ENTITY_REGION, measure, TL_METRIC_CALL_DURATION };
        for (int side = TL_BEFORE; side < TL_N_SIDES; side++)
            *tl_change_get_figure(&change, side) =
                read_times(self->sides[side]->snapshot, &change, namesakes->items[side]);
        tl_comparison_add(self, change, namesakes, gaps);
    }
}

static void compare_regions(TlComparison *self)
{
    g_auto(TlMatching) matching = { 0 };
    for (int side = TL_BEFORE; side < TL_N_SIDES; side++) {
        for (guint i = 0; i < self->sides[side]->regions->len; i++) {
            const TlRegionTiming *region = &g_array_index(self->sides[side]->regions, TlRegionTiming, i);
            tl_matching_add(&matching, region->interval != NULL ? "interval" : "region", region->name, side, region);
        }
    }
    for (guint i = 0; i < tl_matching_get_length(&matching); i++)
        compare_region(self, matching.all->pdata[i]);
}

GArray *tl_comparison_list(const TlAnalysis *before, const TlAnalysis *after, TlThreshold threshold)
{
    TlComparison self = { { before, after }, threshold, g_array_new(FALSE, FALSE, sizeof(TlChange)) };
    compare_findings(&self);
    compare_subjects(&self);
    compare_regions(&self);
    tl_compare_chains(&self);
    tl_compare_resources(&self);
    return self.changes;
}
