/* What a task, an interrupt or a CPU is doing. A series stores these in four bits. */
#pragma once

#include <stdbool.h>

typedef enum {
    TL_STATE_NONE, /* outside the lifetime: nothing is drawn or counted */
    TL_STATE_UNKNOWN,
    TL_STATE_RUNNING,
    TL_STATE_SYSCALL,
    TL_STATE_POLLING,
    TL_STATE_INTERRUPTED,
    TL_STATE_READY,
    TL_STATE_PARKING,
    TL_STATE_BLOCKED,
    TL_STATE_WAITING,
    TL_STATE_SUSPENDED,
    TL_STATE_IDLE,
    TL_STATE_SOFTIRQ,
    TL_STATE_IRQ,
    TL_N_STATES,
} TlState;

/* What the lanes of nested regions store in place of a state. A call that pauses is several pieces. */
typedef enum {
    TL_REGION_NONE,
    TL_REGION_ENTERED,    /* the first piece: counts as a call, and as time */
    TL_REGION_CONTINUED,  /* counts as time only */
    TL_REGION_PAUSED,     /* drawn, not counted */
    TL_REGION_UNFINISHED, /* its end was not recorded: drawn, not counted */
} TlRegionPhase;

/* The word that scripts see, such as "running". Outside a lifetime it is "unknown". */
const char *tl_state_get_key(TlState state);

/* Translated: a short name, and a phrase that says what the state means. */
const char *tl_state_get_label(TlState state);
const char *tl_state_get_meaning(TlState state);

bool tl_state_applies_to_tasks(TlState state);
bool tl_state_applies_to_cpus(TlState state);

/* Whether a CPU executes instructions for whoever is in this state. */
static inline bool tl_state_is_busy(TlState state)
{
    return state == TL_STATE_RUNNING || state == TL_STATE_SYSCALL || state == TL_STATE_POLLING ||
           state == TL_STATE_SOFTIRQ || state == TL_STATE_IRQ;
}

static inline bool tl_state_is_on_cpu(TlState state)
{
    return tl_state_is_busy(state) || state == TL_STATE_INTERRUPTED;
}

/* Whether a task in this state neither has a CPU nor wants one. */
static inline bool tl_state_is_wait(TlState state)
{
    return state == TL_STATE_BLOCKED || state == TL_STATE_WAITING || state == TL_STATE_SUSPENDED;
}
