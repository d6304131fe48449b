#include "tl-timing.h"

#include "tl-gathering.h"
#include "tl-regions.h"

#include <glib/gi18n.h>
#include <stdlib.h>

const TlSample *tl_spread_get_worst(const TlSpread *self)
{
    /* The time since the last activation is no period until another has come, unless there were some before. */
    bool has_open =
        self->open.lane != TL_NO_ENTITY &&
        (self->count > 0 || (self->open.metric != TL_METRIC_PERIOD && self->open.metric != TL_METRIC_JITTER));
    if (has_open && (self->count == 0 || self->open.ns > self->max.ns))
        return &self->open;
    return self->count > 0 ? &self->max : NULL;
}

bool tl_spread_is_bound(const TlSpread *self, const TlSnapshot *snapshot)
{
    const TlSample *worst = tl_spread_get_worst(self);
    return worst != NULL &&
           (worst == &self->open || worst->doubt != TL_JOB_SURE || snapshot->doubts[TL_DOUBT_SILENCE] != NULL);
}

static int compare_subject(const void *key, const void *timing)
{
    TlEntityId subject = ((const TlTiming *)timing)->subject;
    return (*(const TlEntityId *)key > subject) - (*(const TlEntityId *)key < subject);
}

const TlTiming *tl_timing_find(const GArray *timings, TlEntityId subject)
{
    return timings->len > 0 ? bsearch(&subject, timings->data, timings->len, sizeof(TlTiming), compare_subject) : NULL;
}

guint tl_timing_find_rank(const TlTiming *self, TlRange range)
{
    return tl_samples_find_rank(self->worst, range);
}

guint tl_samples_find_rank(const GArray *samples, TlRange range)
{
    for (guint i = 0; i < samples->len; i++) {
        TlRange other = g_array_index(samples, TlSample, i).range;
        if (other.start_ns == range.start_ns && other.end_ns == range.end_ns)
            return i + 1;
    }
    return 0;
}

const char *tl_timing_explain_gap(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric)
{
    if (self->spreads[metric].count > 0)
        return NULL;
    if (metric == TL_METRIC_CPU_WAIT)
        return self->spreads[metric].open.lane != TL_NO_ENTITY ? _("the worst is cut off") : NULL;
    if (self->is_by_start && self->n_instances > 0 && !tl_metric_is_of_jobs(metric))
        return _("too few");
    bool is_of_task = tl_metric_get_subject_kind(metric) == TL_ENTITY_TASK;
    bool needs_wake_ups = metric == TL_METRIC_WAKE_DELAY || (is_of_task && metric != TL_METRIC_EXECUTION);
    if (!(snapshot->facts & TL_FACT_WAKE_UPS) && (needs_wake_ups || (is_of_task && self->n_instances == 0)))
        return _("not recorded");
    if (self->n_instances == 0)
        return is_of_task ? _("no whole job") : _("no whole run");
    if (metric == TL_METRIC_WAKE_DELAY)
        return _("woke no task");
    return tl_metric_is_of_jobs(metric) ? _("not recorded") : _("too few");
}

static char *dup_loss_note(unsigned long n_left_out)
{
    return g_strdup_printf(ngettext("%'lu left out at a loss", "%'lu left out at losses", n_left_out), n_left_out);
}

static char *dup_count_note(const TlTiming *self, TlMetric metric)
{
    unsigned long n_ran_on = self->n_ran_on;
    if (tl_metric_is_ranked(metric) && self->n_left_out > 0)
        return dup_loss_note(self->n_left_out);
    if (self->is_by_start && self->spreads[metric].count > 0 &&
        (metric == TL_METRIC_PERIOD || metric == TL_METRIC_JITTER))
        return g_strdup(_("from start to start"));
    if (metric == TL_METRIC_EXECUTION && n_ran_on > 0)
        return g_strdup_printf(ngettext("in %'lu job, several activations ran on as one",
                                        "in %'lu jobs, several activations ran on as one", n_ran_on),
                               n_ran_on);
    return NULL;
}

static char *dup_note(const TlSnapshot *snapshot, const TlSpread *spread, const char *gap, const char *counts)
{
    const TlSample *worst = tl_spread_get_worst(spread);
    const char *notes[] = {
        gap,
        worst == &spread->open && spread->count > 0 ? _("the worst is cut off") : NULL,
        worst != NULL && worst->doubt == TL_JOB_WAIT_UNKNOWN ? _("some waits may be for locks") : NULL,
        worst != NULL && snapshot->doubts[TL_DOUBT_SCALE] != NULL ? _("the time scale is in doubt") : NULL,
        counts,
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (notes[i] != NULL)
            g_string_append_printf(text, "%s%s", text->len > 0 ? "; " : "", notes[i]);
    return g_string_free(text, text->len == 0);
}

char *tl_timing_dup_note(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric)
{
    g_autofree char *counts = dup_count_note(self, metric);
    return dup_note(snapshot, &self->spreads[metric], tl_timing_explain_gap(snapshot, self, metric), counts);
}

char *tl_region_dup_note(const TlSnapshot *snapshot, const TlRegionTiming *self, TlMetric metric)
{
    const TlSpread *spread = tl_region_get_spread(self, metric);
    g_autofree char *counts =
        self->n_left_out > 0 && metric != TL_METRIC_SELF_TIME ? dup_loss_note(self->n_left_out) : NULL;
    return dup_note(snapshot, spread, spread->count == 0 ? _("no whole call") : NULL, counts);
}

static bool is_sample(const TlSample *sample, TlEntityId lane, TlRange range)
{
    return sample->lane == lane && sample->range.start_ns == range.start_ns && sample->range.end_ns == range.end_ns;
}

/* No lane shows the intervals of the rules, so they are known only by their extremes. */
const TlRegionTiming *tl_regions_find_call(const GArray *regions, const TlSnapshot *snapshot, TlEntityId lane,
                                           TlRange range)
{
    const TlEntity *source = tl_snapshot_get_entity(snapshot, lane);
    const TlEntity *called = source->kind == TL_ENTITY_REGION_LANE
                                 ? tl_snapshot_get_entity(snapshot, tl_series_at(&source->series, range.start_ns).value)
                                 : source;
    const TlRegionTiming *found = NULL;
    for (guint i = 0; i < regions->len; i++) {
        const TlRegionTiming *region = &g_array_index(regions, TlRegionTiming, i);
        guint rank = tl_samples_find_rank(region->worst, range);
        if ((rank > 0 && is_sample(&g_array_index(region->worst, TlSample, rank - 1), lane, range)) ||
            (region->duration.count > 0 && is_sample(&region->duration.min, lane, range)))
            return region;
        found = called->kind == TL_ENTITY_REGION && called->recorded_name == region->name ? region : found;
    }
    return found;
}
