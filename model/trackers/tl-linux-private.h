/* Shared by the files of the Linux tracker. An idle thread is NULL, as is the thread of a CPU that has not switched
 * yet, and every function here that takes a thread ignores that. */
#pragma once

#include "tl-linux.h"

typedef struct TlLinuxCpu TlLinuxCpu;
typedef struct TlLinuxWord TlLinuxWord;

typedef struct {
    uint64_t pid;
    TlEntityId entity;
    uint64_t space; /* tells its address space from every other, also from its own before an exec */
} TlLinuxProcess;

/* A thread’s part in futex(). */
typedef struct {
    TlLinuxWord *awaited; /* the word that it may be waiting on as a lock */
    TlLinuxWord *woken;
    bool is_waking, has_slept;
} TlLinuxFutexCall;

/* A thread id that is used again goes on in the same lane. */
typedef struct {
    uint64_t tid;
    TlLinuxProcess *process; /* if known */
    TlEntityId task;
    TlState state;
    TlLinuxCpu *cpu; /* that of its latest switch */
    bool has_name, has_exited, is_kernel_thread;

    bool is_in_call;
    bool call_counts; /* its entry was this thread’s own */
    TlLinuxCall call;
    TlEntityId region; /* the one that is open for the call */
    unsigned depth;
    TlLinuxFutexCall futex;

    bool has_slept_interruptibly;
    bool may_wait_for_lock; /* in a sleep that no recorded call explains */

    int32_t priority;
    bool is_boosted;
    int64_t priority_call_ns; /* when a call that sets priorities last returned */
    GArray *priority_times;
} TlLinuxThread;

struct TlLinuxCpu {
    TlEntityId entity;
    bool has_switched;
    int64_t switched_ns, lossy_until_ns;
    TlLinuxThread *current;

    GHashTable *lines[TL_LINUX_N_LEVELS];
    GQueue open[TL_LINUX_N_LEVELS]; /* the innermost last */
    size_t n_raised;

    bool has_early_futex; /* a call that is open before the first switch, which will name the caller */
    TlLinuxFutex early_futex;
};

struct TlLinux {
    TlBuilder *builder;
    TlEvent *event;
    TlLinuxCpu *cpu; /* of that event */
    TlFacts facts;

    GHashTable *threads, *processes, *words, *interrupts[TL_LINUX_N_LEVELS];
    GPtrArray *cpus; /* by number; NULL if it is not recorded */
    bool is_target[TL_MAX_CPUS];
    uint64_t n_spaces;
    int64_t lossy_until_ns;
    TlEntityId kernel; /* what an uninterruptible sleep waits for */
};

static inline void tl_linux_mean(TlLinux *self, TlEventKind kind, TlEntityId object)
{
    self->event->kind = kind;
    self->event->object = object;
}

static inline void tl_linux_add_facts(TlLinux *self, TlFacts facts)
{
    if ((self->facts & facts) != facts)
        tl_builder_add_facts(self->builder, self->facts |= facts);
}

/* tl-linux-threads.c */

static inline TlEntityId tl_linux_get_task(const TlLinuxThread *thread)
{
    return thread != NULL ? thread->task : TL_NO_ENTITY;
}

/* What it does while it has a CPU. */
static inline TlState tl_linux_get_busy_state(const TlLinuxThread *thread)
{
    return thread != NULL && thread->is_in_call ? TL_STATE_SYSCALL : TL_STATE_RUNNING;
}

void tl_linux_init_threads(TlLinux *self);
void tl_linux_finish_threads(TlLinux *self, int64_t end_ns);

/* These make the thread on its first mention. Unless it @is_born just now, it was there before, in an unknown state. */
TlLinuxThread *tl_linux_get_thread_as(TlLinux *self, uint64_t tid, bool is_born);

static inline TlLinuxThread *tl_linux_get_thread(TlLinux *self, uint64_t tid)
{
    return tl_linux_get_thread_as(self, tid, false);
}

void tl_linux_set_state(TlLinux *self, TlLinuxThread *thread, TlState state);
void tl_linux_set_name(TlLinux *self, TlLinuxThread *thread, const char *name);
void tl_linux_set_priority(TlLinux *self, TlLinuxThread *thread, int64_t time_ns, int32_t priority);

/* Counts time on a CPU towards the priority that the thread has now. */
void tl_linux_count_run(TlLinuxThread *thread, int64_t ns);

/* A call that is still open is abandoned, as is one that is closed without @has_returned. */
void tl_linux_open_call(TlLinux *self, TlLinuxThread *thread, TlEntityId region, TlLinuxCall call, bool counts);
void tl_linux_close_call(TlLinux *self, TlLinuxThread *thread, int64_t time_ns, bool has_returned);

/* tl-linux-cpus.c */

void tl_linux_init_cpus(TlLinux *self);
void tl_linux_finish_cpus(TlLinux *self);

/* NULL if it is not recorded. */
TlLinuxCpu *tl_linux_find_cpu(const TlLinux *self, uint32_t number);

/* Gives the event’s CPU a state. The holder follows from it. */
void tl_linux_set_cpu_state(TlLinux *self, TlState state);

/* Gives the CPU and its thread the states that follow from the open interrupts and the thread’s call. */
void tl_linux_resume(TlLinux *self);
void tl_linux_close_interrupts(TlLinux *self);

/* tl-linux-futexes.c */

void tl_linux_init_futexes(TlLinux *self);
void tl_linux_judge_futexes(TlLinux *self, int64_t end_ns);

void tl_linux_begin_futex_call(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex);
void tl_linux_abandon_futex_call(TlLinuxThread *thread);

/* The thread goes to sleep. Returns the futex that it may be waiting for as a lock, if any. */
TlEntityId tl_linux_sleep_on_futex(TlLinuxThread *thread);

/* @by, outside interrupts, wakes @thread, or lends it its priority. */
void tl_linux_note_futex_wake(TlLinux *self, TlLinuxThread *by, const TlLinuxThread *thread);
void tl_linux_note_futex_boost(const TlLinuxThread *by, TlLinuxThread *thread);
