/* A simulated system, and the truth about one run of it. Nothing here comes from the model or its analyses.
 *
 * The scheduler logs steps, which a writer turns into a format's events. All times are whole microseconds, so every
 * clock that the writers use shows them exactly. */
#pragma once

#include "tl-time.h"

#include <glib.h>

#define NEVER INT64_MAX

enum {
    US = 1000,
    MS = 1000 * US,
    TICK_NS = MS,
    LONGEST_STEP_NS = 4 * US,
    LATE_TICK_NS = 200 * US, /* a job whose tick interrupts delay this long was due before it became ready */
    MOST_CPUS = 2,
    MOST_TASKS = 7,
    MOST_INTERRUPTS = 4,
    N_MUTEXES = 2,
    TICK_INTERRUPT = 0, /* an interrupt nests in those with a lower index */
    NOBODY = -1,
    IDLE = -2,
};

/* What differs between kernels. */
typedef struct {
    bool has_inheritance, has_heap, can_hold_scheduler;
    bool declares_jobs;     /* activations queue up, and tasks have no start-up */
    bool tick_is_interrupt; /* else its time is that of the task under it */
    bool switches_at_exit;  /* an interrupt's exit and the switch that it causes are one instant */
    bool logs_holds;        /* with the ticks in them, which keep time though they are interrupts */
} TlKernel;

typedef enum {
    STEP_BOOT,
    STEP_JOIN, /* a recorder is started here */
    STEP_CREATE,
    STEP_TICK,          /* value: the ticks since the boot */
    STEP_READY,         /* value: a TlReadyCause; also the activation of a declared job */
    STEP_REFUSED,       /* an activation */
    STEP_SWITCH,        /* from `running` to `task`; value: the TlTrueState that the former is left in */
    STEP_ENTER,         /* object: the interrupt */
    STEP_LEAVE,         /* object: the interrupt; value: the one that goes on, or NOBODY */
    STEP_SLEEP,         /* value: until which tick */
    STEP_OVERRUN,       /* the same, but that tick has passed */
    STEP_SEND,          /* object: the task whose queue it is; value: the level */
    STEP_RECEIVE,       /* the same */
    STEP_RECEIVE_BLOCK, /* the same */
    STEP_TAKE,          /* object: the mutex */
    STEP_TAKE_BLOCK,
    STEP_GIVE,
    STEP_RETURN,   /* from a call that waited or woke; value: that call's TlStepKind */
    STEP_PRIORITY, /* value: whether it is inherited */
    STEP_ALLOCATE, /* object: the address; value: the size */
    STEP_FREE,
    STEP_ALLOCATION_FAILED,
    STEP_HOLD, /* of the scheduler */
    STEP_HELD_TICK,
    STEP_RELEASE,
} TlStepKind;

typedef enum {
    READY_CREATED,
    READY_JOB,
    READY_LOCK,
    READY_PRIORITY, /* it was ready before, and only moves to another list */
} TlReadyCause;

typedef struct {
    int64_t time_ns, boot_ns;
    TlStepKind kind;
    int cpu, task, object;
    int64_t value;
    int running[MOST_CPUS]; /* before the step: a task, IDLE or NOBODY */
    int priority;           /* of `task`; larger is more urgent */
    bool is_in_interrupt;
    bool is_contended; /* SEND, GIVE: somebody may be waiting */
    bool is_switching; /* LEAVE: a switch follows at the same instant */
} TlStep;

typedef enum {
    TRUE_ABSENT,
    TRUE_RUNNING,
    TRUE_INTERRUPTED,
    TRUE_PREEMPTED,
    TRUE_WOKEN, /* ready, and has not run since its wait */
    TRUE_RESTING,
    TRUE_LOCKED, /* waits for a mutex */
    TRUE_HELD,   /* due, but the scheduler is suspended */
} TlTrueState;

typedef struct {
    int64_t since_ns;
    TlTrueState state;
} TlChangeOfState;

/* One activation of a task, or one run of an interrupt. */
typedef struct {
    int64_t due_ns, ready_ns, start_ns, end_ns; /* what had not happened by a reset or the end has that time */
    bool is_finished, has_started, is_start_up;
    bool runs_on;          /* it was due before the previous one ended, so the task did not wait in between */
    int64_t held_since_ns; /* when the scheduler was suspended, if that delayed it; or NEVER */
    int waker;             /* an interrupt, or NOBODY */
    int64_t waker_entry_ns;
} TlTrueJob;

/* A task's or an interrupt's part of the plan, and of the truth. */
typedef struct {
    char name[16];
    int priority, cpu; /* NOBODY for any CPU */
    int64_t period_ns; /* 0 for a task that its queue wakes */
    int64_t work_ns;
    int feeds;        /* the task to whose queue it sends, or NOBODY */
    unsigned mutexes; /* a bit for each that it takes */
    bool allocates, leaks;
    unsigned long_job, holding_job, greedy_job, deadly_job; /* which of its jobs does that, from 1; or 0 */

    GArray *states; /* TlChangeOfState */
    GArray *jobs;   /* TlTrueJob */
} TlActor;

typedef struct {
    int task;
    TlRange range;
    bool is_finished;
    bool may_be_inverted;             /* a less urgent task ran, and the holder did not */
    int64_t bystander_ns[MOST_TASKS]; /* how long each less urgent one preempted the first holder */
    int first_holder;
    bool has_changed_hands;
} TlLockWait;

typedef struct {
    TlKernel kernel;
    int n_cpus, n_tasks, n_interrupts;
    int64_t length_ns, join_ns, reset_ns; /* the last two may be NEVER */
    bool inherits[N_MUTEXES];
    TlActor tasks[MOST_TASKS], interrupts[MOST_INTERRUPTS];

    GArray *steps;                      /* TlStep */
    GArray *lock_waits;                 /* TlLockWait */
    GArray *deadlocks;                  /* TlRange: from the first of the waits to the one that closed the cycle */
    GArray *leaks, *failed_allocations; /* int64_t times */
    TlRange outage;                     /* from the reset to the next boot */
    int64_t tick_latency_ns;            /* the longest from a tick's time to its last step, where nothing held it */
} TlWorld;

/* Makes up tasks and interrupts for a world whose kernel, CPUs and times are set. tl-workload.c */
void tl_world_populate(TlWorld *self, GRand *random);

/* tl-scheduler.c */
void tl_world_run(TlWorld *self, GRand *random);

void tl_world_clear(TlWorld *self);

/* Returns: (transfer full): every job and lock wait as text, with @shift_ns added to the times. */
char *tl_world_dup_description(const TlWorld *self, int64_t shift_ns);

void tl_actor_init(TlActor *self);
TlTrueState tl_actor_get_state(const TlActor *self, int64_t time_ns);

/* The longest stretch of one state that begins at @time_ns. */
TlRange tl_actor_get_stretch(const TlActor *self, int64_t time_ns);

int64_t tl_actor_sum(const TlActor *self, TlTrueState state, TlRange range);

static inline TlTrueJob *tl_actor_get_job(const TlActor *self, guint index)
{
    return &g_array_index(self->jobs, TlTrueJob, index);
}

/* From @least to @most, both included. */
static inline int tl_roll(GRand *random, int64_t least, int64_t most)
{
    return g_rand_int_range(random, (int)least, (int)most + 1);
}

static inline bool tl_chance(GRand *random, int percent)
{
    return tl_roll(random, 1, 100) <= percent;
}

static inline int64_t tl_roll_time(GRand *random, int64_t least_ns, int64_t most_ns)
{
    return (int64_t)tl_roll(random, least_ns / US, most_ns / US) * US;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlWorld, tl_world_clear)
