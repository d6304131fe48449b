/* What tl-linux-futexes.c notes of each futex wait, for tl-linux-futex-verdicts.c to judge when the trace has ended. */
#pragma once

#include "tl-linux-private.h"

/* What a waiter found in the word. */
typedef enum {
    TL_FUTEX_OTHER,     /* a counter or a thread id; such waits are not kept */
    TL_FUTEX_OWNED,     /* an owner’s id, which only locks have */
    TL_FUTEX_CONTENDED, /* 2, or 3 in FUTEX_WAIT_BITSET: a lock, or something else by chance */
    TL_FUTEX_EMPTY,     /* what a semaphore has when it is empty */
} TlFutexStyle;

/* Memory is used again, so a word’s life is cut into uses: runs of waits in one style. */
typedef struct {
    TlFutexStyle style;
    bool was_counted_to, was_counted_from; /* the value before it was a little less; the one after, a little more */
    bool has_lock_wait, has_time_out;

    uint64_t n_returns;   /* waits that ended without an error */
    uint64_t n_proofs;    /* after which the waiter released the word, or that a former waiter ended */
    uint64_t n_disproofs; /* after which it went on, and came back without the release that a mutex needs */
    uint64_t n_relocks;   /* after which it took a mutex, as from a condition variable */
    uint64_t n_loops;     /* after which it came back without having slept elsewhere */
    uint64_t n_answers;   /* releases that came after a waiter had given up */
} TlFutexUse;

/* How far a thread has come. */
typedef struct {
    int64_t time_ns;
    uint64_t user_ns, n_calls, n_rests;
} TlFutexProgress;

typedef enum {
    TL_FUTEX_OPEN, /* or interrupted by a signal */
    TL_FUTEX_RETURNED,
    TL_FUTEX_TIMED_OUT,
} TlFutexOutcome;

/* What the waiter next did with the word. */
typedef enum {
    TL_FUTEX_NOTHING, /* as far as is known */
    TL_FUTEX_RELEASED,
    TL_FUTEX_RETRIED,  /* it waited again at once, as when another was quicker */
    TL_FUTEX_COMPUTED, /* it waited again after a while, with no call between */
    TL_FUTEX_WENT_ON,  /* it waited again after other calls */
} TlFutexSequel;

typedef enum {
    TL_FUTEX_IS_REST,
    TL_FUTEX_MAY_BE_LOCK,
    TL_FUTEX_IS_LOCK,
} TlFutexVerdict;

struct TlLinuxWait {
    TlLinuxThread *thread;
    TlLinuxWord *word;
    TlFutexUse *use;          /* NULL if the call is not in the trace, and only its wake-up is */
    TlLinuxWait *next;        /* the thread’s next wait in this use */
    TlRange sleep;            /* starts at TL_TIME_MAX if it did not sleep, and ends there if it still does */
    TlFutexProgress progress; /* at its return, or until then at its call */
    TlFutexOutcome outcome;
    TlFutexSequel sequel;
    TlFutexVerdict verdict;
    bool is_plain;         /* FUTEX_WAIT */
    bool is_realtime;      /* with FUTEX_CLOCK_REALTIME, as glibc waits */
    bool may_be_rwlock;    /* whose release needs no call */
    bool was_signalled;    /* woken in a way that its lock would not be */
    bool was_handed_over;  /* by a thread that had itself waited for the word */
    bool was_kept_in_rest; /* the waiter slept before it released the word */
    bool has_relocked;
    bool meets_loss; /* so what seems to follow it may follow a later call */
};

typedef struct {
    TlEntityId holder;
    TlRange range;
    const TlFutexUse *use;
} TlFutexHold;

struct TlLinuxWord {
    uint64_t address;
    uint64_t space; /* 0 if it is shared between processes, or its process is not known */
    TlEntityId entity;
    bool is_lock; /* or may be, at some time */

    TlFutexUse *use; /* of the latest wait */
    uint32_t value;  /* the same */
    bool has_value, has_inheritance, has_given_up_waiter;
    int64_t broadcast_ns, requeue_ns; /* the latest of each */

    int64_t held_since_ns; /* as far as is known; TL_TIME_MAX if it is not known to be held */
    TlLinuxThread *holder;
    unsigned n_waiters;
    GArray *holds;
};

static inline bool tl_linux_wait_has_proof(const TlLinuxWait *wait)
{
    return wait->sequel == TL_FUTEX_RELEASED || wait->was_handed_over;
}

static inline TlLinuxLibrary *tl_linux_get_library(TlLinuxThread *thread)
{
    return thread->process != NULL ? &thread->process->library : &thread->library;
}

/* Returns: a new entity for the word. */
TlEntityId tl_linux_add_futex_entity(TlLinux *self, const TlLinuxWord *word);
TlEntityId tl_linux_name_word(TlLinux *self, TlLinuxWord *word);

/* Notes that @holder has had the word until @end_ns. */
void tl_linux_add_futex_hold(const TlLinux *self, TlLinuxWord *word, const TlLinuxThread *holder, int64_t end_ns);
