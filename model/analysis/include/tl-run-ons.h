/* A task that is late may begin its next activation without ever waiting, so that several make one job. */
#pragma once

#include "tl-jobs.h"

/* What a task usually does, by which the activations of a long job are counted. */
typedef struct {
    int64_t period_ns; /* 0 if it keeps none */
    /* How many of its jobs take a single item of the queue or semaphore that wakes it. */
    enum {
        TL_SINGLE_ITEMS_NEVER,
        TL_SINGLE_ITEMS_SOMETIMES,
        TL_SINGLE_ITEMS_MOSTLY,
    } single_items;
} TlHabit;

typedef struct {
    uint64_t count;
    bool is_placed; /* the task's clues of `kind` tell where each began */
    TlClueKind kind;
} TlActivations;

TlActivations tl_job_count_activations(const TlSnapshot *snapshot, const TlJob *job, TlHabit habit);

/* The time that the longest of a job's activations executed. If they are not placed, it was at least that. */
int64_t tl_job_measure_activations(const TlSnapshot *snapshot, const TlJob *job, TlActivations activations);
