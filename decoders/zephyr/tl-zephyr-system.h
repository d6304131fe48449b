/* What is known of the traced system. The interpreter's parts share it. */
#pragma once

#include "tl-rtos-ranks.h"
#include "tl-rtos.h"
#include "tl-zephyr-interpreter.h"

typedef struct {
    uint64_t key; /* its kind and its address */
    TlEntityId entity;

    /* Of a queue. An item that goes straight to a waiting reader counts from that wake-up, since the call that puts it
     * may return only after the one that gets it. */
    uint64_t level_epoch; /* the level is known if this is the system's epoch */
    int64_t level;
    unsigned n_counted_early;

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
        bool is_pending, is_sleeping, is_ready, is_wait_unexplained, has_waited, is_boosted;
        int64_t slept_ns;
    } state;
} TlZephyrThread;

typedef struct {
    TlEntityId cpu;
    TlZephyrThread *current;
    bool is_between;         /* a switch-out and a switch-in */
    unsigned depth;          /* of interrupts */
    TlZephyrObject *putting; /* the queue of a call whose item counts only at its return */
    TlZephyrObject *given;   /* the queue or the lock of the own thread's call in progress */
    int64_t latest_ns, switched_ns;

    bool is_in_loss;
    int64_t lost_since_ns;
} TlZephyrCore;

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

/* tl-zephyr-objects.c. @object may be NULL. */
void tl_zephyr_apply_to_objects(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrObject *object,
                                TlEvent *event);

/* An item has gone in, though the call that puts it has not returned. */
void tl_zephyr_count_item_early(TlZephyrObject *queue);

/* Call it after the event is logged. */
void tl_zephyr_count_blocks(TlZephyrSystem *self, TlZephyrObject *heap, int64_t time_ns);
