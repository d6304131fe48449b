/* A task's jobs: those that the trace declares, or else the runs from one wait to the next.
 *
 * A wait for a lock is part of a job. The run from creation to the first wait is start-up, and no job. Jobs are found
 * as they are needed and never stored, so there may be any number.
 *
 * A trace may show only a part of a job. Its `range` is then what the job surely covers, and `widest` the most that it
 * can cover within the recorded time. */
#pragma once

#include "tl-progress.h"
#include "tl-snapshot.h"

typedef enum {
    TL_JOB_WHOLE,
    TL_JOB_DAMAGED,    /* a loss cuts it short, at either end */
    TL_JOB_UNFINISHED, /* its range ends with the trace, or with the task */
    TL_JOB_JOINED,     /* it began before the recording */
    TL_JOB_POSSIBLE,   /* nothing of it is seen, but it may lie in `widest` */
} TlJobOutcome;

/* Why a job may be longer than its range. */
typedef enum {
    TL_JOB_SURE,
    TL_JOB_STATE_UNKNOWN,
    TL_JOB_WAKE_UP_UNKNOWN,
    TL_JOB_WAIT_UNKNOWN, /* a wait beside it may have been for a lock */
    TL_JOB_DUE_UNKNOWN,
    TL_JOB_RAN_ON, /* not of a job, but of one of its activations */
} TlJobDoubt;

typedef struct {
    TlEntityId task;
    TlJobOutcome outcome;
    TlRange range;       /* begins when it was due */
    bool has_activation; /* else the range begins when it was first seen */
    bool has_start;      /* `started_ns` and `execution_ns` are known */
    bool is_declared;
    bool is_rest;       /* of a damaged job whose first part has been reported */
    bool may_be_sequel; /* it may be the job before, going on after a lock */
    bool may_go_on;     /* the next may be its sequel */
    int64_t ready_ns;   /* later than it was due only if the scheduler was held */
    int64_t started_ns, execution_ns;
    int64_t last_run_ns; /* when it last left a CPU; not set for a declared job */
    int64_t previous_ns; /* when the one before became ready, or TL_TIME_MIN; always that for a declared job */
    int64_t next_ns;     /* when the wait that follows it ends, or TL_TIME_MAX */
    const TlLateness *lateness;

    TlJobDoubt doubt;
    TlRange widest;
    int64_t most_execution_ns;
} TlJob;

static inline bool tl_job_is_exact(const TlJob *self)
{
    return self->outcome == TL_JOB_WHOLE && self->has_activation && self->doubt == TL_JOB_SURE;
}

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
