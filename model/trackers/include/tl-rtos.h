/* Works out the states of tasks, interrupts and CPUs from what a real-time kernel's recorder reports. It knows entities
 * only: nothing of records, codes or handles.
 *
 * A recorder does not say why a task leaves its CPU. So events before the switch give the task a next
 * state, which it takes when it leaves. A core's "own task" is its current one while no interrupt runs there.
 * Every call that takes a task does nothing for TL_NO_ENTITY, unless it says otherwise. */
#pragma once

#include "tl-builder.h"

/* What differs between kernels. */
typedef struct {
    unsigned n_cores; /* up to 16 */
    TlUrgency urgency;
    int64_t tick_ns;        /* 0 if the trace does not say */
    bool sleeps_extra_tick; /* so that a sleep is never shorter than was asked */
    bool is_simulated;      /* on a PC, which delivers its ticks late now and then */

    unsigned first_cpu;      /* the number of core 0, where a trace holds several kernels */
    bool has_idle_events;    /* idling is no task, but is reported by tl_rtos_idle() */
    bool idles_at_zero;      /* so a task of priority 0 may be ready while the CPU idles */
    bool omits_waits;        /* so often that a switch to a less urgent task counts as one even with several cores */
    bool blocks_unexplained; /* tl_rtos_block() may come with no call that says what for, and so for a lock */
    bool keeps_priorities;   /* over a break, since switches do not repeat them */
    bool has_round_tick;     /* a learnt length that is close to a round one, such as 1 ms, is that */
} TlRtosKernel;

typedef struct TlRtos TlRtos;

TlRtos *tl_rtos_new(TlBuilder *builder, TlRtosKernel kernel);
void tl_rtos_free(TlRtos *self);

/* For a recorder that names its kernel only after its first events. The cores must stay the same. */
void tl_rtos_set_kernel(TlRtos *self, TlRtosKernel kernel);

/* From one tick to the next, as given or as learnt; or 0. */
int64_t tl_rtos_get_tick_length(const TlRtos *self);

/* Call it once for each event. Sets the time and the core that later calls are about. Returns the interrupt or task
 * that runs there, or none. */
TlEntityId tl_rtos_move_to(TlRtos *self, int64_t time_ns, unsigned core);

/* The present event is a detail of a kernel's work, which does not part the events around it. */
void tl_rtos_pass_over(TlRtos *self);

bool tl_rtos_is_on_cpu(TlRtos *self, TlEntityId task);

/* The core's task, also under an interrupt; and whether one runs there. */
TlEntityId tl_rtos_get_task(const TlRtos *self);
bool tl_rtos_is_in_interrupt(const TlRtos *self);

void tl_rtos_create(TlRtos *self, TlEntityId task);
void tl_rtos_ready(TlRtos *self, TlEntityId id);
void tl_rtos_block(TlRtos *self, TlEntityId id);
void tl_rtos_suspend(TlRtos *self, TlEntityId id);
void tl_rtos_delete(TlRtos *self, TlEntityId task);

/* A ready event that is known to come from a change of the task's priority, and so to be no wake-up. */
void tl_rtos_requeue(TlRtos *self, TlEntityId id);

/* The priority with which a task runs; and an event that changes it. */
void tl_rtos_set_priority(TlRtos *self, TlEntityId task, int32_t priority);
void tl_rtos_change_priority(TlRtos *self, TlEntityId task, int32_t priority);

/* Ends all interrupts, and gives the core to @task, or to none. Returns the outermost interrupt if the task had the
 * core already, which is how a return from an interrupt looks; otherwise none. */
TlEntityId tl_rtos_switch(TlRtos *self, TlEntityId task);

/* For kernels that report a switch in two steps. Ends all interrupts, and takes the core's task off it, in its next
 * state or else in @otherwise. Until the next switch, the CPU is busy with no task. */
void tl_rtos_switch_out(TlRtos *self, TlState otherwise);

/* Ends all interrupts, and leaves the core idle with no task. If the kernel has @nothing_to_run, the tasks that seemed
 * ready for this core are waiting. */
void tl_rtos_idle(TlRtos *self, bool nothing_to_run);

/* The own task may block. With @unless_it_wakes, it does not if it goes on to make a task ready. */
void tl_rtos_wait(TlRtos *self, bool unless_it_wakes);

/* For kernels that report the return from a call that may block. @object is what it was about, if anything. */
void tl_rtos_end_wait(TlRtos *self, TlEntityId object);

/* How long the own task's wait is to last: so many ticks, or until the kernel's count of them is @count. */
void tl_rtos_sleep_for(TlRtos *self, uint32_t n_ticks);
void tl_rtos_sleep_until(TlRtos *self, uint32_t count);

/* The wait that has just begun ends after at most so many ticks. */
void tl_rtos_limit_wait(TlRtos *self, uint32_t n_ticks);

/* The kernel has counted a tick, and now has @count. */
void tl_rtos_tick(TlRtos *self, uint32_t count);

/* Something was put into @object, or it was released. A notification gives the task itself. */
void tl_rtos_give(TlRtos *self, TlEntityId id, bool is_from_interrupt);

/* For kernels that report when the own task forbids and allows preemption. */
void tl_rtos_lock_scheduler(TlRtos *self);
void tl_rtos_unlock_scheduler(TlRtos *self);

void tl_rtos_begin_interrupt(TlRtos *self, TlEntityId interrupt);

/* Returns the innermost, which it ends, or none. */
TlEntityId tl_rtos_end_interrupt(TlRtos *self);

/* Ends the innermost interrupt and any others above @interrupt. Returns the innermost, or none. */
TlEntityId tl_rtos_resume_interrupt(TlRtos *self, TlEntityId interrupt);

void tl_rtos_enter_syscall(TlRtos *self);
void tl_rtos_exit_syscall(TlRtos *self);

/* Closes the own task's runnable, and opens @region unless that is none. Returns the one that was closed, or none. */
TlEntityId tl_rtos_set_runnable(TlRtos *self, TlEntityId region);

/* Events of the core are missing: forgets all about it, and about every task that is not on another core. */
void tl_rtos_break(TlRtos *self);

/* Ends what is still open. */
void tl_rtos_finish(TlRtos *self);
