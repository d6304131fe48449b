/* Works out the states of tasks, interrupts and CPUs.
 *
 * A log does not say why a task leaves its CPU. So a request opens a wait, which the matching end, signal or call
 * clears; a task that leaves with an open wait is blocked. */
#pragma once

#include "tl-vads-tasks.h"

typedef struct {
    TlVadsKey key; /* its program and its address */
    TlEntityId entity;
    GQueue waiters; /* TlVadsTask, oldest first */
} TlVadsSemaphore;

/* What a record says, with its numbers resolved. Either task may be NULL. */
typedef struct {
    const TlVadsCode *code;
    TlVadsTask *task, *target;
    TlVadsSemaphore *semaphore;
    const uint64_t *args;
} TlVadsAct;

typedef struct TlVadsScheduler TlVadsScheduler;

/* @tasks is borrowed. */
TlVadsScheduler *tl_vads_scheduler_new(TlBuilder *builder, TlVadsTasks *tasks, bool is_threaded);
void tl_vads_scheduler_free(TlVadsScheduler *self);

/* Sets the time and the node that later calls are about. Returns its CPU. */
TlEntityId tl_vads_scheduler_move_to(TlVadsScheduler *self, int64_t time_ns, unsigned node);

/* The innermost interrupt that is open there, or none. */
TlEntityId tl_vads_scheduler_get_interrupt(const TlVadsScheduler *self);

void tl_vads_scheduler_apply(TlVadsScheduler *self, const TlVadsAct *act);
