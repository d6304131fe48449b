/* What is known of the traced system. The interpreter's parts share it. */
#pragma once

#include "tl-rtos-ranks.h"
#include "tl-rtos.h"
#include "tl-zephyr-interpreter.h"

typedef struct {
    uint64_t key; /* its kind and its address */
    TlEntityId entity;

    /* Of a queue. An item that goes straight to a waiting reader is never in it. */
    uint64_t level_epoch; /* the level is known if this is the system's epoch */
    int64_t level;
    unsigned n_counted_early; /* puts whose calls have yet to return */
    unsigned n_readers;       /* that wait */
    bool is_handing_over;     /* to the next of them that is readied */

    TlEntityId block_counter; /* of a heap */
} TlZephyrObject;

typedef struct {
    uint64_t address;
    TlEntityId task;
    char name[TL_ZEPHYR_NAME_SIZE];
    bool has_name, is_idle, is_tracer, has_ended;

    struct TlZephyrThreadState { /* forgotten at a gap */
        uint64_t epoch;
        TlZephyrObject *reason; /* of a pend, if that comes next */
        TlZephyrRole reason_role;
        TlZephyrObject *awaited_room; /* the full queue that it waits for */
        TlZephyrObject *awaited_item; /* the empty one */
        TlZephyrObject *settled_get;  /* the queue whose level its get, yet to return, leaves as it is */
        bool is_pending, is_sleeping, is_ready, is_wait_unexplained, has_waited, is_boosted;
        int64_t slept_ns, left_ns; /* when it asked to sleep, and when it last left the CPU */
        uint32_t timeout_us;       /* of that sleep, or 0 */
    } state;
} TlZephyrThread;

typedef struct {
    TlEntityId cpu;
    TlZephyrThread *current;
    bool is_between;         /* a switch-out and a switch-in */
    unsigned depth;          /* of interrupts */
    TlZephyrObject *putting; /* the queue of a call whose item counts only at its return */
    TlZephyrObject *drained; /* the full queue whose writer this interrupt has readied */
    TlZephyrObject *given;   /* the queue or the lock of the own thread's call in progress */
    int64_t latest_ns, switched_ns;

    bool is_in_loss;
    int64_t lost_since_ns;
} TlZephyrCore;

/* What the ends of sleeps have shown. It is forgotten at a gap. */
typedef struct {
    uint64_t epoch;
    unsigned wrong_rates; /* a bit for each rate of ticks that the kernel cannot have */
    int64_t punctual_ns;  /* the last wake-up that was on time */
    int64_t slowness_ns;  /* the most that one was late with nothing to hold it */

    bool has_phase;
    uint32_t phase_us, last_phase_us;
    int64_t last_phase_ns;

    /* The latest interrupts that came back to back: the last sign of no hold before them, their start and their end. */
    int64_t calm_ns, interrupted_ns, returned_ns;
    struct TlZephyrWake {
        TlEntityId task;
        int64_t ready_ns;
    } woken[32]; /* by them, from waits other than sleeps */
    unsigned n_woken;
    TlLateness held; /* the latest sleep that surely was */
} TlZephyrSleeps;

typedef struct {
    TlBuilder *builder;
    TlSymbols *symbols;
    TlRtos *tracker;
    TlRtosRanks *ranks; /* NULL with several cores */
    GHashTable *threads, *objects, *moved_blocks;
    TlZephyrThread *recent_threads[64], *tracer;
    TlZephyrObject *recent_objects[64];
    TlEntityId interrupt;
    uint64_t epoch; /* counts the gaps, from 1 */
    bool has_nameless;
    bool has_open_switch; /* one that may be a preemption or a wait */
    char message[64];
    TlZephyrSleeps sleeps;

    unsigned n_cores;
    TlZephyrCore *core, cores[TL_ZEPHYR_MOST_CORES];
} TlZephyrSystem;

/* tl-zephyr-system.c */
void tl_zephyr_system_init(TlZephyrSystem *self, const TlDecoding *decoding, unsigned n_cores);
void tl_zephyr_system_clear(TlZephyrSystem *self);

/* @name has TL_ZEPHYR_NAME_SIZE bytes. An event with @role may show that an ended thread's address is in use again. */
TlZephyrThread *tl_zephyr_get_thread(TlZephyrSystem *self, uint32_t address, const char *name, TlZephyrRole role);
TlZephyrObject *tl_zephyr_get_object(TlZephyrSystem *self, TlEntityKind kind, uint32_t address);

/* Returns a new entity with the name that the ELF file has for @address, if @needs_name, or else with the address. */
TlEntityId tl_zephyr_add_entity(TlBuilder *builder, TlSymbols *symbols, TlEntityKind kind, uint64_t address,
                                bool needs_name);

static inline TlEntityKind tl_zephyr_object_get_kind(const TlZephyrObject *self)
{
    return (TlEntityKind)(self->key >> 32);
}

/* The current thread, unless an interrupt runs. */
static inline TlZephyrThread *tl_zephyr_get_own_thread(const TlZephyrSystem *self)
{
    return self->core->depth == 0 ? self->core->current : NULL;
}

/* tl-zephyr-threads.c */

/* Why events must be missing before a record about @thread, if that cannot follow from what is known. */
TlZephyrGap tl_zephyr_find_contradiction(const TlZephyrSystem *self, const TlZephyrRecord *record,
                                         const TlZephyrThread *thread);
void tl_zephyr_run_thread(TlZephyrSystem *self, TlZephyrThread *thread);
void tl_zephyr_end_interrupts(TlZephyrSystem *self);
void tl_zephyr_apply_to_threads(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread,
                                TlEvent *event);

/* tl-zephyr-sleeps.c. Call each before the event changes any state. */
void tl_zephyr_sleeps_enter_interrupt(TlZephyrSystem *system, int64_t time_ns);
void tl_zephyr_sleeps_leave_cpu(TlZephyrSystem *system, TlZephyrThread *thread, int64_t time_ns);
void tl_zephyr_sleeps_wake(TlZephyrSystem *system, const TlZephyrRecord *record, TlZephyrThread *thread);

/* Something other than its time-out will end the thread's sleep. */
void tl_zephyr_sleeps_cancel(const TlZephyrSystem *system, TlZephyrThread *thread);

/* tl-zephyr-objects.c. @object may be NULL. */
void tl_zephyr_apply_to_objects(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrObject *object,
                                TlEvent *event);

/* What a thread's wait, and its end, say of a queue's level. A call may return long after its item has moved. */
void tl_zephyr_await_item(const TlZephyrSystem *self, TlZephyrThread *thread, TlZephyrObject *queue);
void tl_zephyr_stop_awaiting_item(TlZephyrThread *thread);
void tl_zephyr_count_at_wake(const TlZephyrSystem *self, TlZephyrThread *thread);

/* Call it after the event is logged. */
void tl_zephyr_count_blocks(TlZephyrSystem *self, TlZephyrObject *heap, int64_t time_ns);
