/* What the library calls that EZTrace records mean, by their names. Both of its formats use the same names. */
#pragma once

#include "tl-entity.h"

typedef enum {
    TL_EZ_ROLE_NONE,
    TL_EZ_ROLE_LOCK,   /* waits for its object, then has it */
    TL_EZ_ROLE_TRY,    /* has its object at once, or fails */
    TL_EZ_ROLE_UNLOCK, /* gives its object */
    TL_EZ_ROLE_AWAIT,  /* waits for an object that nobody holds */
    TL_EZ_ROLE_ALLOCATE,
    TL_EZ_ROLE_FREE,
} TlEzRole;

typedef struct {
    const char *noun;
    TlEntityKind kind;
} TlEzObjectClass;

extern const TlEzObjectClass tl_ez_lock_class;

typedef struct {
    const char *name;
    TlState state; /* of a thread inside the call; with NONE, the call around it decides */
    TlEzRole role;
    const TlEzObjectClass *object_class; /* for the roles that have an object */
} TlEzCall;

/* A name that is not known gives a call with no state and no role. This scans a table, so keep the answer. */
const TlEzCall *tl_ez_call_find(const char *name);

/* The kind of event for the call's begin or end, taken as a plain region. */
TlEventKind tl_ez_call_get_region_kind(const TlEzCall *self, bool is_end);

/* The same, taken as something done to its object. It is OTHER if nothing happens to the object then. */
TlEventKind tl_ez_call_get_object_kind(const TlEzCall *self, bool is_end, bool has_failed);
