/* Every exact sample is a true one, every bound holds, and an intact recording gives every whole sample. */
#include "tl-judge.h"

#include <inttypes.h>

typedef struct {
    const TlJudge *judge;
    const TlTrueSubject *subject;
    GHashTable *found; /* TlTrueMeasure */
} Hearing;

static const char *get_title(TlMetric metric)
{
    return metric == TL_METRIC_OWN_DURATION ? "own_duration" : tl_metric_get_key(metric);
}

/* A jitter is a period's distance from the period that the sampling was given. */
static TlRange get_values(const Hearing *self, const TlTrueMeasure *measure, TlMetric metric)
{
    int64_t period_ns = self->subject->actor->period_ns;
    if (metric != TL_METRIC_JITTER)
        return (TlRange){ measure->low, measure->high };
    return (TlRange){ MAX(MAX(measure->low - period_ns, period_ns - measure->high), 0),
                      MAX(measure->high - period_ns, period_ns - measure->low) };
}

static void complain(const Hearing *self, const char *fault, const TlSample *sample, const TlTrueMeasure *nearest)
{
    const TlJudge *judge = self->judge;
    g_autofree char *truth =
        nearest == NULL ? g_strdup("nothing")
                        : g_strdup_printf("%" PRId64 " ns in %s", get_values(self, nearest, sample->metric).end_ns,
                                          tl_judge_format(judge, nearest->range).text);
    tl_report_contradiction(judge->report, fault, get_title(sample->metric),
                            "%s has %" PRId64 " ns in %s; the truth is %s", self->subject->actor->name, sample->ns,
                            tl_judge_format(judge, tl_judge_to_truth(judge, sample->range)).text, truth);
}

static void hear(const Hearing *self, const TlSample *sample, bool is_bound)
{
    TlRange range = tl_judge_to_truth(self->judge, sample->range);
    TlMetric metric = sample->metric == TL_METRIC_JITTER ? TL_METRIC_PERIOD : sample->metric;
    const TlTrueMeasure *nearest = NULL;
    bool is_true = false;
    for (int i = 0; i < self->subject->n_readings; i++) {
        const GArray *measures = self->subject->readings[i];
        for (guint j = 0; j < measures->len; j++) {
            TlTrueMeasure *measure = &g_array_index(measures, TlTrueMeasure, j);
            if (measure->metric != metric || measure->range.start_ns > range.end_ns ||
                measure->range.end_ns < range.start_ns)
                continue;
            TlRange values = get_values(self, measure, sample->metric);
            /* A start delay does not depend on where its job ends. */
            bool is_same = metric == TL_METRIC_START_DELAY
                               ? range.start_ns + sample->ns == measure->range.start_ns + measure->high
                               : range.end_ns == measure->range.end_ns;
            bool is_exact = (measure->is_finished || metric == TL_METRIC_START_DELAY) && is_same &&
                            values.start_ns <= sample->ns && sample->ns <= values.end_ns;
            nearest = nearest == NULL || is_same ? measure : nearest;
            is_true |= is_bound ? sample->ns <= values.end_ns : is_exact;
            if (is_exact && sample->metric == metric)
                g_hash_table_add(self->found, measure);
        }
    }
    *(is_bound ? &self->judge->report->n_bounds : &self->judge->report->n_samples) += 1;
    if (!is_true)
        complain(self, is_bound ? "false bound" : "false sample", sample, nearest);
}

/* Where time may have passed unseen, or a sample may be of a part of a job, its length is only a bound. A period's
 * distance from another is not even that, and nor is the delay after what may have been a wait for a lock. */
static void hear_sample(const TlSample *sample, void *data)
{
    const Hearing *self = data;
    bool is_bound = self->judge->snapshot->doubts[TL_DOUBT_SILENCE] != NULL || sample->doubt != TL_JOB_SURE;
    bool is_no_bound = sample->metric == TL_METRIC_JITTER ||
                       (sample->metric == TL_METRIC_START_DELAY && sample->doubt == TL_JOB_WAIT_UNKNOWN);
    if (!is_bound || !is_no_bound)
        hear(self, sample, is_bound);
}

static void look_for_missing(const Hearing *self)
{
    const GArray *measures = self->subject->readings[0];
    for (guint i = 0; i < measures->len; i++) {
        const TlTrueMeasure *measure = &g_array_index(measures, TlTrueMeasure, i);
        if (tl_true_measure_is_whole(measure, self->judge->recording) && !g_hash_table_contains(self->found, measure))
            tl_report_contradiction(self->judge->report, "missing sample", get_title(measure->metric),
                                    "%s has %" PRId64 " ns in %s", self->subject->actor->name, measure->high,
                                    tl_judge_format(self->judge, measure->range).text);
    }
}

void tl_judge_samples(const TlJudge *self, const TlTrueSubject *subject)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    Hearing hearing = { self, subject, found };
    TlSampling sampling = {
        .snapshot = self->snapshot,
        .subject = tl_judge_find(self, subject),
        .period_ns = subject->kind == TL_ENTITY_TASK ? subject->actor->period_ns : 0,
        .func = hear_sample,
        .data = &hearing,
    };
    if (sampling.subject != TL_NO_ENTITY)
        tl_sampling_run(&sampling);
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++)
        if (sampling.results.bounds[metric].open.lane != TL_NO_ENTITY)
            hear(&hearing, &sampling.results.bounds[metric].open, true);
    if (tl_truth_is_intact(self->truth))
        look_for_missing(&hearing);
}
