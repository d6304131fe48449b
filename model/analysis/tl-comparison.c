#include "tl-comparison.h"

#include "tl-evidence.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    BEFORE,
    AFTER,
    N_SIDES,
};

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

typedef struct {
    const TlEntity *first;
    GPtrArray *timings[N_SIDES];
} Namesakes;

static void free_namesakes(void *data)
{
    Namesakes *self = data;
    g_ptr_array_unref(self->timings[BEFORE]);
    g_ptr_array_unref(self->timings[AFTER]);
    g_free(self);
}

static GPtrArray *match_names(const TlAnalysis *const sides[N_SIDES])
{
    GPtrArray *all = g_ptr_array_new_with_free_func(free_namesakes);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int side = BEFORE; side < N_SIDES; side++) {
        for (guint i = 0; i < sides[side]->timings->len; i++) {
            TlTiming *timing = &g_array_index(sides[side]->timings, TlTiming, i);
            const TlEntity *entity = &sides[side]->snapshot->entities[timing->subject];
            char *key = g_strconcat(tl_rules_get_section(entity->kind), entity->name, NULL);
            Namesakes *namesakes = g_hash_table_lookup(by_name, key);
            if (namesakes == NULL) {
                namesakes =
                    g_memdup2(&(Namesakes){ entity, { g_ptr_array_new(), g_ptr_array_new() } }, sizeof *namesakes);
                g_ptr_array_add(all, namesakes);
            }
            g_hash_table_insert(by_name, key, namesakes);
            g_ptr_array_add(namesakes->timings[side], timing);
        }
    }
    return all;
}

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

/* A job that never finished, as in a deadlock, has taken at least so long. */
static TlFigure read_times(const TlSnapshot *snapshot, const TlChange *change, const GPtrArray *timings)
{
    TlFigure figure = { .worst.ns = -1 };
    long double sum_ns = 0;
    uint64_t count = 0;
    for (guint i = 0; i < timings->len; i++) {
        const TlSpread *spread = &((const TlTiming *)timings->pdata[i])->spreads[change->metric];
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

static const char *explain_missing(const TlSnapshot *snapshot, const GPtrArray *timings)
{
    for (guint i = 0; i < timings->len; i++)
        if (((const TlTiming *)timings->pdata[i])->n_left_out > 0 && !tl_snapshot_lacks_events(snapshot))
            return _("Some jobs are not recorded whole, and a miss may be among them.");
    const char *missing = tl_check_explain_missing(snapshot);
    return missing != NULL ? missing : snapshot->doubts[TL_DOUBT_SILENCE];
}

static bool exceeds(int64_t after_ns, int64_t before_ns, TlThreshold threshold)
{
    int64_t growth_ns = after_ns - before_ns;
    return growth_ns > threshold.ns && (__int128)growth_ns * TL_WHOLE_SHARE > (__int128)before_ns * threshold.share;
}

/* Returns why it cannot be told, or NULL. */
static const char *judge_time(TlChange *self, const TlAnalysis *const sides[N_SIDES], const Namesakes *namesakes,
                              TlThreshold threshold)
{
    for (int side = BEFORE; side < N_SIDES; side++)
        if (sides[side]->snapshot->doubts[TL_DOUBT_SCALE] != NULL)
            return sides[side]->snapshot->doubts[TL_DOUBT_SCALE];
    if (!self->before.is_sampled)
        return _("The earlier trace holds no whole sample of that.");
    if (self->after.is_known && exceeds(self->after.value, self->before.value, threshold)) {
        if (explain_missing(sides[BEFORE]->snapshot, namesakes->timings[BEFORE]) != NULL ||
            !exceeds(self->after.value, MAX(self->before.most, self->before.value), threshold))
            return _("It seems to have grown, but the earlier trace may not show its worst.");
        self->outcome = TL_OUTCOME_FAIL;
        return NULL;
    }
    if (!self->after.is_sampled)
        return _("The later trace holds no whole sample of that.");
    const char *missing = explain_missing(sides[AFTER]->snapshot, namesakes->timings[AFTER]);
    if (missing == NULL && exceeds(self->after.most, MAX(self->before.most, self->before.value), threshold))
        return tl_job_doubt_explain(self->after.doubt);
    return missing;
}

static void judge(TlChange *self, const TlAnalysis *const sides[N_SIDES], const Namesakes *namesakes,
                  TlThreshold threshold)
{
    if (namesakes->timings[BEFORE]->len == 0) {
        self->reason = _("It is new.");
        return;
    }
    if (namesakes->timings[AFTER]->len == 0)
        self->reason = _("It is missing from the later trace.");
    else if (self->measure != TL_MEASURE_LOAD)
        self->reason = judge_time(self, sides, namesakes, threshold);
    if (self->reason != NULL)
        self->outcome = TL_OUTCOME_UNDECIDED;
}

static TlFigure count_findings(const TlAnalysis *analysis, TlFindingKind kind)
{
    TlFigure figure = { .is_known = tl_finding_kind_is_recorded(kind, analysis->snapshot) };
    for (guint i = 0; i < analysis->findings->len; i++)
        if (g_array_index(analysis->findings, TlFinding, i).kind == kind)
            figure.value += (int64_t)g_array_index(analysis->findings, TlFinding, i).count;
    return figure;
}

GArray *tl_comparison_list(const TlAnalysis *before, const TlAnalysis *after, TlThreshold threshold)
{
    const TlAnalysis *const sides[N_SIDES] = { before, after };
    const TlCoverage coverages[N_SIDES] = { tl_coverage_measure(before->snapshot, before->snapshot->range),
                                            tl_coverage_measure(after->snapshot, after->snapshot->range) };
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(TlChange));
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++) {
        TlChange change = { "", .measure = TL_MEASURE_FINDINGS, .finding = kind, count_findings(before, kind),
                            count_findings(after, kind) };
        if (change.before.value > 0 || change.after.value > 0)
            g_array_append_val(changes, change);
    }
    g_autoptr(GPtrArray) all = match_names(sides);
    for (guint i = 0; i < all->len; i++) {
        const Namesakes *namesakes = all->pdata[i];
        for (size_t j = 0; j < G_N_ELEMENTS(measures) && !(namesakes->first->flags & TL_ENTITY_IS_IDLE); j++) {
            TlChange change = measures[j];
            if (change.subject_kind != namesakes->first->kind)
                continue;
            change.name = namesakes->first->name;
            for (int side = BEFORE; side < N_SIDES; side++)
                *(side == BEFORE ? &change.before : &change.after) =
                    change.measure == TL_MEASURE_LOAD
                        ? read_load(&coverages[side], namesakes->timings[side])
                        : read_times(sides[side]->snapshot, &change, namesakes->timings[side]);
            judge(&change, sides, namesakes, threshold);
            if (change.before.is_sampled || change.after.is_sampled || change.outcome == TL_OUTCOME_FAIL)
                g_array_append_val(changes, change);
        }
    }
    return changes;
}

char *tl_change_dup_key(const TlChange *self)
{
    if (self->measure == TL_MEASURE_LOAD || self->measure == TL_MEASURE_FINDINGS)
        return g_strdup(self->measure == TL_MEASURE_LOAD ? "load" : tl_finding_kind_get_key(self->finding));
    return g_strconcat(tl_metric_get_key(self->metric), self->measure == TL_MEASURE_MEAN ? "_mean" : "_max", NULL);
}

char *tl_change_dup_label(const TlChange *self)
{
    if (self->measure == TL_MEASURE_LOAD || self->measure == TL_MEASURE_FINDINGS)
        return g_strdup(self->measure == TL_MEASURE_LOAD ? _("Load") : tl_finding_kind_get_label(self->finding));
    return g_strdup_printf(self->measure == TL_MEASURE_MEAN ? _("%s, mean") : _("%s, maximum"),
                           tl_metric_get_label(self->metric));
}

TlTimeText tl_change_format(const TlChange *self, const TlFigure *figure)
{
    TlTimeText out = { "" };
    if (figure->is_known && self->measure == TL_MEASURE_FINDINGS)
        g_snprintf(out.text, sizeof out.text, "%'" PRId64, figure->value);
    else if (figure->is_known)
        out = self->measure == TL_MEASURE_LOAD ? tl_share_format(figure->value, TL_WHOLE_SHARE)
                                               : tl_bound_format(tl_duration_format(figure->value), figure->is_bound);
    return out;
}

TlTimeText tl_change_format_growth(const TlChange *self)
{
    TlTimeText out = { "" };
    int64_t growth = self->after.value - self->before.value;
    if (self->before.value <= 0 || !self->after.is_known || self->measure == TL_MEASURE_FINDINGS)
        return out;
    TlTimeText share = tl_share_format(llabs(growth), self->before.value);
    g_snprintf(out.text, sizeof out.text, "%s%.40s",
               growth == 0 || share.text[0] == '<' ? ""
               : growth > 0                        ? "+"
                                                   : "−",
               share.text);
    return out;
}
