/* One record of a trace: a neutral part that analyses read, and the format's own type and arguments for people. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A dense index from 1. Names and the handles of a kernel are only attributes: both repeat. */
typedef uint32_t TlEntityId;
#define TL_NO_ENTITY ((TlEntityId)0)

/* What an event means, in no kernel's terms. Each comment gives the use of `object`, `value` and `detail`. */
typedef enum {
    TL_EVENT_OTHER,             /* object: whatever it concerns, if anything */
    TL_EVENT_TASK_CREATE,       /* object: the task */
    TL_EVENT_TASK_END,          /* object: the task */
    TL_EVENT_SWITCH,            /* object: the task that gets the CPU */
    TL_EVENT_WAKE,              /* object: the task that becomes ready; `task` is who woke it */
    TL_EVENT_SUSPEND,           /* object: the task */
    TL_EVENT_PRIORITY,          /* object: the task; value: its new priority */
    TL_EVENT_WAIT,              /* `task` may block. object: on what, or none for a delay */
    TL_EVENT_WAIT_FAILED,       /* object: what `task` did not get, by a time-out or otherwise */
    TL_EVENT_OBJECT_CREATE,     /* object; value: its capacity, or 0 */
    TL_EVENT_OBJECT_DELETE,     /* object */
    TL_EVENT_TAKE,              /* object: a lock, semaphore or queue; value: its level afterwards, or a TL_LEVEL_… */
    TL_EVENT_GIVE,              /* the same */
    TL_EVENT_INTERRUPT_ENTER,   /* object: the interrupt. Each of these counts as one entry */
    TL_EVENT_INTERRUPT_LEAVE,   /* object: the interrupt that ends, if known */
    TL_EVENT_TICK,              /* value: the kernel's count of ticks */
    TL_EVENT_SYSCALL_ENTER,     /* object: the call's region, if it has one */
    TL_EVENT_SYSCALL_LEAVE,     /* the same */
    TL_EVENT_JOB_ACTIVATE,      /* object: the task or interrupt; value: a number that tells its jobs apart */
    TL_EVENT_JOB_START,         /* the same */
    TL_EVENT_JOB_FINISH,        /* the same */
    TL_EVENT_JOB_REFUSED,       /* object: the task or interrupt, which had too many activations pending */
    TL_EVENT_REGION_ENTER,      /* object: the region */
    TL_EVENT_REGION_LEAVE,      /* object: the region, if known */
    TL_EVENT_SEND,              /* a message between tasks; value: bytes, or -1 */
    TL_EVENT_RECEIVE,           /* the same */
    TL_EVENT_ALLOCATE,          /* object: the heap, if known; value: bytes, or -1; detail: the address */
    TL_EVENT_FREE,              /* the same */
    TL_EVENT_ALLOCATION_FAILED, /* object: the heap, if known; value: bytes asked for, or -1 */
    TL_EVENT_STACK_LEFT,        /* object: the task; value: its unused stack */
    TL_EVENT_COUNTER,           /* object: the counter; value: its new value. Adds a sample to its lane */
    TL_EVENT_MACHINE_STATE,     /* object: the state machine; value: the entity of its new state. Adds to its lane */
    TL_EVENT_MESSAGE,           /* the program's own `text`; object: its channel, if any */
    TL_N_EVENT_KINDS,
} TlEventKind;

enum {
    TL_LEVEL_BY_ONE = -1,  /* not recorded, but one item came or went */
    TL_LEVEL_UNKNOWN = -2, /* any number did */
};

/* What an event does to flows, beyond what its kind says. */
typedef enum {
    TL_MANNER_IN_INTERRUPT = 1 << 0, /* only interrupts make this call, whether or not they are recorded */
    TL_MANNER_TO_FRONT = 1 << 1,     /* a give whose item is the next to be taken */
    TL_MANNER_INSERTS = 1 << 2,      /* a give whose item may go anywhere among the others */
    TL_MANNER_IN_BYTES = 1 << 3,     /* a give or take that may change the level by any amount */
    TL_MANNER_NOTIFIES = 1 << 4,     /* object: the task. Its kind is TL_EVENT_OTHER, as is that of the next */
    TL_MANNER_IS_NOTIFIED = 1 << 5,  /* object: the task, which takes its notification */
    TL_MANNER_WRITES = 1 << 6,       /* object: a signal */
    TL_MANNER_READS = 1 << 7,
    TL_MANNER_SENDS = 1 << 8,       /* a call that puts into a queue, which waits or fails only if that is full */
    TL_MANNER_NOT_DECIMAL = 1 << 9, /* a message whose digits may be hexadecimal or octal */
} TlManner;

enum {
    TL_EVENT_MAX_ARGS = 64,
    TL_EVENT_MAX_TEXT = 4096, /* bytes; the log cuts longer text */
};

typedef struct {
    int64_t time_ns;
    TlEventKind kind;
    TlEntityId cpu;
    TlEntityId task; /* the task or interrupt in which it happened */
    TlEntityId object;
    int64_t value, detail;

    uint32_t type; /* from tl_builder_add_event_type() */
    uint32_t n_args;
    const uint64_t *args;
    const char *text; /* any bytes, not terminated; a NUL parts the texts of several fields */
    size_t text_size;

    /* These are for the builder. The log does not keep them. */
    TlManner manner;
    TlEntityId sender; /* the task or interrupt on whose behalf it happens, if that is not `task` */
} TlEvent;

/* How a field is shown. TEXT takes the event's next text, and every other format its next argument. */
typedef enum {
    TL_FIELD_UNSIGNED,
    TL_FIELD_SIGNED,
    TL_FIELD_HEX,
    TL_FIELD_REAL, /* from tl_real_pack() */
    TL_FIELD_BOOLEAN,
    TL_FIELD_ENTITY,
    TL_FIELD_TEXT,
} TlFieldFormat;

typedef struct {
    const char *name; /* "" shows the bare value */
    TlFieldFormat format;
    const char *constant; /* for TEXT: what all events of the type have there, so that none stores it; or NULL */
} TlField;

/* Which part of a call to the kernel an event records. */
typedef enum {
    TL_API_WHOLE,
    TL_API_ENTRY,
    TL_API_ENTRY_MAY_BLOCK, /* only the task's states show whether it did */
    TL_API_BLOCK,
    TL_API_RETURN,
    TL_API_RETURN_STATUS, /* its last argument is a negative error number if it failed */
    TL_API_FAILURE,
} TlApiStep;

/* A call in the words of the kernel's API. Where the record cannot tell two calls apart, a slash joins their names. */
typedef struct {
    const char *name; /* NULL if the event is no call */
    TlApiStep step;
    const char *name_for_locks; /* if it differs when the object is a semaphore or a mutex; else NULL */
} TlApiCall;

/* An event may have fewer arguments than its type has fields. Any beyond them are shown in hexadecimal. */
typedef struct {
    const char *name;
    const TlField *fields;
    size_t n_fields;
    TlApiCall call; /* its names are interned */
} TlEventType;

/* Returns: (transfer full): "EVENT.FIELD", by which a user asks to plot that field; or NULL if it cannot be plotted. */
char *tl_field_dup_plot_name(const TlField *self, const TlEventType *type);

/* The word that scripts see, such as "interrupt-enter". */
const char *tl_event_kind_get_key(TlEventKind kind);

/* A double as an integer that sorts the same way, so that counters of both kinds share one index. */
int64_t tl_real_pack(double real);
double tl_real_unpack(int64_t packed);
