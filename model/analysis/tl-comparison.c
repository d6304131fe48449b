#include "tl-comparison.h"

#include "tl-stats.h"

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

static TlFigure read_load(const TlSnapshot *snapshot, const GPtrArray *timings)
{
    long double busy_ns = 0;
    for (guint i = 0; i < timings->len; i++)
        busy_ns += tl_stats_get_busy(snapshot, ((const TlTiming *)timings->pdata[i])->subject, snapshot->range);
    return (TlFigure){ timings->len > 0,
                       llroundl(busy_ns * TL_WHOLE_SHARE / MAX(tl_range_length(snapshot->range), 1)) };
}

/* A job that never finished, as in a deadlock, has taken at least so long. */
static TlFigure read_times(const TlChange *change, const GPtrArray *timings)
{
    TlFigure figure = { .worst.ns = -1 };
    long double sum_ns = 0;
    uint64_t count = 0;
    for (guint i = 0; i < timings->len; i++) {
        const TlSpread *spread = &((const TlTiming *)timings->pdata[i])->spreads[change->metric];
        if (spread->count > 0 && spread->max.ns > figure.worst.ns)
            figure.worst = spread->max;
        if (spread->open.lane != TL_NO_ENTITY && spread->open.ns > figure.worst.ns)
            figure.worst = spread->open;
        sum_ns += (long double)spread->mean_ns * spread->count;
        count += spread->count;
    }
    figure.is_known = count > 0;
    figure.has_moment = figure.is_known && change->measure == TL_MEASURE_MAXIMUM;
    figure.value = count == 0 ? 0 : figure.has_moment ? figure.worst.ns : llroundl(sum_ns / count);
    return figure;
}

static bool has_lost_evidence(const TlSnapshot *snapshot, const GPtrArray *timings)
{
    bool has_left_out = false;
    for (guint i = 0; i < timings->len; i++)
        has_left_out |= ((const TlTiming *)timings->pdata[i])->n_left_out > 0;
    return has_left_out || tl_snapshot_lacks_events(snapshot);
}

static void judge(TlChange *self, const TlSnapshot *after, const Namesakes *namesakes, TlThreshold threshold)
{
    int64_t growth_ns = self->after.value - self->before.value;
    if (namesakes->timings[AFTER]->len == 0) {
        self->outcome = TL_OUTCOME_UNDECIDED;
        self->reason = _("It is missing from the later trace.");
    } else if (!self->before.is_known) {
        self->reason = _("It is new.");
    } else if (!self->after.is_known) {
        self->outcome = TL_OUTCOME_UNDECIDED;
        self->reason = _("The later trace holds no whole sample of that.");
    } else if (self->measure == TL_MEASURE_LOAD) {
        return;
    } else if (growth_ns > threshold.ns &&
               (__int128)growth_ns * TL_WHOLE_SHARE > (__int128)self->before.value * threshold.share) {
        self->outcome = TL_OUTCOME_FAIL;
    } else if (has_lost_evidence(after, namesakes->timings[AFTER])) {
        self->outcome = TL_OUTCOME_UNDECIDED;
        self->reason = _("The later trace lost events.");
    }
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
                    change.measure == TL_MEASURE_LOAD ? read_load(sides[side]->snapshot, namesakes->timings[side])
                                                      : read_times(&change, namesakes->timings[side]);
            judge(&change, after->snapshot, namesakes, threshold);
            if (change.before.is_known || change.after.is_known)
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
                                               : tl_duration_format(figure->value);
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
