/* The Linux tracker. A decoder reports what the kernel’s tracepoints say, and the tracker concludes the states of
 * threads, CPUs and interrupts, which waits are for locks, and where events must be missing.
 *
 * For each event call tl_linux_begin(), then whichever reports apply. These fill in the event’s neutral part, and the
 * decoder logs it afterwards. Threads go by the kernel’s own ids. The idle threads, of id 0, are no tasks. */
#pragma once

#include "tl-builder.h"

typedef struct TlLinux TlLinux;

/* Priorities are the kernel’s less 100: 20 is nice 0, and below 0 is real time. */
#define TL_LINUX_NO_PRIORITY INT32_MIN

typedef struct {
    uint64_t tid;
    const char *name; /* may be NULL */
    int32_t priority;
} TlLinuxParty;

/* Why a thread leaves its CPU. */
typedef enum {
    TL_LINUX_PREEMPTED,
    TL_LINUX_SLEEPS,
    TL_LINUX_SLEEPS_UNINTERRUPTIBLY,
    TL_LINUX_STOPPED, /* or traced, parked, or in a state that is not known */
    TL_LINUX_DEAD,
    TL_LINUX_DEAD_OR_IDLE, /* one number, which is death in one coding and a kernel worker’s rest in another */
} TlLinuxDeparture;

typedef enum {
    TL_LINUX_HARD,
    TL_LINUX_SOFT,
    TL_LINUX_N_LEVELS,
} TlLinuxLevel;

typedef enum {
    TL_LINUX_CALL_OTHER,
    TL_LINUX_CALL_MAY_BE_FUTEX, /* it is futex(), or it is not known which call it is */
    TL_LINUX_CALL_SETS_PRIORITY,
    TL_LINUX_CALL_WRITES,
} TlLinuxCall;

/* The arguments of futex(). */
typedef struct {
    uint64_t address;
    uint32_t operation, value;
    bool has_timeout;
} TlLinuxFutex;

TlLinux *tl_linux_new(TlBuilder *builder);

/* Draws the conclusions that need the whole trace, and frees the tracker. */
void tl_linux_finish(TlLinux *self);

/* Sets the event’s CPU and task. @event must stay valid until the next; @cpu is below TL_MAX_CPUS. */
void tl_linux_begin(TlLinux *self, TlEvent *event, uint32_t cpu);

/* For a tracer that says in which thread each event happened, and whether in an interrupt, even one that it does not
 * record. Returns that thread if the switches have not shown it to be on this CPU; it is then the event’s true task. */
TlEntityId tl_linux_note_context(TlLinux *self, uint64_t tid, bool is_in_interrupt);

/* Scheduling */

void tl_linux_switch(TlLinux *self, TlLinuxParty previous, TlLinuxDeparture departure, TlLinuxParty next);

/* Any of sched_waking, sched_wakeup and sched_wakeup_new; @is_new for the last. */
void tl_linux_wake(TlLinux *self, uint64_t tid, int32_t priority, bool is_new);
void tl_linux_migrate(TlLinux *self, uint64_t tid);

/* A thread was put on the run queue of that CPU, which therefore exists. Call it after the wake-up or migration. */
void tl_linux_note_target(TlLinux *self, uint64_t tid, uint64_t cpu);

/* The same for the CPU on which it last ran. Of a run before the recording, that says nothing. */
void tl_linux_note_origin(TlLinux *self, uint64_t tid, uint64_t cpu);

/* Priority inheritance begins or ends. */
void tl_linux_inherit(TlLinux *self, uint64_t tid, int32_t priority);

/* Threads’ lives */

/* It comes before the fork, and says whether the child is of the same process. */
void tl_linux_clone(TlLinux *self, uint64_t parent_tid, uint64_t child_tid, bool is_thread);
void tl_linux_fork(TlLinux *self, uint64_t parent_tid, uint64_t child_tid, const char *child_name);
void tl_linux_exec(TlLinux *self, uint64_t old_tid, uint64_t tid);
void tl_linux_exit(TlLinux *self, uint64_t tid);
void tl_linux_release(TlLinux *self, uint64_t tid); /* sched_process_free */

/* An entry of a list of all threads, which may be out of date. */
void tl_linux_list_thread(TlLinux *self, uint64_t tid, const char *name, TlState state, bool is_kernel_thread);

void tl_linux_rename(TlLinux *self, uint64_t tid, const char *name);

/* These do nothing for a thread that has not appeared, or for 0 as @pid. */
void tl_linux_name_if_nameless(TlLinux *self, uint64_t tid, const char *name);
void tl_linux_set_process(TlLinux *self, uint64_t tid, uint64_t pid);

/* System calls, by the CPU’s current thread. futex() is reported by both pairs, the general one first. */

TlLinuxCall tl_linux_classify_call(const char *name);
void tl_linux_enter_call(TlLinux *self, TlEntityId region, TlLinuxCall call);
void tl_linux_leave_call(TlLinux *self);

/* The same by a number, whose meaning differs between processors. Returns whether it is known to be futex(). */
bool tl_linux_enter_numbered_call(TlLinux *self, int64_t number);

/* @machine is that of uname(), or NULL. The first that is known counts. */
void tl_linux_set_machine(TlLinux *self, const char *machine);
bool tl_linux_knows_machine(const TlLinux *self);

/* Returns: (transfer full): one such name for each processor. */
GStrv tl_linux_dup_machine_names(void);

void tl_linux_enter_futex(TlLinux *self, const TlLinuxFutex *futex);

/* Does nothing unless the thread is in futex(). @result is 0 if it is not recorded. */
void tl_linux_leave_futex(TlLinux *self, int64_t result);

/* Regions that a thread marks itself. An end is that of its innermost. */

void tl_linux_begin_region(TlLinux *self, uint64_t tid, TlEntityId region);
void tl_linux_end_region(TlLinux *self, uint64_t tid);

/* Interrupts. @handler may be NULL. */

void tl_linux_enter_interrupt(TlLinux *self, TlLinuxLevel level, uint64_t number, const char *handler);
void tl_linux_leave_interrupt(TlLinux *self, TlLinuxLevel level, uint64_t number);
void tl_linux_raise(TlLinux *self, uint64_t number);

/* What needs no event. @number is a CPU’s. */

/* The CPU is recorded, even if it has no events. */
void tl_linux_add_cpu(TlLinux *self, uint32_t number);

/* The decoder has marked a loss that ends at @end_ns. It changes no state, but no lock is taken as held across it. */
void tl_linux_note_loss(TlLinux *self, uint32_t number, int64_t end_ns);

bool tl_linux_has_switched(const TlLinux *self);

/* The CPU’s current thread, if any. */
TlEntityId tl_linux_get_current(const TlLinux *self, uint32_t number);

/* The thread of that id, unless the CPU is known to run another. */
TlEntityId tl_linux_find_on_cpu(const TlLinux *self, uint64_t tid, uint32_t number);
