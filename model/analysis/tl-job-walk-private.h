/* The state of a walk through a task's jobs, shared by the files that infer them. */
#pragma once

#include "tl-evidence.h"
#include "tl-jobs.h"
#include "tl-waits.h"

typedef struct {
    const TlSnapshot *snapshot;
    TlEntityId task;
    TlJobFunc func;
    void *data;
    const TlProgress *progress;
} TlJobQuery;

typedef enum {
    TL_PHASE_STARTING, /* not created yet, or in start-up */
    TL_PHASE_BLIND,    /* it may be in a job or not */
    TL_PHASE_RESTING,
    TL_PHASE_WORKING,
} TlJobPhase;

typedef struct {
    const TlSnapshot *snapshot;
    const TlEntity *task;
    TlJobFunc func;
    void *data;

    TlSeriesPlace place; /* of the next interval */
    bool goes_on;
    TlJobPhase phase;
    int64_t since_ns;    /* the start of that phase */
    TlInterval previous; /* as it was understood, which may differ from the lane */
    bool is_extensible;  /* when blind: nothing can have woken the task unseen */
    bool is_stale;       /* when blind: its lane has not left the CPU since a loss, though the task may have */
    bool has_lost_wait;  /* when blind: its lane has gone on through a loss, which may hide what it waits for */
    bool has_cut_job;    /* when blind: a loss has cut a job short */
    bool has_early_wait; /* the wait that comes next began at this time, though the lane said ready */
    int64_t early_wait_ns;
    int64_t activated_ns; /* the latest activation, if a period can begin with it */
    size_t n_lateness_passed, n_clues_passed;
    TlJob job;

    /* Where the rest in progress may be a wait for a lock: when the job would have begun, and its work so far. */
    bool is_rest_doubtful;
    int64_t chain_start_ns, chain_execution_ns;

    /* What the task usually does, by which its last rest is judged. */
    int64_t longest_rest_ns, least_execution_ns, most_execution_ns;
    bool has_had_doubtful_rest, has_waited_unseen, has_announced_wait;
} TlJobWalk;

static inline TlEntityId tl_job_walk_get_task(const TlJobWalk *self)
{
    return (TlEntityId)(self->task - self->snapshot->entities);
}

/* tl-jobs-rests.c */
const TlLateness *tl_job_walk_find_lateness(TlJobWalk *self, int64_t ready_ns);
bool tl_job_walk_has_event(const TlJobWalk *self, TlEventKind kind, int64_t time_ns);

/* For a wake-up that is the first thing known of a task. */
bool tl_job_walk_may_end_lock_wait(TlJobWalk *self, int64_t time_ns);

/* A task that runs the instant it is woken has no ready interval, just as if the wake-up were not recorded. */
bool tl_job_walk_is_woken_at(const TlJobWalk *self, int64_t time_ns);

/* A task that is made ready while it seems ready had been waiting. If it runs again without that, it had not. */
bool tl_job_walk_is_unseen_wait(TlJobWalk *self, const TlInterval *interval, TlState next);
bool tl_job_walk_may_be_lock_wait(TlJobWalk *self, const TlInterval *rest, TlState lane_state, TlState next);
