/* The tasks of a log: their names, and what their lanes show.
 *
 * A number in an argument may be of a task that never does anything. So a task's entity is a plain object until it has
 * had a state for some time. Every function that takes a task does nothing for NULL. */
#pragma once

#include "tl-symbols.h"
#include "tl-vads-codes.h"
#include "tl-vads-map.h"

typedef struct TlVadsCpu TlVadsCpu;

typedef struct {
    TlVadsKey key; /* its program, and its number there */
    TlEntityId entity;
    TlState state;
    int64_t since_ns;
    bool is_created, has_lane, is_due, has_priority, has_own_name, has_start;
    int32_t priority;

    /* The scheduler's */
    TlVadsCpu *cpu;
    bool is_terminated;
    TlVadsRole wait; /* the role that opened it, or none */
    uint64_t wait_argument;
    GQueue *queue; /* of the semaphore that it waits for */
    GList place;   /* in that */

    /* The interpreter's: for the task that this one is creating */
    bool has_child_priority;
    int32_t child_priority;
} TlVadsTask;

typedef struct TlVadsTasks TlVadsTasks;

/* @symbols is borrowed, and may be NULL. */
TlVadsTasks *tl_vads_tasks_new(TlBuilder *builder, TlSymbols *symbols, bool is_distributed);
void tl_vads_tasks_free(TlVadsTasks *self);

/* NULL for a number that stands for no task. @program is 0 unless the log is distributed. */
TlVadsTask *tl_vads_tasks_get(TlVadsTasks *self, unsigned program, uint64_t number);

/* Sets the time of the calls that follow. */
void tl_vads_tasks_move_to(TlVadsTasks *self, int64_t time_ns);

void tl_vads_tasks_set_state(TlVadsTasks *self, TlVadsTask *task, TlState state);
void tl_vads_tasks_set_priority(TlVadsTasks *self, TlVadsTask *task, int32_t priority);

/* These name the task, if the symbols can. A name of its own wins over that of the code at which it starts. */
void tl_vads_tasks_set_name_address(TlVadsTasks *self, TlVadsTask *task, uint64_t address);
void tl_vads_tasks_set_start_address(TlVadsTasks *self, TlVadsTask *task, uint64_t address);

static inline TlEntityId tl_vads_task_get_entity(const TlVadsTask *task)
{
    return task != NULL ? task->entity : TL_NO_ENTITY;
}
