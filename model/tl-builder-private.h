/* Shared by the files that make up the builder. */
#pragma once

#include "tl-builder.h"

/* What the builder keeps about an entity beyond what snapshots see. */
typedef struct {
    TlEntityId last_lane;
    TlEntityId own_lane;   /* a task's priority lane, or a CPU's raised lane */
    GArray *indexed_lanes; /* TlEntityId: region lanes by depth */
    unsigned region_depth; /* one more than that of the deepest open call */
    bool has_held_cpu;
} TlEntityDraft;

struct TlBuilder {
    TlSnapshot trace; /* its arrays are filled in only in copies */
    TlEntity *entities;
    TlEntityDraft *drafts;
    size_t entity_capacity;
    uint32_t n_of_kind[TL_N_ENTITY_KINDS];

    GHashTable *names;           /* the interned strings */
    GHashTable *regions;         /* interned name to id */
    GHashTable *interrupt_lanes; /* interrupt and CPU to id */
    GArray *cpus;                /* TlEntityId by number */
    GString *scratch;
    GArray *warnings, *properties, *offers;

    const char *exceeded_limit;
    bool idling_changed;
    unsigned n_idling_rewrites;
};

const char *tl_builder_intern(TlBuilder *self, const char *text);

/* Rewrites the CPU lanes after a task that has already run turned out to be idle, or not to be. */
void tl_builder_rewrite_idling(TlBuilder *self);
