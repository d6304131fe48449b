/* Shared by the files that make up the builder. */
#pragma once

#include "tl-builder.h"
#include "tl-mailbox.h"

/* What is known of an entity for all of its life, so that a change of it revises the past. */
typedef struct {
    TlEntityKind kind;
    TlEntityFlags flags;
    const char *name;
    int64_t settled_ns;
    TlEntityId next_lane;
    uint32_t number;
    unsigned initial_state;
    bool has_ended_wait;
} TlEntityTraits;

/* The same for the trace as a whole. */
typedef struct {
    int64_t start_ns;
    TlFacts facts;
    TlUrgency task_urgency;
    unsigned doubts; /* a bit for each */
    uint32_t n_cpus;
} TlTraceTraits;

/* What the builder keeps about an entity beyond what snapshots see. */
typedef struct {
    const char *label, *noun; /* as the decoder gave them, or NULL */
    TlEntityId last_lane;
    TlEntityId own_lane;   /* a task's priority lane, a CPU's raised lane, a lock's holder or a heap's growth */
    GArray *indexed_lanes; /* TlEntityId: region lanes by depth */
    unsigned region_depth; /* one more than that of the deepest open call */
    bool has_held_cpu;
    int64_t since_ns;         /* nothing before this time concerns it */
    TlEntityTraits published; /* by the last snapshot; of no kind before its first */

    TlEntityId stack_lane;
    TlCounterpart intent;           /* what a task has said that it may wait for */
    TlCounterpart last_counterpart; /* the last of its counterparts */
    TlEntityId source;              /* what it last waited for, until it waits again */
    bool has_taken;                 /* an item from that since */
    bool is_blocked;
    int64_t blocked_since_ns;
    int64_t waited_ns;                               /* when it last said that it may wait for an object */
    int64_t woken_ns;                                /* when its last block ended, or TL_TIME_MIN */
    bool has_returned;                               /* from a call since then */
    uint64_t given_row;                              /* the row after its latest give, or 0 */
    bool is_fed_by_interrupt, is_woken_by_interrupt; /* that is not recorded; the second is of an object's waiters */
    TlMailbox *mailbox;                              /* NULL until something is sent to it */
    TlEntityId holder;
    unsigned n_holds; /* by that holder, for a recursive lock */
    bool is_listed;   /* among the objects that a loss affects */
    bool is_level_known;
    bool has_carried_blocks; /* a heap's have been looked for */
    bool lacks_freed_size;   /* a block from before the trace was freed without one */
    int64_t level;
    int64_t old_bytes_freed; /* of a heap: in blocks whose allocation is not in the trace */
} TlEntityDraft;

typedef struct TlSignals TlSignals;
typedef struct TlPlots TlPlots;

struct TlBuilder {
    TlSnapshot trace; /* its arrays are filled in only in copies */
    TlEntity *entities;
    TlEntityDraft *drafts;
    size_t entity_capacity;
    uint32_t n_of_kind[TL_N_ENTITY_KINDS];

    GHashTable *names;        /* the interned strings */
    GHashTable *regions;      /* interned name to id */
    GHashTable *paired_lanes; /* owner and `number` to id */
    GHashTable *blocks;       /* allocations not freed, by heap and address */
    GArray *used_objects;     /* TlEntityId of those whose holder or level is known */
    GArray *cpus;             /* TlEntityId by number */
    TlEntityId unnamed_heap;
    void (*before_events)(void *data);
    void *before_events_data;
    int64_t known_since_ns; /* the end of the latest loss */
    uint64_t ticked_row;    /* the row after the latest tick and its wake-ups */
    TlSignals *signals;     /* NULL until there is a message */
    TlPlots *plots;         /* NULL unless one is asked for */
    GString *scratch;
    GArray *warnings, *properties, *offers;

    int64_t published_ns; /* the end of the last snapshot */
    int64_t revised_ns;   /* the earliest time before that which has been written since, or TL_TIME_MAX */
    TlTraceTraits published;

    const char *exceeded_limit;
    bool idling_changed;
    unsigned n_idling_rewrites;
};

/* Each file below calls only those above it, and tl-builder.c calls them all. */

/* tl-builder-revisions.c */

/* Every write to the index tells its time, and the entity that it concerns. */
static inline void tl_builder_note_write(TlBuilder *self, TlEntityId id, int64_t time_ns)
{
    if (G_UNLIKELY(time_ns < self->published_ns)) {
        self->revised_ns = MIN(self->revised_ns, time_ns);
        self->drafts[id].since_ns = MIN(self->drafts[id].since_ns, time_ns);
    }
}

/* Call it before each snapshot. */
void tl_builder_publish_revisions(TlBuilder *self);

/* These do what tl_series_set(), tl_series_push() and tl_series_amend() do, to an entity's series. */
static inline void tl_builder_set_step(TlBuilder *self, TlEntityId id, int64_t time_ns, unsigned state, int64_t value)
{
    if (id == TL_NO_ENTITY)
        return;
    tl_builder_note_write(self, id, time_ns);
    tl_series_set(&self->entities[id].series, self->trace.arena, time_ns, state, value);
}

static inline void tl_builder_push_step(TlBuilder *self, TlEntityId id, int64_t time_ns, unsigned state, int64_t value)
{
    if (id == TL_NO_ENTITY)
        return;
    tl_builder_note_write(self, id, time_ns);
    tl_series_push(&self->entities[id].series, self->trace.arena, time_ns, state, value);
}

static inline void tl_builder_amend_step(TlBuilder *self, TlEntityId id, unsigned state)
{
    TlSeries *series = &self->entities[id].series;
    if (series->latest.state != state)
        tl_builder_note_write(self, id, series->latest.since_ns);
    tl_series_amend(series, state);
}

/* tl-builder-entities.c */
const char *tl_builder_intern(TlBuilder *self, const char *text);
TlEntityId tl_builder_add_lane(TlBuilder *self, TlEntityId owner, TlEntityKind kind, uint32_t number);
TlEntityId tl_builder_get_own_lane(TlBuilder *self, TlEntityId owner, TlEntityKind kind);

/* The owner's lane for another entity, made if @kind is not TL_ENTITY_NONE. */
TlEntityId tl_builder_get_paired_lane(TlBuilder *self, TlEntityId owner, TlEntityId other, TlEntityKind kind);

/* Notes that a loss makes something about the object unknown. */
static inline void tl_builder_list_as_used(TlBuilder *self, TlEntityId object)
{
    if (!self->drafts[object].is_listed)
        g_array_append_val(self->used_objects, object);
    self->drafts[object].is_listed = true;
}

/* tl-builder-flows.c. An event comes here before it goes to the objects. */
void tl_builder_fold_flow_event(TlBuilder *self, const TlEvent *event);
void tl_builder_store_flow(TlBuilder *self, TlEntityId to, const TlFlow *flow);
void tl_builder_empty_mailbox(TlBuilder *self, TlEntityId id, bool is_sound);

/* tl-builder-objects.c */
void tl_builder_init_objects(TlBuilder *self);
void tl_builder_resume_heaps(TlBuilder *self);
void tl_builder_fold_object_event(TlBuilder *self, const TlEvent *event);
void tl_builder_follow_wait(TlBuilder *self, TlEntityId task, int64_t time_ns, TlState state);
void tl_builder_forget_objects(TlBuilder *self, int64_t time_ns);

/* tl-builder-lanes.c: rewrites the CPU lanes after a task that has already run turned out to be idle, or not to be. */
void tl_builder_rewrite_idling(TlBuilder *self);

/* tl-builder-signals.c. Channels can get their names late, so signals get theirs before each snapshot. */
void tl_builder_fold_message(TlBuilder *self, const TlEvent *event);
void tl_builder_name_signals(TlBuilder *self);
void tl_signals_free(TlSignals *self);

/* tl-builder-plots.c. All but the first are for a builder that has `plots`. */
void tl_builder_copy_plots(TlBuilder *self, const TlBuilder *other);
void tl_builder_plan_plots(TlBuilder *self, uint32_t number, const TlEventType *type);
void tl_builder_plot_event(TlBuilder *self, const TlEvent *event);
void tl_builder_warn_of_empty_plots(TlBuilder *self);
void tl_plots_free(TlPlots *self);
