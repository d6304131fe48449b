/* Anything that events refer to or that has a lane. */
#pragma once

#include "tl-flow-list.h"
#include "tl-series.h"
#include "tl-spans.h"

typedef enum {
    TL_ENTITY_NONE,
    TL_ENTITY_CPU,       /* series: state, and the task or interrupt that holds it */
    TL_ENTITY_PROCESS,   /* the parent of tasks and counters */
    TL_ENTITY_TASK,      /* series: state; spans and entries: declared jobs and their activations */
    TL_ENTITY_INTERRUPT, /* entries; its states are in its INTERRUPT lanes; spans: as for a task */
    TL_ENTITY_REGION,    /* a name for calls in REGION lanes; spans: intervals that belong to no task; entries: the
                            starts of those whose stop may have been lost */
    TL_ENTITY_COUNTER,   /* series: its samples */
    TL_ENTITY_MACHINE,   /* series: the entity of its state, as TL_REGION_ENTERED */
    TL_ENTITY_MUTEX,     /* tally: the waits for it, as for any object */
    TL_ENTITY_SEMAPHORE, /* series: its count */
    TL_ENTITY_QUEUE,     /* series: its fill level */
    TL_ENTITY_HEAP,      /* series: bytes allocated within the trace; tally: those blocks; entries: failures */
    TL_ENTITY_OBJECT,    /* any other thing with a name: a timer, a channel, a machine's state */

    /* Further series of their parent, which the builder makes as they are needed. */
    TL_ENTITY_REGION_LANE,    /* one depth, `number`, of a task's or an interrupt's nested regions */
    TL_ENTITY_INTERRUPT_LANE, /* an interrupt's states on the CPU whose entity is `number`, if that is not 0 */
    TL_ENTITY_PRIORITY_LANE,  /* a task's priority */
    TL_ENTITY_RAISED_LANE,    /* TL_STATE_SOFTIRQ while a CPU has a soft IRQ raised */
    TL_ENTITY_HOLDER_LANE,    /* the task that holds a lock, as TL_REGION_ENTERED */
    TL_ENTITY_STACK_LANE,     /* a task's unused stack; tally: the least */
    TL_ENTITY_HEAP_SHARE,     /* no series; tally: what the task whose entity is `number` has of a heap */
    TL_ENTITY_GROWTH_LANE,    /* a heap's series and tally, less what was freed of blocks from before the trace */
    TL_N_ENTITY_KINDS,
} TlEntityKind;

typedef enum {
    TL_ENTITY_IS_IDLE = 1 << 0,      /* a task that runs only when its CPU has no work */
    TL_ENTITY_HAS_PRIORITY = 1 << 1, /* `priority` is known */
    TL_ENTITY_IS_REAL = 1 << 2,      /* a counter whose values come from tl_real_pack() */
    TL_ENTITY_HAS_COLOR = 1 << 3,    /* the traced program chose `color` */
    TL_ENTITY_IS_LOCK = 1 << 4,      /* a mutex, or a semaphore that was given by the task that took it */
    TL_ENTITY_IS_COUNTED = 1 << 5,   /* a queue whose level is not recorded, but counted from its creation */
    TL_ENTITY_IS_SIGNAL = 1 << 6,    /* a semaphore that was given by another than its last taker */
    TL_ENTITY_IS_PACED = 1 << 7,     /* a task that sleeps until given times, and so not at all when it is late */
    TL_ENTITY_IS_STALL = 1 << 8,     /* an object that is no lock, though a wait for it is part of a job */
    TL_ENTITY_ENDS_JOBS = 1 << 9,    /* a task with clues of TL_CLUE_FINISH, all of whose waits lie within jobs */
    TL_ENTITY_RAN_FIRST = 1 << 10, /* a task that had a CPU until its first switch; where none says who, may have had */
    TL_ENTITY_MAY_BE_LOCK = 1 << 11, /* an object that is waited for at the end, and may be a lock or not */
    TL_ENTITY_IS_BARRIER = 1 << 12,  /* an object at which threads wait for each other */
    TL_ENTITY_IS_INBOX = 1 << 13,    /* an object that stands for the messages that a task may wait for */
    TL_ENTITY_IS_DERIVED = 1 << 14,  /* a counter that repeats what messages say */
    TL_ENTITY_HIDES_WAITS = 1 << 15, /* a region in which a wait for a lock looks like running */
    TL_ENTITY_IS_RECORDER = 1 << 16, /* a task that sends the trace; its waits are not recorded, so it has no jobs */
    TL_ENTITY_HAS_FIRST_LEVEL = 1 << 17, /* a heap of which the trace says how much was in use when it began */
    TL_ENTITY_IS_OVERHEAD = 1 << 18, /* a task that sends the trace, and whose waits are recorded like any other's */
} TlEntityFlags;

/* Running totals over the trace so far. */
typedef struct {
    uint64_t count;        /* of waits that have ended; or of blocks not freed */
    int64_t total;         /* their nanoseconds; or their bytes */
    int64_t peak, peak_ns; /* the longest wait, the most bytes or the least stack; and when that began */
    TlEntityId peak_task;
    uint32_t n_failures, n_damaged_jobs;
} TlTally;

/* Counts one wait, or notes one level, that began at @time_ns. */
void tl_tally_add_wait(TlTally *self, int64_t ns, int64_t time_ns, TlEntityId task);
void tl_tally_note_peak(TlTally *self, int64_t value, int64_t time_ns, TlEntityId task);

/* A task's: from then on, this is what it waits for whenever it is blocked; none is a delay.
 * An interrupt's: then it woke this task.
 * A queue's: then a send failed, by this task or interrupt if that is known. */
typedef struct {
    int64_t time_ns;
    TlEntityId entity;
    bool is_recorded; /* false if no call said why the task blocked */
    bool is_send;     /* it waits for room in a queue */
} TlCounterpart;

/* Something about a task's jobs, or a level, that the series does not show. */
typedef enum {
    TL_CLUE_HANDOVER, /* the unexplained wait that ends now was for `object`; with none, it may have been for a lock */
    TL_CLUE_REST,     /* its last wait, though nothing names the cause, is for no lock */
    TL_CLUE_RESTART,  /* the task may have begun its next activation, without leaving the CPU */
    TL_CLUE_ITEM,     /* it took a further item from the object that had woken it */
    TL_CLUE_REFUSAL,  /* an activation was refused */
    TL_CLUE_FINISH,   /* a job ended whose activation is not in the trace */
    TL_CLUE_SPIKE,    /* of a queue or heap: it reached `level`, and fell again before the clock moved on */
} TlClueKind;

typedef struct {
    int64_t time_ns;
    TlClueKind kind;
    union {
        TlEntityId object;
        uint32_t level; /* as its series would have it */
    };
} TlClue;

/* A wake-up that came late, or to no avail, because the scheduler or interrupts were held. */
typedef struct {
    int64_t ready_ns;
    int64_t due_ns, earliest_ns; /* the task was due by the first, and not before the second */
    TlRange hold;                /* as much of it as the trace shows */
    TlEntityId holder;           /* the task or interrupt that had the CPU, if known */
    TlEntityId waker;            /* whose give was kept waiting; none for a tick */
} TlLateness;

/* A pointer or a column that is added here needs its line in tl-snapshot-store.c. */
typedef struct {
    TlEntityKind kind;
    TlEntityFlags flags;
    TlEntityId parent;
    TlEntityId first_lane, next_lane; /* the chain of its further series, oldest first */
    uint32_t number;                  /* a CPU's own; else how many of its kind came before it */
    uint32_t color;                   /* 0xRRGGBB */
    int32_t priority;                 /* its usual one; unless that is told, the first that was recorded */
    bool has_namesake;                /* another of its kind has the same `name`; only snapshots know */
    const char *name;                 /* the one of the next three that is shown: see tl-naming.h */
    const char *recorded_name;        /* all are valid UTF-8 and interned: equal names are one pointer */
    const char *label;                /* a better name for people, or else the recorded one */
    const char *own_name;             /* that the user gave it, or NULL */
    const char *id;                   /* what the traced system calls it, such as an address; may be "" */
    TlEntityId awaited;               /* what a task that is blocked at the end waits for, if known */
    int64_t due_ns;         /* when a task's sleep is to end, or a CPU's next tick to come; else TL_TIME_MAX */
    union {                 /* TL_TIME_MAX until it is known */
        int64_t settled_ns; /* since when a CPU shows its task; when an interrupt left that had not entered */
        int64_t pace_ns;    /* the least step between the times until which a task sleeps */
    };
    int64_t capacity;      /* items of a queue or semaphore, bytes of a heap or a task's stack; 0 if not recorded */
    int64_t initial_bytes; /* that a heap had in use when the trace began; 0 if that is not recorded */
    union {                /* or TL_TIME_MAX */
        int64_t undelivered_ns; /* when the next item that waits in it was sent, if that is known */
        int64_t open_ns;        /* when the oldest of a region's spans began that has not closed */
    };
    TlTally tally;
    TlSeries series;
    TlSpans spans;
    TlColumn entries;      /* int64_t times */
    TlColumn counterparts; /* TlCounterpart */
    TlColumn clues;        /* TlClue, by time */
    TlColumn lateness;     /* TlLateness, by time */
    TlFlowList inflows;
} TlEntity;

/* Whether it is the recorder's own task, which is there only because the program is being traced. */
static inline bool tl_entity_is_overhead(const TlEntity *self)
{
    return (self->flags & (TL_ENTITY_IS_RECORDER | TL_ENTITY_IS_OVERHEAD)) != 0;
}
