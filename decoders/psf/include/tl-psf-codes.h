/* What each port of the recorder means by an event code. The same number means different things in different ports. */
#pragma once

#include "tl-event.h"

/* What an event does to names, states and regions. Within one port, a code has never changed its role. */
typedef enum {
    TL_PSF_NO_ROLE,
    TL_PSF_START,
    TL_PSF_CLOCK,
    TL_PSF_NAME,
    TL_PSF_ISR_NAME,
    TL_PSF_EXTENSION,
    TL_PSF_CREATE,
    TL_PSF_DELETE,
    TL_PSF_READY,
    TL_PSF_SUSPEND,
    TL_PSF_PRIORITY,
    TL_PSF_SWITCH,
    TL_PSF_WAIT,
    TL_PSF_WAIT_OR_WAKE, /* also sent by a call that succeeds at once and wakes another task */
    TL_PSF_WAIT_END,
    TL_PSF_SLEEP,       /* a wait for so many ticks, in its first word */
    TL_PSF_SLEEP_UNTIL, /* a wait for that tick */
    TL_PSF_OS_TICK,
    TL_PSF_NOTIFY,
    TL_PSF_SCHEDULER_LOCK,
    TL_PSF_SCHEDULER_UNLOCK,
    TL_PSF_STACK_LEFT,
    TL_PSF_HEAP_CALL,  /* the return from a call whose inner layers may have reported the block already */
    TL_PSF_ALLOC_CALL, /* the same for k_malloc() and its kin, which give an address one pointer above the block's */
    TL_PSF_GIVE_LIST,  /* of any number of items */
    TL_PSF_ISR_BEGIN,
    TL_PSF_ISR_RESUME,
    TL_PSF_SYSCALL_ENTER,
    TL_PSF_SYSCALL_EXIT,
    TL_PSF_INTERVAL_START,
    TL_PSF_INTERVAL_STOP,
    TL_PSF_RUNNABLE_START,
    TL_PSF_RUNNABLE_STOP,
    TL_PSF_MESSAGE, /* the first of 16 codes */
    TL_PSF_N_ROLES,
} TlPsfRole;

/* The releases of the recorder in which names or parameters changed. */
typedef enum {
    TL_PSF_OLDEST,
    TL_PSF_4_6,
    TL_PSF_4_7,
    TL_PSF_4_9,
    TL_PSF_4_11,
} TlPsfRelease;

/* A further row for the same code replaces the first from its release on; if it has no name, only the fields. */
typedef struct {
    size_t code;
    const char *name;

    /* One name for each word. The glossary in tl-psf-types.c says how each is shown. "=" marks the event's neutral
     * value, and "@" its detail. The first field, if it is an entity, is its object. "-" hides the rest. */
    const char *fields;

    TlPsfRole role;
    TlEventKind kind; /* unless the role implies it */
    TlPsfRelease since;
} TlPsfCode;

typedef struct {
    const TlPsfCode *rows;
    size_t n_rows;
} TlPsfCodes;

extern const TlPsfCodes tl_psf_freertos_codes, tl_psf_zephyr_codes, tl_psf_generic_codes;
