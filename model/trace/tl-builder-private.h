/* Shared by the files that make up the builder. */
#pragma once

#include "tl-builder.h"

/* What the builder keeps about an entity beyond what snapshots see. */
typedef struct {
    TlEntityId last_lane;
    TlEntityId own_lane;   /* a task's priority lane, a CPU's raised lane or a lock's holder lane */
    GArray *indexed_lanes; /* TlEntityId: region lanes by depth */
    unsigned region_depth; /* one more than that of the deepest open call */
    bool has_held_cpu;

    TlEntityId stack_lane;
    TlCounterpart intent;           /* what a task has said that it may wait for */
    TlCounterpart last_counterpart; /* the last of its counterparts */
    TlEntityId source;              /* what it last waited for, until it waits again */
    bool has_taken;                 /* an item from that since */
    bool is_blocked;
    int64_t blocked_since_ns;
    TlEntityId holder;
    unsigned n_holds; /* by that holder, for a recursive lock */
    bool is_listed;   /* among the objects that a loss affects */
    bool is_level_known;
    int64_t level, capacity;
} TlEntityDraft;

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
    int64_t known_since_ns; /* the end of the latest loss */
    GString *scratch;
    GArray *warnings, *properties, *offers;

    const char *exceeded_limit;
    bool idling_changed;
    unsigned n_idling_rewrites;
};

const char *tl_builder_intern(TlBuilder *self, const char *text);

/* Rewrites the CPU lanes after a task that has already run turned out to be idle, or not to be. */
void tl_builder_rewrite_idling(TlBuilder *self);

TlEntityId tl_builder_add_lane(TlBuilder *self, TlEntityId owner, TlEntityKind kind, uint32_t number);
TlEntityId tl_builder_get_own_lane(TlBuilder *self, TlEntityId owner, TlEntityKind kind);

/* The owner's lane for another entity, made if @kind is not TL_ENTITY_NONE. */
TlEntityId tl_builder_get_paired_lane(TlBuilder *self, TlEntityId owner, TlEntityId other, TlEntityKind kind);

/* tl-builder-objects.c */
void tl_builder_init_objects(TlBuilder *self);
void tl_builder_fold_object_event(TlBuilder *self, const TlEvent *event);
void tl_builder_follow_wait(TlBuilder *self, TlEntityId task, int64_t time_ns, TlState state);
void tl_builder_forget_objects(TlBuilder *self, int64_t time_ns);
