/* Shared by the files of the Linux tracker. An idle thread is NULL, as is the thread of a CPU that has not switched
 * yet, and every function here that takes a thread ignores that. */
#pragma once

#include "tl-linux.h"

typedef struct TlLinuxCpu TlLinuxCpu;
typedef struct TlLinuxWord TlLinuxWord;
typedef struct TlLinuxWait TlLinuxWait;

/* What futex calls have shown of a program’s C library. */
typedef struct {
    bool is_like_glibc, is_like_musl;
} TlLinuxLibrary;

typedef struct {
    uint64_t pid;
    TlEntityId entity;
    uint64_t space; /* tells its address space from every other, also from its own before an exec */
    TlLinuxLibrary library;
} TlLinuxProcess;

/* A thread’s part in futex(). */
typedef struct {
    int64_t start_ns;
    TlLinuxWait *wait; /* if it may be for a lock */
    TlLinuxWord *woken;
    bool is_waiting, is_waking, has_slept;
    bool gives_back; /* it wakes on a word for which it had waited */
} TlLinuxFutexCall;

/* A thread id that is used again goes on in the same lane. */
typedef struct {
    uint64_t tid;
    TlLinuxProcess *process; /* if known */
    TlEntityId task;
    TlState state;
    TlLinuxCpu *cpu; /* that of its latest switch */
    bool has_name, has_exited, is_kernel_thread;
    bool is_sent_away; /* it is ready on the CPU `target`, which had no events by then */
    uint32_t target;
    bool was_woken_on_cpu; /* from another one, since it was last switched to */

    bool is_in_call;
    bool call_counts; /* its entry was this thread’s own */
    TlLinuxCall call;
    TlEntityId region; /* the one that is open for the call */
    int64_t call_ns;
    bool is_call_drawn;
    unsigned depth;
    GArray *marks; /* the program’s own open regions; may be NULL */
    TlLinuxFutexCall futex;
    TlLinuxWait *sleeps_in;
    TlLinuxWait *last_signal; /* its latest wait that may have been on a condition variable */
    TlLinuxLibrary library;   /* while its process is not known */
    GArray *revisions;

    int64_t state_ns;          /* when its state was set */
    uint64_t user_ns;          /* its time outside the kernel until then */
    uint64_t n_calls, n_rests; /* a rest is here any sleep that is not for what may be a mutex */

    bool has_slept_interruptibly;
    bool may_wait_for_lock; /* in a sleep that no recorded call explains */

    int32_t priority, run_priority;
    int64_t run_ns; /* at that priority, and not yet among its `priority_times` */
    bool is_boosted, is_priority_told;
    int64_t priority_call_ns; /* when a call that sets priorities last returned */
    GArray *priority_times;
} TlLinuxThread;

struct TlLinuxCpu {
    TlEntityId entity;
    bool has_switched;
    int64_t switched_ns, lossy_until_ns;
    TlLinuxThread *current;
    bool lacks_switch; /* since a loss, an event has happened in another thread */

    GHashTable *lines[TL_LINUX_N_LEVELS];
    GQueue open[TL_LINUX_N_LEVELS]; /* the innermost last */
    size_t n_raised;
    bool may_lack_exit; /* one of those was open at a loss */

    bool has_early_futex; /* a call that is open before the first switch, which will name the caller */
    TlLinuxFutex early_futex;
};

struct TlLinux {
    TlBuilder *builder;
    TlEvent *event;
    TlLinuxCpu *cpu; /* of that event */
    TlFacts facts;
    uint32_t architecture; /* libseccomp’s number, or 0 */
    GHashTable *numbered_calls;

    GHashTable *threads, *processes, *words, *interrupts[TL_LINUX_N_LEVELS];
    TlLinuxThread *recent_threads[1024]; /* by the low bits of their ids */
    GPtrArray *waits, *uses;             /* of futexes, in order */
    GHashTable *latest_waits;            /* of each thread on each word */
    GPtrArray *cpus;                     /* by number; NULL if it is not recorded */
    bool is_target[TL_MAX_CPUS];
    uint64_t n_spaces;
    int64_t lossy_until_ns;
    TlEntityId kernel; /* what an uninterruptible sleep waits for */
};

static inline void tl_linux_classify_event(TlLinux *self, TlEventKind kind, TlEntityId object)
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

/* These make the thread when it is first named. Unless it @is_born just now, it was there before, in an unknown state.
 */
TlLinuxThread *tl_linux_get_thread_as(TlLinux *self, uint64_t tid, bool is_born);
TlLinuxThread *tl_linux_get_thread(TlLinux *self, uint64_t tid);

void tl_linux_set_state(TlLinux *self, TlLinuxThread *thread, TlState state);
void tl_linux_set_name(TlLinux *self, TlLinuxThread *thread, const char *name);
void tl_linux_set_priority(TlLinux *self, TlLinuxThread *thread, int64_t time_ns, int32_t priority);

/* Counts time on a CPU towards the priority that the thread has now. */
void tl_linux_count_run(TlLinuxThread *thread, int64_t ns);

/* tl-linux-regions.c */

/* A call that is still open is abandoned, as is one that is closed without @has_returned. */
void tl_linux_open_call(TlLinux *self, TlLinuxThread *thread, TlEntityId region, TlLinuxCall call, bool counts);
void tl_linux_close_call(TlLinux *self, TlLinuxThread *thread, int64_t time_ns, bool has_returned);
void tl_linux_draw_call(TlLinux *self, TlLinuxThread *thread);

/* Its call, and all that it has marked. */
void tl_linux_abandon_regions(TlLinux *self, TlLinuxThread *thread, int64_t time_ns);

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

/* A loss changes no state, so it lasts until what it left behind is put right: an interrupt that lacks its exit, or a
 * thread that lacks its switch. */
void tl_linux_prolong_loss(TlLinux *self, TlLinuxCpu *cpu, int64_t end_ns);

/* tl-linux-futexes.c */

void tl_linux_init_futexes(TlLinux *self);
void tl_linux_clear_futexes(TlLinux *self);

void tl_linux_begin_futex_call(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex);
void tl_linux_abandon_futex_call(TlLinuxThread *thread);

/* The thread goes to sleep. Returns the futex that it may be waiting for as a lock, if any. */
TlEntityId tl_linux_sleep_on_futex(TlLinux *self, TlLinuxThread *thread);
void tl_linux_end_futex_sleep(TlLinux *self, TlLinuxThread *thread);

/* @by, outside interrupts, wakes @thread, or lends it its priority. */
void tl_linux_note_futex_wake(TlLinux *self, TlLinuxThread *by, TlLinuxThread *thread);
void tl_linux_note_futex_boost(const TlLinuxThread *by, TlLinuxThread *thread);

/* tl-linux-futex-verdicts.c */

void tl_linux_judge_futexes(TlLinux *self, int64_t end_ns);
