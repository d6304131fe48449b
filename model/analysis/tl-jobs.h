/* A task's jobs: those that the trace declares, or else the runs from one wait to the next.
 *
 * A wait for a lock is part of a job. The run from creation to the first wait is start-up, and no job. Jobs are found
 * as they are needed and never stored, so there may be any number. */
#pragma once

#include "tl-progress.h"
#include "tl-snapshot.h"

typedef enum {
    TL_JOB_WHOLE,
    TL_JOB_DAMAGED,    /* it crosses a loss, so its range may be a part only */
    TL_JOB_UNFINISHED, /* its range ends with the trace, or with the task */
} TlJobOutcome;

typedef struct {
    TlEntityId task;
    TlJobOutcome outcome;
    TlRange range;
    bool has_activation; /* else the range begins when it first ran */
    bool has_start;      /* `started_ns` and `execution_ns` are known */
    bool is_declared;
    int64_t started_ns, execution_ns;
    int64_t previous_ns; /* the activation before, or TL_TIME_MIN; always that for a declared job */
} TlJob;

/* Why the trace has no jobs at all, as a translated sentence; or NULL if it may have some. */
const char *tl_jobs_explain_absence(const TlSnapshot *snapshot);

/* Calls @func for each job as it ends, until that returns false. */
typedef bool (*TlJobFunc)(const TlJob *job, void *data);
void tl_jobs_walk(const TlSnapshot *snapshot, TlEntityId task, TlJobFunc func, void *data, const TlProgress *progress);

/* The job in progress at @time_ns. Among declared ones that overlap it is the oldest, unless one begins just then. */
bool tl_job_find(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns, TlJob *job, const TlProgress *progress);

/* The job whose range that is. Declared ones may begin at the same instant. */
bool tl_job_find_exactly(const TlSnapshot *snapshot, TlEntityId task, TlRange range, TlJob *job,
                         const TlProgress *progress);
