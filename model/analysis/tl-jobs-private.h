/* The two sources of jobs. */
#pragma once

#include "tl-jobs.h"

/* tl-jobs-declared.c */
void tl_declared_jobs_walk(const TlSnapshot *snapshot, TlEntityId id, TlJobFunc func, void *data,
                           const TlProgress *progress);
bool tl_declared_job_find(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, TlJob *job);
bool tl_declared_job_find_exactly(const TlSnapshot *snapshot, TlEntityId id, TlRange range, TlJob *job);

/* tl-jobs-inferred.c. The walk begins with the job that is in progress at @from_ns, or with the one before. */
void tl_inferred_jobs_walk(const TlSnapshot *snapshot, TlEntityId task, int64_t from_ns, TlJobFunc func, void *data,
                           const TlProgress *progress);
