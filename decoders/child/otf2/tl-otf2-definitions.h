/* The global definitions of an OTF2 archive.
 *
 * References are sparse and come in any order, so they are kept in hash tables and followed only after all are read.
 * EZTrace repeats some; the first definition holds. */
#pragma once

#include "tl-frame-writer.h"

#include <otf2/otf2.h>

typedef enum {
    TL_OTF2_ATTRIBUTES,
    TL_OTF2_COMMUNICATORS,
    TL_OTF2_GROUPS,
    TL_OTF2_IO_HANDLES,
    TL_OTF2_LOCATION_GROUPS,
    TL_OTF2_METRICS,
    TL_OTF2_METRIC_MEMBERS,
    TL_OTF2_PARAMETERS,
    TL_OTF2_REGIONS,
    TL_OTF2_N_TABLES,
} TlOtf2Table;

typedef struct {
    OTF2_StringRef name;
    uint8_t kind;    /* a region’s role, or a group’s type */
    bool is_global;  /* a group whose ranks are those of the world */
    uint32_t parent; /* a communicator’s group, or the class of a metric instance */
    uint32_t n_members;
    uint64_t *members;
    int exponent; /* a metric member’s values are to be multiplied by 10, or by 2 if it `is_binary`, to this power */
    bool is_binary;
    uint32_t mark; /* for the user of the definitions; 0 at first */
} TlOtf2Definition;

typedef struct {
    OTF2_LocationRef ref;
    OTF2_StringRef name;
    OTF2_LocationGroupRef group;
    bool is_sampler; /* it records metrics, and is no thread */
    uint32_t process;
    char *thread_name; /* unlike its own name, this tells it from other locations */
} TlOtf2Location;

typedef struct {
    uint64_t ticks_per_second; /* 0 if it is not stated */
    GPtrArray *locations;
    GPtrArray *process_names;

    GHashTable *strings, *locations_by_ref;
    GHashTable *tables[TL_OTF2_N_TABLES];
    TlOtf2Definition *first[TL_OTF2_N_TABLES][256]; /* again, since most events refer to these */
    TlOtf2Definition *world;                        /* the locations of MPI’s ranks, or NULL */
} TlOtf2Definitions;

/* Returns NULL if they are damaged. A damaged file can give definitions without end, so there is a limit. */
TlOtf2Definitions *tl_otf2_definitions_read(OTF2_Reader *reader, uint64_t limit, TlFrameWriter *writer);
void tl_otf2_definitions_free(TlOtf2Definitions *self);

/* NULL if it is not defined. */
TlOtf2Definition *tl_otf2_definitions_find(const TlOtf2Definitions *self, TlOtf2Table table, uint32_t ref);

/* Makes it, with no name, if it is not defined. */
TlOtf2Definition *tl_otf2_definitions_get(TlOtf2Definitions *self, TlOtf2Table table, uint32_t ref);

const char *tl_otf2_definitions_get_string(const TlOtf2Definitions *self, OTF2_StringRef ref, const char *fallback);

/* The process that has @rank in @communicator, as the process @own sees it; or TL_OTF2_NONE. */
uint32_t tl_otf2_definitions_find_process(const TlOtf2Definitions *self, OTF2_CommRef communicator, uint32_t rank,
                                          uint32_t own);

bool tl_otf2_definitions_is_world_wide(const TlOtf2Definitions *self, OTF2_CommRef communicator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOtf2Definitions, tl_otf2_definitions_free)
