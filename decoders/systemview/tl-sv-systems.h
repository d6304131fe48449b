/* What differs between the systems that the recorder has been ported to. */
#pragma once

#include "tl-snapshot.h"

/* What a packet does, beyond being listed. */
typedef enum {
    TL_SV_ROLE_NONE,

    /* The recorder's own packets */
    TL_SV_ROLE_INIT,
    TL_SV_ROLE_DESCRIPTION,
    TL_SV_ROLE_MODULE,
    TL_SV_ROLE_NAME_RESOURCE,
    TL_SV_ROLE_ISR_ENTER,
    TL_SV_ROLE_ISR_EXIT,
    TL_SV_ROLE_CREATE,
    TL_SV_ROLE_TASK_INFO,
    TL_SV_ROLE_RUN,
    TL_SV_ROLE_STOP_RUN,
    TL_SV_ROLE_IDLE,
    TL_SV_ROLE_READY,
    TL_SV_ROLE_BLOCK,
    TL_SV_ROLE_PRINT,
    TL_SV_ROLE_MARK,
    TL_SV_ROLE_MARKER_START,
    TL_SV_ROLE_MARKER_STOP,
    TL_SV_ROLE_NAME_MARKER,
    TL_SV_ROLE_TIMER_ENTER,
    TL_SV_ROLE_TIMER_EXIT,
    TL_SV_ROLE_REGISTER_DATA,
    TL_SV_ROLE_SAMPLE,
    TL_SV_ROLE_HEAP_DEFINE,
    TL_SV_ROLE_HEAP_ALLOC,
    TL_SV_ROLE_HEAP_FREE,

    /* Calls of any system, and ESP-IDF's heap module */
    TL_SV_ROLE_DELETE,
    TL_SV_ROLE_ABORT, /* a deletion that gives a whole address */
    TL_SV_ROLE_SUSPEND,
    TL_SV_ROLE_PRIORITY,
    TL_SV_ROLE_SLEEP,
    TL_SV_ROLE_SLEEP_UNTIL,
    TL_SV_ROLE_SKIP_TICKS,
    TL_SV_ROLE_LOCK, /* until it returns, the caller waits only for a mutex */
    TL_SV_ROLE_MALLOC,
    TL_SV_ROLE_FREE,

    /* FreeRTOS 11, which reports a call as it is entered, then the calls within it, and then its result */
    TL_SV_ROLE_CREATE_OBJECT,
    TL_SV_ROLE_DELETE_OBJECT,
    TL_SV_ROLE_RESET,
    TL_SV_ROLE_SEND, /* to a queue, or with no item to a semaphore or a mutex */
    TL_SV_ROLE_GIVE,
    TL_SV_ROLE_RECEIVE,
    TL_SV_ROLE_TAKE,
    TL_SV_ROLE_AWAIT, /* may wait for an object, and takes nothing from it */
    TL_SV_ROLE_SIGNAL,
    TL_SV_ROLE_AWAIT_NOTICE,
    TL_SV_ROLE_NOTIFY,
    TL_SV_ROLE_DELAY,
    TL_SV_ROLE_DELAY_UNTIL,
    TL_SV_ROLE_PLACE,       /* the caller is put among an object's waiters */
    TL_SV_ROLE_WAKE_WAITER, /* so the call around it has succeeded */
    TL_SV_ROLE_OWN,         /* the same, and its object is a mutex */
    TL_SV_ROLE_INHERIT,     /* the call around it is about to wait for a mutex of that task */
    TL_SV_ROLE_DISINHERIT,  /* the call around it releases a mutex */
    TL_SV_ROLE_TIME_OUT,    /* of a wait for a mutex of that task, which keeps only the priority of the next waiter */
    TL_SV_ROLE_REQUEUE,     /* any other change of a priority */
    TL_SV_ROLE_HOLD,        /* of the scheduler */
    TL_SV_ROLE_RELEASE,
    TL_SV_ROLE_TICK,
    TL_SV_N_ROLES,
} TlSvRole;

typedef struct {
    const char *name;

    /* Names with blanks between. A sign in front says that the value is not a plain number:
     * & a task, # a kernel object, @ any other shrunk address, * a whole address, + a signed number, $ a string. */
    const char *parameters;
    TlSvRole role;
} TlSvCode;

typedef struct {
    const char *title;     /* "" for a system that is not known */
    const TlSvCode *calls; /* by code */
    size_t n_calls;
    TlUrgency urgency;
    uint32_t first_entry_code; /* FreeRTOS reports the calls from this code on as they are entered; or 0 */
    bool is_freertos, is_zephyr;
    bool keeps_order;         /* of its packets so surely that a contradiction shows a loss */
    bool switches_after_stop; /* so `stop-run` says nothing */
    bool idles_in_task_zero;
    bool blocks_at_every_switch; /* even at a preemption */
} TlSvSystem;

/* By the values of O and D in the target's descriptions. */
const TlSvSystem *tl_sv_system_find(const char *os, const char *device);
