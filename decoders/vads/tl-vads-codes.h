/* What each code means. Names and the kinds of arguments are those of v_i_trace; the rest is inferred. */
#pragma once

#include "tl-event.h"
#include "tl-vads-layout.h"

enum {
    TL_VADS_FIRST_DISTRIBUTED_CODE = 65,
};

/* What an event does to states and flows. "The task" logged it, and "the target" is the task in its first argument. */
typedef enum {
    TL_VADS_NO_ROLE,
    TL_VADS_SWITCH,
    TL_VADS_IDLE,
    TL_VADS_CALL, /* of an entry of the target, whose number is the second argument */
    TL_VADS_ACCEPT,
    TL_VADS_SELECT,
    TL_VADS_WAIT,
    TL_VADS_KERNEL_WAIT, /* also gives up the CPU, in a log without switches */
    TL_VADS_SIGNAL,
    TL_VADS_SIGNAL_WAIT, /* both of the two before */
    TL_VADS_SEMAPHORE_WAIT,
    TL_VADS_SEMAPHORE_SIGNAL,
    TL_VADS_DONE,    /* the task's wait is over */
    TL_VADS_EXPIRE,  /* the same, logged on its behalf */
    TL_VADS_PREPARE, /* gives the priority of the next task that the task creates */
    TL_VADS_CREATE,
    TL_VADS_ACTIVATE,
    TL_VADS_TERMINATE,
    TL_VADS_DESCRIBE,
    TL_VADS_INTERRUPT_ENTRY,
    TL_VADS_INTERRUPT_EXIT,
    TL_VADS_N_ROLES,
} TlVadsRole;

typedef struct {
    const char *name;

    /* One name for each argument. The glossary in tl-vads-types.c says how each is shown. "=" marks the event's neutral
     * value, and "@" its detail. */
    const char *fields;

    TlVadsRole role;
    const char *region; /* "+name" opens one on the task, and "-name" closes it */
    TlEventKind kind;   /* unless the role or the region implies it */
    bool is_foreign;    /* it does not show that the task is running */
} TlVadsCode;

/* @kind and @code are those of a valid record. */
const TlVadsCode *tl_vads_get_code(TlVadsKind kind, unsigned code);
