/* Works out the states of tasks, interrupts and CPUs from what the recorder reports. It knows entities only: nothing
 * of records, codes or handles.
 *
 * The recorder does not say why a task leaves its CPU. So events before the switch put a mark on the task, and it
 * takes that as its state when it leaves. A core's "own task" is its current one while no interrupt runs there.
 * Every call that takes a task does nothing for TL_NO_ENTITY, unless it says otherwise. */
#pragma once

#include "tl-builder.h"

typedef struct TlPsfScheduler TlPsfScheduler;

/* For up to 16 cores. With one core and a known @urgency, a task that gives way to a less urgent one is waiting. */
TlPsfScheduler *tl_psf_scheduler_new(TlBuilder *builder, unsigned n_cores, TlUrgency urgency);
void tl_psf_scheduler_free(TlPsfScheduler *self);

/* Sets the time and the core that later calls are about. Returns the interrupt or task that runs there, or none. */
TlEntityId tl_psf_scheduler_move_to(TlPsfScheduler *self, int64_t time_ns, unsigned core);

bool tl_psf_scheduler_is_on_cpu(TlPsfScheduler *self, TlEntityId task);

void tl_psf_scheduler_create(TlPsfScheduler *self, TlEntityId task);
void tl_psf_scheduler_ready(TlPsfScheduler *self, TlEntityId task);
void tl_psf_scheduler_suspend(TlPsfScheduler *self, TlEntityId task);
void tl_psf_scheduler_delete(TlPsfScheduler *self, TlEntityId task);
void tl_psf_scheduler_set_priority(TlPsfScheduler *self, TlEntityId task, int32_t priority);

/* Ends all interrupts, and gives the core to @task, or to none. Returns the outermost interrupt if the task had the
 * core already, which is how a return from an interrupt looks; otherwise none. */
TlEntityId tl_psf_scheduler_switch(TlPsfScheduler *self, TlEntityId task);

/* The own task may block. With @unless_it_wakes, it does not if it goes on to make a task ready. */
void tl_psf_scheduler_wait(TlPsfScheduler *self, bool unless_it_wakes);
void tl_psf_scheduler_end_wait(TlPsfScheduler *self);

void tl_psf_scheduler_begin_interrupt(TlPsfScheduler *self, TlEntityId interrupt);

/* Ends the innermost interrupt and any others above @interrupt. Returns the innermost, or none. */
TlEntityId tl_psf_scheduler_resume_interrupt(TlPsfScheduler *self, TlEntityId interrupt);

void tl_psf_scheduler_enter_syscall(TlPsfScheduler *self);
void tl_psf_scheduler_exit_syscall(TlPsfScheduler *self);

/* Closes the own task's runnable, and opens @region unless that is none. Returns the one that was closed, or none. */
TlEntityId tl_psf_scheduler_set_runnable(TlPsfScheduler *self, TlEntityId region);

/* Events of the core are missing: forgets all about it, and about every task that is not on another core. */
void tl_psf_scheduler_break(TlPsfScheduler *self);

/* Abandons the runnables that are open. */
void tl_psf_scheduler_finish(TlPsfScheduler *self);
