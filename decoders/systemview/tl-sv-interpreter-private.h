/* What the interpreter's files share. */
#pragma once

#include "tl-id-table.h"
#include "tl-rtos.h"
#include "tl-sv-container.h"
#include "tl-sv-interpreter.h"
#include "tl-sv-types.h"

/* How a task has been waiting, where the calls that wait are not reported. */
typedef struct {
    uint64_t ran_in; /* the epoch of its latest run */
    uint64_t cause;  /* of its latest wait: that of the `block` plus 1, or 0 without one */
    bool has_timed_out, has_other_waits;
    uint64_t first_cause; /* of the first wait that the tick ended */
    int64_t timed_out_ns; /* when the latest such wait ended */
} TlSvWaits;

/* What a task's earlier packets lead one to expect of its next. */
typedef struct {
    uint64_t epoch;
    TlSvRole open_role;           /* of the call that it is in */
    bool has_entered;             /* a call, so that none from before the recording is open */
    uint32_t delay, delayed_tick; /* the length of its latest delay, and the count as that began */
    int64_t delayed_ns;
} TlSvExpectation;

/* The spacing of the tick's interrupts. */
typedef struct {
    uint64_t epoch;
    int64_t last_ns, period_ns;
    int64_t tick_ns;   /* the least that a tick has taken in a delay, or 0 */
    unsigned n_steady; /* spacings in a row */
    bool has_jumped;   /* just before those */
    bool has_idled;    /* since the last */
    bool has_tick_call, is_in_tick_call;
    uint64_t jump_offset;
} TlSvBeat;

/* What is known of an address. A task and an object may have it in turn. */
typedef struct {
    uint64_t address;
    char *name; /* from `name-resource` */
    TlEntityId object, timer, heap;
    unsigned n_objects;
    bool is_object_deleted;

    TlEntityId task; /* a plain object until it proves to be a task, since the idle task never does */
    bool is_task, is_idle, is_deleted;
    int32_t priority, lent_priority;
    uint64_t lent_in; /* the epoch in which it inherited a priority that it still has, or 0 */
    guint name_hash;
    uint64_t created_in, named_in, readied_in; /* epochs, or 0 */
    int64_t readied_ns;
    TlSvWaits waits;
    TlSvExpectation expectation;
} TlSvHandle;

/* An interrupt, a marker or a data channel. Its entity is made when it is first used. */
typedef struct {
    uint64_t number;
    char *name;
    TlEntityId entity;
    bool is_tick;     /* of an interrupt */
    uint32_t type;    /* of a channel */
    GArray *starts;   /* of a marker: the TlSpan that are open; may be NULL */
    uint64_t open_in; /* their epoch */
} TlSvNumbered;

/* A call that has been entered, and has not returned. */
typedef struct {
    uint64_t epoch;
    TlSvRole role;
    TlEntityId object;
    bool has_succeeded;
    bool is_joined, was_woken_by_task; /* its entry is not in the trace, but the wake-up at `woken_ns` is */
    int64_t woken_ns;
    uint32_t position;             /* of the item that is sent */
    uint32_t capacity, queue_type; /* of an object that is being created */
} TlSvCall;

typedef struct {
    TlEntityId cpu;
    uint32_t switch_code, switch_id;
    bool is_switch_due; /* it comes from a preamble, and holds from the next event on */
    bool is_leaving, was_readied, has_blocked_once;
    TlRange interruptions; /* the first and the last that may have made a task due while the scheduler was held */
    GArray *timers;        /* TlSpan, with the timer's region as its value */
} TlSvCore;

typedef struct TlSvDraft TlSvDraft;

typedef struct {
    void (*apply)(TlSvInterpreter *self, TlSvDraft *draft);
    unsigned least_words;
} TlSvRoleRow;

struct TlSvInterpreter {
    TlSvRoleRow roles[TL_SV_N_ROLES];
    TlBuilder *builder;
    TlSymbols *symbols;
    TlRtos *tracker;
    TlRtosKernel kernel;
    TlSvTypes *types;
    TlSvInit init;
    const TlSvSystem *system;
    char *os, *device;
    uint64_t epoch; /* counts breaks, from 1 */
    TlFacts facts;

    GHashTable *handles;                         /* TlSvHandle */
    GHashTable *interrupts, *markers, *channels; /* TlSvNumbered */
    TlEntityId levels[2];                        /* the channels of warnings and of errors */
    GString *text, *format;

    /* For FreeRTOS 11 */
    bool reports_entries;
    GArray *calls; /* TlSvCall, two for each entity: its own, and one of an interrupt that is not recorded */
    unsigned n_holds;
    GArray *held_ticks;   /* int64_t: when each tick of the latest hold came */
    unsigned n_recounted; /* of those, since its release */
    bool is_releasing, is_hold_cut, is_requeueing;
    TlSvHandle *mutex_holder; /* whose priority is being changed */
    TlEntityId handed_over;   /* the object whose waiter is being woken */
    uint32_t n_ticks;

    TlEntityId tick; /* the interrupt, once it has run */
    TlSvBeat beat;
    uint64_t returning_roles; /* a bit for each whose calls have been seen to return */

    TlSvCore *core;
    TlSvCore cores[TL_SV_MAX_CORES];
};

/* A packet on its way to becoming an event. */
struct TlSvDraft {
    const TlSvRecord *record;
    const TlSvType *type;
    TlCursor rest;                        /* of the payload, after the parameters */
    unsigned n_words;                     /* the parameters that it has */
    uint32_t words[TL_SV_MAX_PARAMETERS]; /* as they were sent; 0 for a string */
    TlSlice string;                       /* its first */
    uint64_t args[TL_SV_MAX_PARAMETERS];
    TlEvent event;
};

/* Each file has the rows of its own roles. */
extern const TlSvRoleRow tl_sv_name_roles[TL_SV_N_ROLES], tl_sv_task_roles[TL_SV_N_ROLES],
    tl_sv_call_roles[TL_SV_N_ROLES], tl_sv_user_roles[TL_SV_N_ROLES];

static inline void tl_sv_add_facts(TlSvInterpreter *self, TlFacts facts)
{
    if (G_UNLIKELY((self->facts & facts) != facts))
        tl_builder_add_facts(self->builder, self->facts |= facts);
}

/* For a role whose first parameter is a TL_SV_OWN_ENTITY. */
static inline TlEntityId tl_sv_set_subject(TlSvDraft *draft, TlEventKind kind, TlEntityId entity)
{
    draft->event.kind = kind;
    draft->args[0] = entity;
    return draft->event.object = entity;
}

static inline TlSvHandle *tl_sv_get_handle(TlSvInterpreter *self, uint32_t id)
{
    return tl_id_table_get(self->handles, tl_sv_expand(&self->init, id), sizeof(TlSvHandle));
}

static inline int64_t tl_sv_pack_float(uint32_t bits)
{
    float real;
    memcpy(&real, &bits, sizeof real);
    return tl_real_pack(real);
}

/* tl-sv-names.c */
void tl_sv_init_names(TlSvInterpreter *self);
void tl_sv_clear_names(TlSvInterpreter *self);

/* Makes an entity with the handle's name, its symbol, or else @prefix and its address. */
TlEntityId tl_sv_add_entity(TlSvInterpreter *self, const TlSvHandle *handle, TlEntityKind kind, const char *prefix);

/* With its entity made. Without a name, that is called @prefix and its number. */
TlSvNumbered *tl_sv_use_numbered(TlSvInterpreter *self, GHashTable *table, uint32_t number, TlEntityKind kind,
                                 const char *prefix);
TlSvNumbered *tl_sv_name_numbered(TlSvInterpreter *self, GHashTable *table, uint32_t number, TlSlice name);

/* With `task` set. The address of a task that has ended stands for a new one. */
TlSvHandle *tl_sv_refer_to_task(TlSvInterpreter *self, TlSvHandle *handle);

/* None for the null pointer. */
TlEntityId tl_sv_refer_to_object(TlSvInterpreter *self, uint32_t id);

/* tl-sv-tasks.c */

/* Gives a task the priority that it has inherited, or else its own. */
void tl_sv_show_priority(TlSvInterpreter *self, TlSvHandle *handle, int64_t time_ns);
void tl_sv_switch(TlSvInterpreter *self, TlSvDraft *draft, uint32_t code, uint32_t id);

/* tl-sv-calls.c */
void tl_sv_end_call(TlSvInterpreter *self, TlSvDraft *draft);

/* tl-sv-contradictions.c */

/* Doubts the trace if the packet cannot follow those before it. Call it before the packet takes effect. */
void tl_sv_check_packet(TlSvInterpreter *self, const TlSvDraft *draft);

/* tl-sv-time-outs.c */

/* Notes if the wait that @draft ends may have been for a lock that never came. */
void tl_sv_suspect_time_out(TlSvInterpreter *self, TlSvHandle *handle, const TlSvDraft *draft);

/* tl-sv-holds.c */
bool tl_sv_is_delayed(const TlEntity *task);
void tl_sv_forget_hold(TlSvInterpreter *self);
void tl_sv_note_interruption(TlSvInterpreter *self, int64_t time_ns);
void tl_sv_count_tick(TlSvInterpreter *self, TlSvDraft *draft);

/* Makes @task ready, and notes if the scheduler was held since it may have been due. */
void tl_sv_wake(TlSvInterpreter *self, TlEntityId task, int64_t time_ns);

static inline TlSvCall *tl_sv_get_call(TlSvInterpreter *self, TlEntityId caller, bool is_from_interrupt)
{
    size_t index = 2 * (size_t)caller + is_from_interrupt;
    if (G_UNLIKELY(index >= self->calls->len))
        g_array_set_size(self->calls, index + 1);
    TlSvCall *call = &g_array_index(self->calls, TlSvCall, index);
    if (call->epoch != self->epoch)
        *call = (TlSvCall){ self->epoch };
    return call;
}
