#include "tl-timing.h"

#include "tl-gathering.h"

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
    for (guint i = 0; i < self->worst->len; i++) {
        TlRange other = g_array_index(self->worst, TlSample, i).range;
        if (other.start_ns == range.start_ns && other.end_ns == range.end_ns)
            return i + 1;
    }
    return 0;
}

const char *tl_timing_explain_gap(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric)
{
    if (self->spreads[metric].count > 0)
        return NULL;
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

static char *dup_count_note(const TlTiming *self, TlMetric metric)
{
    unsigned long n_left_out = self->n_left_out;
    unsigned long n_ran_on = self->n_ran_on;
    if (tl_metric_is_ranked(metric) && n_left_out > 0)
        return g_strdup_printf(ngettext("%'lu left out at a loss", "%'lu left out at losses", n_left_out), n_left_out);
    if (metric == TL_METRIC_EXECUTION && n_ran_on > 0)
        return g_strdup_printf(ngettext("in %'lu job, several activations ran on as one",
                                        "in %'lu jobs, several activations ran on as one", n_ran_on),
                               n_ran_on);
    return NULL;
}

char *tl_timing_dup_note(const TlSnapshot *snapshot, const TlTiming *self, TlMetric metric)
{
    const TlSpread *spread = &self->spreads[metric];
    const TlSample *worst = tl_spread_get_worst(spread);
    g_autofree char *counts = dup_count_note(self, metric);
    const char *notes[] = {
        tl_timing_explain_gap(snapshot, self, metric),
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
