/* What the files of TlBtfSystem share. All structs lie in its arena, and all lists use links inside their items.
 *
 * Each file calls only those after it here: system, freertos, processes, instances, cores, states, calls; and marks,
 * numbering and omissions, which call none. */
#pragma once

#include "tl-btf-system.h"

/* The first member of whatever is looked up by a pair of values. */
typedef struct {
    const void *owner;
    int64_t number;
} TlBtfKey;

/* A type of target with the name of an event, such as "T" and "start". */
struct TlBtfAction {
    TlBtfKey key; /* the type's name, and the index of the event's */
    TlBtfType type;
    TlBtfVerb verb;
    TlBtfWording wording;
    TlManner manner;
    uint32_t event_type;
};

/* An event as the sorter holds it. */
typedef struct {
    TlBtfBody body;
    TlPlace place;
    uint32_t note_size;
    bool follows_hole;
    bool is_refused; /* an `activate` that the next line takes back */
    char note[];
} TlBtfRecord;

/* The live instances of one process that have the same number, oldest first.
 * Those that have had no event but `activate` are always the last ones, from `first_fresh` on. */
typedef struct {
    TlBtfKey key; /* the process, and the number */
    GQueue instances;
    GList *first_fresh;
} TlBtfGroup;

/* One activation of a process. */
typedef struct {
    TlBtfProcess *process;
    TlBtfGroup *group;
    GList process_link, group_link, core_link;
    TlBtfCore *core, *stacked_on;
    TlState state;   /* by its own events */
    TlState counted; /* the same, or INTERRUPTED */
    int64_t job;     /* unique within its process */
    int64_t activated_ns, started_ns;
    int64_t changed_ns; /* when it last left a core, or changed state off one */
    bool is_activated, is_fresh;
    bool is_pushed_off; /* by another, with no event of its own since */
    bool is_overtaken;  /* a younger one has started while this was on another core; it is then not in `instances` */
} TlBtfInstance;

/* The numbers of a process's activations, or of its starts while it has had none. */
typedef struct {
    bool has_latest, is_by_activation;
    int64_t latest;
    int64_t n_refused;              /* each may have used up a number */
    uint64_t n_steps, n_exceptions; /* to the next number, and to any other */
    uint64_t n_gaps;                /* exceptions that went forwards, and have not been reported */
    TlPlace gap_place;
} TlBtfNumbering;

/* The numbers of all processes together. */
typedef struct {
    int64_t highest;
    uint64_t recent; /* bit N: `highest` - N has been used */
    bool is_refuted;
} TlBtfSharedCount;

/* A task or an interrupt routine. */
struct TlBtfProcess {
    TlBtfName *name;
    TlEntityId entity;
    bool is_interrupt;
    bool has_been_target;
    bool has_terminated;
    bool has_started_job; /* one whose activation was seen, since the trace began or broke off */
    bool is_held;         /* FreeRTOS: suspended or deleted */
    TlState state;        /* as its lane shows it */
    TlBtfCore *latest_core;
    TlBtfName *awaited;

    GQueue instances; /* oldest first */
    size_t n_counted[TL_N_STATES];
    TlBtfGroup own_group; /* so that a process with one live number needs no hashing */
    size_t n_other_groups;
    int64_t next_job;
    TlBtfNumbering numbering;
};

struct TlBtfCore {
    TlBtfName *name;
    TlEntityId entity;
    bool is_known; /* an event of a task has named it */
    TlBtfInstance *task;
    GQueue interrupts; /* the tail executes */
    GQueue stacked;    /* RTFParallella: the tasks that were pushed off */
};

/* Structs of one size that are no longer used. */
typedef struct TlBtfSpare {
    struct TlBtfSpare *next;
} TlBtfSpare;

struct TlBtfSystem {
    TlDecoding *decoding;
    TlBuilder *builder;
    TlBtfNames *names;
    TlArena *arena;
    GHashTable *actions, *groups, *call_chains; /* sets of structs that begin with a TlBtfKey */
    TlBtfSpare *spare_instances, *spare_groups, *spare_calls;

    TlSorter *sorter;
    TlBtfRecord *scratch;
    TlBtfRecord *activation; /* held for one line, which may refuse it */
    int64_t activation_ns;
    bool holds_activation;
    TlBtfDialect dialect;
    bool is_dialect_settled, is_finishing;
    GError *failure; /* while finishing */

    int64_t now_ns; /* this and the next: of the event that is being applied */
    TlPlace place;
    uint64_t n_applied, n_call_pieces;
    bool is_broken;   /* until the next event */
    bool has_hole;    /* likewise */
    int64_t shift_ns; /* what restarts have added to the times */
    uint64_t n_breaks;
    TlBtfSharedCount shared_count;
    bool has_doubted_order;
    bool has_task_event[TL_BTF_N_VERBS];
    bool has_discarded_task;
    uint64_t n_unannounced_starts; /* of tasks that had ended, with no activation since */
    bool is_resumed;               /* the input begins at a seam */
    bool follows_seam;             /* the present break is that of missing files */
    GPtrArray *processes;
    GPtrArray *cores;          /* by CPU number */
    GPtrArray *declared_cores; /* names that wait for the dialect to be settled */
};

static inline void *tl_btf_system_alloc(TlBtfSystem *self, TlBtfSpare **spares, size_t size)
{
    TlBtfSpare *spare = *spares;
    if (spare == NULL)
        return tl_arena_alloc(self->arena, size);
    *spares = spare->next;
    return memset(spare, 0, size);
}

static inline void tl_btf_system_recycle(TlBtfSpare **spares, void *item)
{
    *spares = memcpy(item, &(TlBtfSpare){ *spares }, sizeof(TlBtfSpare));
}

static inline TlSlice tl_btf_record_get_note(const TlBtfRecord *self)
{
    return (TlSlice){ self->note, self->note_size };
}

/* RTFParallella's host makes up three kinds of event, and not reliably. The cores' stacks stand in for them. */
static inline TlBtfVerb tl_btf_system_get_verb(const TlBtfSystem *self, const TlBtfRecord *record)
{
    TlBtfVerb verb = record->body.action->verb;
    bool is_made_up = self->dialect == TL_BTF_DIALECT_PARALLELLA &&
                      (verb == TL_BTF_VERB_PREEMPT || verb == TL_BTF_VERB_SUSPEND || verb == TL_BTF_VERB_RESUME);
    return is_made_up || record->is_refused ? TL_BTF_VERB_MARK : verb;
}

/* Each of these applies a record, fills in the neutral part of its event, and returns the entity of its target.
 * That also becomes the event's object, unless they set another. */
TlEntityId tl_btf_apply_process_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event);
TlEntityId tl_btf_apply_runnable_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event);
TlEntityId tl_btf_apply_core_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event);
TlEntityId tl_btf_apply_mark(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event);
TlEntityId tl_btf_apply_freertos_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event);

/* tl-btf-processes.c */

/* The process that @name stands for, made on first use; NULL if no line so far has made it one. */
TlBtfProcess *tl_btf_find_process(TlBtfSystem *self, TlBtfName *name);
TlBtfProcess *tl_btf_add_process(TlBtfSystem *self, TlBtfName *name, bool is_interrupt);
void tl_btf_name_process(TlBtfSystem *self, TlBtfProcess *process, const char *title);

/* Gives the event the task and the CPU of its source, as far as they are known. */
void tl_btf_locate_event(TlBtfSystem *self, TlBtfName *source, TlEvent *event);

/* tl-btf-instances.c. A new instance has no state until it is put on or off a core. */

TlBtfInstance *tl_btf_activate_instance(TlBtfSystem *self, TlBtfProcess *process, int64_t number);

/* The instance that a `start` on @core means. Discards the older ones whose ends must have been lost. */
TlBtfInstance *tl_btf_start_instance(TlBtfSystem *self, TlBtfProcess *process, int64_t number, TlBtfCore *core);

/* The instance that any other event means. */
TlBtfInstance *tl_btf_get_instance(TlBtfSystem *self, TlBtfProcess *process, int64_t number);

void tl_btf_end_instance(TlBtfSystem *self, TlBtfInstance *instance);

/* tl-btf-states.c */

/* Counts the instance as being in @state, and brings its process's state up to date. */
void tl_btf_count_instance(TlBtfSystem *self, TlBtfInstance *instance, TlState state);

/* tl-btf-omissions.c: events that must have happened, but are not in the trace. The standard dialect only. */

/* Before @verb, which names a core, is applied to @instance. */
void tl_btf_check_transition(TlBtfSystem *self, const TlBtfInstance *instance, TlBtfVerb verb);

/* At the end of the trace. */
void tl_btf_doubt_missing_kinds(TlBtfSystem *self);

/* tl-btf-numbering.c */

/* For each `start`, `resume` and `terminate` of a process, in the order of the input. */
void tl_btf_check_file_order(TlBtfSystem *self, int64_t time_ns, const TlBtfBody *body, TlPlace place);

/* For each event of a process, in the order of time. */
void tl_btf_follow_numbering(TlBtfSystem *self, TlBtfProcess *process, TlBtfVerb verb, int64_t number);

/* At the end. Where a process went back in time on one core, the sorting stands only if its numbers now count by one.
 */
void tl_btf_check_sorting(TlBtfSystem *self);

/* tl-btf-cores.c */

TlBtfCore *tl_btf_get_core(TlBtfSystem *self, TlBtfName *name);
TlBtfCore *tl_btf_get_default_core(TlBtfSystem *self);
void tl_btf_add_declared_cores(TlBtfSystem *self);

/* Notes that an event of @process names @core. */
void tl_btf_visit_core(TlBtfSystem *self, TlBtfCore *core, TlBtfProcess *process);

/* The task or the interrupt that executes there, if any. */
TlEntityId tl_btf_core_get_holder(const TlBtfCore *core);

void tl_btf_put_on_core(TlBtfSystem *self, TlBtfInstance *instance, TlBtfCore *core, TlState state);
void tl_btf_put_off_core(TlBtfSystem *self, TlBtfInstance *instance, TlState state);

/* Takes everything off the core, and makes it unknown. */
void tl_btf_forget_core(TlBtfSystem *self, TlBtfCore *core);

/* If the core has no task, lets the latest stacked one run again. */
void tl_btf_unstack_task(TlBtfSystem *self, TlBtfCore *core);

/* tl-btf-calls.c. These do nothing for a process that has called no runnable. */

void tl_btf_update_calls(TlBtfSystem *self, const TlBtfProcess *process);
void tl_btf_adopt_calls(TlBtfSystem *self, const TlBtfProcess *process);
void tl_btf_close_calls(TlBtfSystem *self, const TlBtfProcess *process);
void tl_btf_cut_calls(TlBtfSystem *self, const TlBtfProcess *process); /* whose ends must have been lost */

/* tl-btf-marks.c */

/* The object with that name, made on first use. If it has no kind yet, it takes @kind. */
TlEntityId tl_btf_get_object(TlBtfSystem *self, TlBtfName *name, TlEntityKind kind);

/* If the record's note is a number, makes its target a counter and the event a sample. */
void tl_btf_sample_note(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event);

/* tl-btf-freertos.c */

bool tl_btf_is_freertos_label(TlSlice text);
