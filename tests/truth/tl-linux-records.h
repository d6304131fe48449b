/* What a Linux kernel records of real-time threads, whichever tracer writes it down. */
#pragma once

#include "tl-recording.h"

enum {
    LAUNCHER = 99, /* the thread that starts the others, and the process of all */
    FIRST_TID = 100,
};

/* Each comment gives a record's words. Priorities are the kernel's less 100. */
typedef enum {
    SWITCH,      /* tid, priority, whether it sleeps; the next one's tid and priority */
    WAKING,      /* tid, priority, CPU */
    WAKEUP_NEW,  /* the same */
    FORK,        /* the parent's tid and pid, and the child's */
    STATE_DUMP,  /* tid, pid, LTTng's status */
    IRQ_ENTRY,   /* number */
    IRQ_EXIT,    /* the same */
    TIMER_ENTRY, /* vector */
    TIMER_EXIT,  /* the same */
    FUTEX_ENTRY, /* address, operation, value, time-out */
    FUTEX_EXIT,  /* result, address */
    SLEEP_ENTRY, /* clock, flags */
    SLEEP_EXIT,  /* result */
    N_TYPES,
} TlLinuxType;

TlSpoilers tl_linux_type_get_spoiler(TlLinuxType type);
int tl_linux_get_tid(int task);
const char *tl_linux_get_name(const TlRecording *recording, int64_t tid);
void tl_linux_describe(TlRecording *self, bool has_state_dump);
