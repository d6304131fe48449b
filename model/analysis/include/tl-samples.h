/* What can be measured again and again about a task, an interrupt or a region, and each single measurement. */
#pragma once

#include "tl-run-ons.h"

typedef enum {
    TL_METRIC_RESPONSE, /* of tasks */
    TL_METRIC_EXECUTION,
    TL_METRIC_START_DELAY,
    TL_METRIC_PERIOD,
    TL_METRIC_JITTER,
    TL_METRIC_CPU_WAIT,
    TL_METRIC_DURATION, /* of interrupts */
    TL_METRIC_OWN_DURATION,
    TL_METRIC_SPACING,
    TL_METRIC_WAKE_DELAY,
    TL_N_METRICS,                           /* that a TlTiming has */
    TL_METRIC_CALL_DURATION = TL_N_METRICS, /* of regions */
    TL_METRIC_SELF_TIME,
    TL_N_ALL_METRICS,
} TlMetric;

/* The word that scripts see, such as "start_delay"; and translated, a name and a sentence that defines it. */
const char *tl_metric_get_key(TlMetric metric);
const char *tl_metric_get_label(TlMetric metric);
const char *tl_metric_get_definition(TlMetric metric);

static inline TlEntityKind tl_metric_get_subject_kind(TlMetric metric)
{
    return metric < TL_METRIC_DURATION ? TL_ENTITY_TASK
           : metric < TL_N_METRICS     ? TL_ENTITY_INTERRUPT
                                       : TL_ENTITY_REGION;
}

/* Whether a sample's range is that of a job. */
static inline bool tl_metric_is_of_jobs(TlMetric metric)
{
    return metric < TL_METRIC_PERIOD;
}

typedef struct {
    TlMetric metric;
    TlEntityId lane; /* where to look: the task, the interrupt's lane, the task that it woke, or a call's lane */
    int64_t ns;
    TlRange range;
    TlJobDoubt doubt; /* unless it is sure, it may be of a part of a job only */
} TlSample;

/* Whether what begins at @time_ns counts, if @range is asked about. NULL stands for the whole trace. */
static inline bool tl_range_admits(const TlRange *range, int64_t time_ns)
{
    return range == NULL || (time_ns >= range->start_ns && time_ns <= range->end_ns);
}

/* What the trace shows too little of for a sample. */
typedef struct {
    TlSample open;   /* the greatest that is at least so long; its lane is none if there is nothing */
    int64_t most_ns; /* what the longest may have come to within the recorded time, if any is in doubt; else 0 */
    TlJobDoubt doubt;
} TlBounds;

/* A translated sentence: what is not known, and what to record. */
const char *tl_job_doubt_explain(TlJobDoubt doubt);

typedef struct {
    uint64_t n_instances;           /* whole jobs, or whole runs of an interrupt */
    uint64_t n_left_out;            /* those that cross a loss */
    uint64_t n_sequels;             /* whole jobs that may be the one before, going on */
    uint64_t n_ran_on;              /* whole jobs of several activations */
    uint64_t n_further_activations; /* in those, besides the first of each */
    int64_t unfinished_ns;          /* the start of the oldest job that has not ended, or TL_TIME_MAX */
    int64_t first_activation_ns;    /* whatever the range; or TL_TIME_MAX */
    TlBounds bounds[TL_N_METRICS];
} TlSamplingResults;

typedef struct {
    const TlSnapshot *snapshot;
    TlEntityId subject;
    int64_t period_ns; /* from which jitter is measured; 0 for no samples of that */
    void (*func)(const TlSample *sample, void *data);
    void *data;
    const TlProgress *progress;
    TlHabit habit;
    bool is_by_activation; /* a job's execution time is that of the longest of its activations */
    TlEntityId only_lane;  /* of an interrupt, for just the runs there; or none */

    /* May be NULL. Gets each sample that is in doubt, with the most that it may come to and the widest range. */
    void (*doubt_func)(const TlSample *sample, void *data);

    const TlRange *range; /* in which a sample must begin; NULL for the whole trace */
    bool is_by_start;     /* periods run from one job's start to the next's */

    /* If not NULL, the only samples are the task's waits for a CPU that begin before then. Else there are none such. */
    const int64_t *waits_until_ns;

    TlSamplingResults results;
} TlSampling;

/* Calls `func` for every sample of every metric of the subject. Takes time in proportion to its intervals. */
void tl_sampling_run(TlSampling *self);
