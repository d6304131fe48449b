/* What the RTOS tracker's two halves share: tl-rtos.c follows states, and tl-rtos-holds.c the times when tasks are due.
 */
#pragma once

#include "tl-rtos-ticks.h"
#include "tl-rtos.h"

typedef struct TlRtosCore TlRtosCore;

/* Where in a core's events something happened. */
typedef struct {
    uint64_t index;
    int64_t time_ns;
} TlRtosMoment;

typedef enum {
    TL_RTOS_NO_SLEEP,
    TL_RTOS_SLEEPS_FOR,
    TL_RTOS_SLEEPS_UNTIL,
    TL_RTOS_TIMES_OUT,
} TlRtosSleep;

/* What is known of a task, an interrupt or an object. All zeroes is nothing. */
typedef struct {
    TlRtosCore *core;
    TlState next_state; /* NONE, BLOCKED or SUSPENDED */
    bool is_next_state_doubtful, is_deleted, has_priority, is_listed;
    bool may_wait_unseen;  /* it left its CPU without a next state, and not to a more urgent task */
    bool has_woken_unseen; /* from a wait whose start was not seen, and it has not called the kernel since */
    int32_t priority;
    uint32_t call_depth, n_scheduler_locks;
    TlEntityId runnable;
    uint16_t interrupted_cores; /* of an interrupt: those on whose stacks it is */
    uint16_t listing_cores;     /* of a task: those in whose `seem_ready` it is */
    uint16_t left_core;         /* the bit of the core that it left, if nothing has changed its state since */
    int64_t woke_ns, locked_ns;

    TlRtosSleep sleep;
    uint32_t sleep_ticks; /* the length, or the count at the end */
    uint32_t until_tick;  /* that count, of its latest sleep of that kind */
    bool has_slept_until;
    int64_t slept_ns;

    /* Of an object: the first give since the last switch that has woken nobody. */
    uint64_t given_in_run;
    int64_t given_ns;
    TlEntityId giver;
} TlRtosEntity;

struct TlRtosCore {
    TlEntityId cpu, task;
    uint16_t bit;
    GArray *stack;           /* the interrupts in progress */
    GArray *seem_ready;      /* TlEntityId: the tasks that have become ready since it last idled */
    TlState vacant_state;    /* of the CPU while it has no task */
    bool seeks_first_runner; /* nothing has shown yet who had it when the trace began */
    uint64_t n_events;
    TlRtosMoment tick;      /* the latest tick, or the latest of the wake-ups that followed it */
    TlRtosMoment give;      /* the same for a give */
    uint64_t reprioritized; /* the index of the latest change of priority */
    int64_t first_give_ns;  /* since the latest switch, if `give_run` is the run in progress */
    uint64_t give_run;
    TlEntityId given, giver;
    bool is_given_by_interrupt; /* which need not be recorded itself */
};

struct TlRtos {
    TlBuilder *builder;
    TlRtosKernel kernel;
    int64_t now_ns;
    TlRtosCore *core;
    GArray *entities; /* TlRtosEntity, by entity */
    GArray *listed;   /* TlEntityId: the tasks that a break has to visit, so that it does not cost as much as all */
    uint64_t run;     /* counts switches and breaks, from 1 */
    bool has_wake_ups;

    TlRtosTicks ticks;
    bool has_tick_events;
    bool may_have_lost_ticks; /* in that hold, unless the next tick begins a burst */
    TlEntityId holder;        /* of the ticks' latest hold */
    int64_t quickest_wake_ns; /* from a tick to a wake-up that it causes */
    int sleep_credit;         /* grows with each sleep that ends on time */
    GArray *unsettled;        /* the wake-ups by ticks whose due times are not known yet */
    GArray *locked_out;       /* the wake-ups of tasks that a lock on the scheduler keeps from the CPU */

    TlRtosCore cores[];
};

/* The result stays where it is until one is asked for that has not been before. */
static inline TlRtosEntity *tl_rtos_get_entity(TlRtos *self, TlEntityId id)
{
    if (G_UNLIKELY(id >= self->entities->len))
        g_array_set_size(self->entities, id + 1);
    return &g_array_index(self->entities, TlRtosEntity, id);
}

static inline TlRtosEntity *tl_rtos_get_own_task(TlRtos *self)
{
    const TlRtosCore *core = self->core;
    return core->task != TL_NO_ENTITY && core->stack->len == 0 ? tl_rtos_get_entity(self, core->task) : NULL;
}

/* Whether a CPU that @holder has, which may be none, has no work. */
static inline bool tl_rtos_is_idle(const TlRtos *self, TlEntityId holder)
{
    return holder == TL_NO_ENTITY ? self->kernel.has_idle_events
                                  : tl_builder_get_entity(self->builder, holder)->flags & TL_ENTITY_IS_IDLE;
}

static inline TlRtosMoment tl_rtos_get_moment(const TlRtos *self)
{
    return (TlRtosMoment){ self->core->n_events, self->now_ns };
}

/* Whether the present event may belong to the same act of the kernel, which sends at most @n_between others. */
static inline bool tl_rtos_follows(const TlRtos *self, TlRtosMoment moment, unsigned n_between)
{
    return moment.index != 0 && self->core->n_events - moment.index <= n_between + 1 &&
           self->now_ns - moment.time_ns <= TL_SHORTEST_HOLD_NS;
}

static inline bool tl_rtos_is_more_urgent(const TlRtos *self, const TlRtosEntity *task, const TlRtosEntity *other)
{
    return task->has_priority && other->has_priority &&
           ((int64_t)task->priority - other->priority) * self->kernel.urgency > 0;
}

/* tl-rtos-holds.c */
void tl_rtos_init_holds(TlRtos *self);
void tl_rtos_clear_holds(TlRtos *self);
void tl_rtos_forget_holds(TlRtos *self);

/* Call it before the task, which is off its CPU, becomes ready. */
void tl_rtos_check_lateness(TlRtos *self, TlEntityId id);

/* The core's task no longer keeps others off it. */
void tl_rtos_end_lock_out(TlRtos *self);
