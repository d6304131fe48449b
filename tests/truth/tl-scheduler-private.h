/* Shared by the scheduler and the calls that tasks make. */
#pragma once

#include "tl-world.h"

enum {
    MOST_CALLS = 20,
};

typedef enum {
    CALL_WORK, /* argument: nanoseconds */
    CALL_RECEIVE,
    CALL_SEND,
    CALL_TAKE, /* argument: the mutex */
    CALL_GIVE,
    CALL_ALLOCATE,
    CALL_FREE,
    CALL_LEAK,
    CALL_ASK_TOO_MUCH,
    CALL_HOLD,
    CALL_RESUME,
    CALL_FINISH,
} TlCallKind;

typedef struct {
    TlCallKind kind;
    int64_t argument;
} TlCall;

typedef struct {
    TlTrueState state;
    int priority;
    guint job; /* the index of its oldest unfinished one */
    TlCall calls[MOST_CALLS];
    int n_calls, next_call;
    int64_t work_ns;       /* until the next call */
    TlStepKind waiting_in; /* the call from which it has yet to return, or STEP_BOOT */
    int64_t wake_tick;
    bool is_backlogged;       /* it goes from one item to the next without a wait */
    int level;                /* of its queue */
    int awaited;              /* the mutex, while it is LOCKED */
    guint wait;               /* the index of that wait */
    bool has_waited_for_lock; /* and not yet got it */
} TlTaskRun;

typedef struct {
    int64_t next_ns, work_ns;
    bool has_sent;
} TlInterruptRun;

typedef struct {
    int task;
    int stack[MOST_INTERRUPTS], depth;
} TlCpuRun;

typedef struct {
    int holder;
    bool is_contended;
} TlMutexRun;

/* All that a reset wipes. */
typedef struct {
    TlWorld *world;
    GRand *random;
    int64_t now_ns, boot_ns;
    int64_t n_ticks, n_held_ticks;
    int64_t held_since_ns; /* or NEVER */
    TlCpuRun cpus[MOST_CPUS];
    TlTaskRun tasks[MOST_TASKS];
    TlInterruptRun interrupts[MOST_INTERRUPTS];
    TlMutexRun mutexes[N_MUTEXES];
} TlScheduler;

static inline bool tl_task_is_ready(const TlTaskRun *task)
{
    return task->state == TRUE_PREEMPTED || task->state == TRUE_WOKEN;
}

/* tl-scheduler.c. A step takes a few microseconds, and is logged at their end. */
void tl_scheduler_step(TlScheduler *self, int cpu, TlStep step);
void tl_scheduler_set_state(TlScheduler *self, int task, TlTrueState state);
void tl_scheduler_block(TlScheduler *self, int cpu, TlTrueState state);
void tl_scheduler_resume(TlScheduler *self, int cpu);
void tl_scheduler_send(TlScheduler *self, int cpu, int task);
TlTrueJob *tl_scheduler_add_job(TlScheduler *self, int task, int64_t due_ns);
void tl_scheduler_finish_job(TlScheduler *self, int task);

/* tl-calls.c */
void tl_calls_make_next(TlScheduler *self, int cpu);

/* tl-locks.c. Taking returns false if the task has blocked, and must try again. */
bool tl_lock_take(TlScheduler *self, int cpu, int mutex);
void tl_lock_give(TlScheduler *self, int cpu, int mutex);

/* Notes who keeps whom waiting in the next @ns. */
void tl_locks_watch(TlScheduler *self, int64_t ns);
