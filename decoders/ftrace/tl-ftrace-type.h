/* A type of event, whether it came as bytes or as text: how it is logged, its role, and which of its fields the role
 * uses. All is worked out once. */
#pragma once

#include "tl-linux.h"
#include "tl-slice.h"

enum {
    TL_FTRACE_MAX_FIELDS = 48,
};

/* The fields that roles use. The kernel says "pid" for a thread. */
typedef enum {
    TL_FTRACE_ARG0,
    TL_FTRACE_ARG1,
    TL_FTRACE_ARG2,
    TL_FTRACE_ARG3,
    TL_FTRACE_BUF,
    TL_FTRACE_CHILD_COMM,
    TL_FTRACE_CHILD_PID,
    TL_FTRACE_CLONE_FLAGS,
    TL_FTRACE_COMM,
    TL_FTRACE_DEST_CPU,
    TL_FTRACE_ID,
    TL_FTRACE_IRQ,
    TL_FTRACE_NAME,
    TL_FTRACE_NEWCOMM,
    TL_FTRACE_NEWPRIO,
    TL_FTRACE_NEXT_COMM,
    TL_FTRACE_NEXT_PID,
    TL_FTRACE_NEXT_PRIO,
    TL_FTRACE_OLD_PID,
    TL_FTRACE_OP,
    TL_FTRACE_ORIG_CPU,
    TL_FTRACE_PARENT_COMM,
    TL_FTRACE_PARENT_PID,
    TL_FTRACE_PID,
    TL_FTRACE_PREV_COMM,
    TL_FTRACE_PREV_PID,
    TL_FTRACE_PREV_PRIO,
    TL_FTRACE_PREV_STATE,
    TL_FTRACE_PRIO,
    TL_FTRACE_RET,
    TL_FTRACE_TARGET_CPU,
    TL_FTRACE_UADDR,
    TL_FTRACE_UTIME,
    TL_FTRACE_VAL,
    TL_FTRACE_VEC,
    TL_FTRACE_VECTOR,
    TL_FTRACE_N_KEYS,
} TlFtraceKey;

#define TL_FTRACE_NEEDS(key) ((uint64_t)1 << TL_FTRACE_##key)

typedef struct TlFtraceType TlFtraceType;
typedef struct TlFtraceInterpreter TlFtraceInterpreter;

/* A field of TL_FIELD_TEXT has its text, and any other only its number. A thread's name in a trace.dat ends at its
 * first zero, and its number is then a hash of it; that of any other text is 0. */
typedef struct {
    uint64_t number;
    TlSlice text;
} TlFtraceValue;

typedef struct {
    int64_t time_ns;
    uint32_t cpu;    /* below TL_MAX_CPUS */
    uint32_t buffer; /* tells the instances apart */
    uint64_t tid;    /* the thread in which it happened, or that was interrupted */
    uint64_t pid;    /* its process, or 0 if that is not known */
    bool is_in_interrupt;
    TlFtraceType *type;
    TlFtraceValue values[TL_FTRACE_MAX_FIELDS];
} TlFtraceRecord;

typedef struct {
    const char *pattern; /* the event's name, which may have one * */
    /* Changes states, and fills in the event's neutral part. */
    void (*apply)(TlFtraceInterpreter *interpreter, const TlFtraceRecord *record);
    uint64_t needs;           /* the fields that it cannot do without */
    int variant;              /* for a function that serves several rows */
    bool is_for_every_buffer; /* the kernel does not copy it to each instance that asks */
    /* If there are any, `apply` sets the event's arguments and text, and the record's own fields are not logged. */
    const TlField *logged;
    size_t n_logged;
} TlFtraceRole;

struct TlFtraceType {
    uint32_t id;
    const TlFtraceRole *role; /* or NULL */
    char *stem;               /* what the role's * stands for */
    size_t n_fields;
    uint64_t text_fields;            /* a bit for each */
    int8_t places[TL_FTRACE_N_KEYS]; /* which field each key is, or -1 */

    /* For the role and the interpreter to remember */
    TlEntityId region;
    TlLinuxCall call;
    GArray *buffers; /* for each CPU, 1 + the first buffer in which it came; or NULL */
};

/* The first of @roles that fits is taken; they end with a NULL pattern. */
TlFtraceType *tl_ftrace_type_new(TlBuilder *builder, const TlFtraceRole *roles, const char *name, const TlField *fields,
                                 size_t n_fields);
void tl_ftrace_type_free(TlFtraceType *self);

static inline bool tl_ftrace_has(const TlFtraceRecord *record, TlFtraceKey key)
{
    return record->type->places[key] >= 0;
}

/* 0 if the event has no such number. */
static inline uint64_t tl_ftrace_get(const TlFtraceRecord *record, TlFtraceKey key)
{
    return tl_ftrace_has(record, key) ? record->values[record->type->places[key]].number : 0;
}

/* Empty if the event has no such text. */
static inline TlSlice tl_ftrace_get_text(const TlFtraceRecord *record, TlFtraceKey key)
{
    int place = (int)record->type->places[key];
    return place >= 0 && record->type->text_fields >> place & 1 ? record->values[place].text : (TlSlice){ "", 0 };
}
