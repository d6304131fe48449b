#include "tl-jobs-private.h"

#include <glib/gi18n.h>

const char *tl_jobs_explain_absence(const TlSnapshot *snapshot)
{
    if (!(snapshot->facts & TL_FACT_SCHEDULING))
        return _("Jobs are not recorded: this trace says nothing of the scheduler.");
    return NULL;
}

static bool has_jobs(const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *task = &snapshot->entities[id];
    return task->kind == TL_ENTITY_TASK && snapshot->facts & TL_FACT_SCHEDULING &&
           (!(task->flags & (TL_ENTITY_IS_IDLE | TL_ENTITY_IS_RECORDER)) || task->entries.length > 0);
}

void tl_jobs_walk_on(TlJobPlace *place, const TlJobQuery *query, int64_t settled_ns)
{
    if (!has_jobs(query->snapshot, query->task))
        return;
    if (query->snapshot->facts & TL_FACT_JOBS)
        tl_declared_jobs_walk_on(&place->declared, query, settled_ns);
    else
        tl_inferred_jobs_walk_on(&place->inferred, query, settled_ns);
}

void tl_jobs_walk(const TlSnapshot *snapshot, TlEntityId task, TlJobFunc func, void *data, const TlProgress *progress)
{
    tl_jobs_walk_on(&(TlJobPlace){ 0 }, &(TlJobQuery){ snapshot, task, func, data, progress }, TL_TIME_MAX);
}

typedef struct {
    int64_t time_ns;
    TlJob *job;
    bool is_found;
} Search;

/* Where one job ends as the next begins, the next is meant. */
static bool keep_if_covering(const TlJob *job, void *data)
{
    Search *self = data;
    if (job->outcome != TL_JOB_POSSIBLE && job->range.start_ns <= self->time_ns && self->time_ns <= job->range.end_ns) {
        *self->job = *job;
        self->is_found = true;
    }
    return job->range.end_ns <= self->time_ns;
}

bool tl_job_find(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns, TlJob *job, const TlProgress *progress)
{
    if (!has_jobs(snapshot, task))
        return false;
    if (snapshot->facts & TL_FACT_JOBS)
        return tl_declared_job_find(snapshot, task, time_ns, job);
    Search search = { time_ns, job };
    tl_inferred_jobs_walk_from(&(TlJobQuery){ snapshot, task, keep_if_covering, &search, progress }, time_ns);
    return search.is_found;
}

bool tl_job_find_exactly(const TlSnapshot *snapshot, TlEntityId task, TlRange range, TlJob *job,
                         const TlProgress *progress)
{
    return tl_declared_job_find_exactly(snapshot, task, range, job) ||
           tl_job_find(snapshot, task, range.start_ns, job, progress);
}
