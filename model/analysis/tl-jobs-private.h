/* The two sources of jobs, and a walk through either that can stop and go on in a later snapshot. */
#pragma once

#include "tl-job-walk-private.h"

typedef struct {
    bool has_begun, is_past_joined;
    /* Among the jobs whose activation is not in the trace */
    int64_t now_ns, ended_ns;
    TlJob job; /* its task is none between two */
    size_t n_spans_passed;
} TlDeclaredJobWalk;

/* A zeroed one is before the first job. */
typedef struct {
    TlJobWalk inferred;
    TlDeclaredJobWalk declared;
} TlJobPlace;

/* Goes on through the jobs that nothing from @settled_ns on can change. With TL_TIME_MAX it goes through all, and
 * cannot go on again. */
void tl_jobs_walk_on(TlJobPlace *place, const TlJobQuery *query, int64_t settled_ns);

/* tl-jobs-declared.c */
void tl_declared_jobs_walk_on(TlDeclaredJobWalk *self, const TlJobQuery *query, int64_t settled_ns);
bool tl_declared_job_find(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, TlJob *job);
bool tl_declared_job_find_exactly(const TlSnapshot *snapshot, TlEntityId id, TlRange range, TlJob *job);

/* tl-jobs-inferred.c. The second begins with the job that is in progress at @from_ns, or with the one before. */
void tl_inferred_jobs_walk_on(TlJobWalk *self, const TlJobQuery *query, int64_t settled_ns);
void tl_inferred_jobs_walk_from(const TlJobQuery *query, int64_t from_ns);
