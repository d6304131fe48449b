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

/* Whom a call waits for, where no record names an object. */
typedef enum {
    TL_EZ_MEETS_NOBODY,
    TL_EZ_MEETS_SENDER,
    TL_EZ_MEETS_RANKS,
    TL_EZ_MEETS_TEAM,     /* the other threads of its process */
    TL_EZ_MEETS_CRITICAL, /* the thread that is in its process's critical section */
    TL_EZ_MEETS_HOLDER,   /* of a lock that is not named */
    TL_EZ_N_MEETINGS,
    TL_EZ_IS_IN_CRITICAL = TL_EZ_N_MEETINGS, /* it is that thread */
} TlEzMeeting;

typedef struct {
    const char *noun;
    TlEntityKind kind;
    TlEntityFlags flags;
} TlEzObjectClass;

extern const TlEzObjectClass tl_ez_lock_class;

typedef struct {
    const char *name;
    TlState state; /* of a thread inside the call; with NONE, the call around it decides */
    TlEzRole role;
    const TlEzObjectClass *object_class; /* for the roles that have an object */
    TlEzMeeting meeting;
} TlEzCall;

/* A name that is not known gives a call with no state and no role. This scans a table, so keep the answer. */
const TlEzCall *tl_ez_call_find(const char *name);

/* The kind of event for the call's begin or end, taken as a plain region. */
TlEventKind tl_ez_call_get_region_kind(const TlEzCall *self, bool is_end);

/* The same, taken as something done to its object. It is OTHER if nothing happens to the object then. */
TlEventKind tl_ez_call_get_object_kind(const TlEzCall *self, bool is_end, bool has_failed);
