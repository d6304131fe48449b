/* A class of events: how it is logged, its role, and where the fields that roles use lie. All is worked out once. */
#pragma once

#include "tl-ctf-trace.h"

/* The fields that roles use, by LTTng’s names. */
typedef enum {
    TL_CTF_ADDR,
    TL_CTF_ARGS,
    TL_CTF_BADDR,
    TL_CTF_CHILD_COMM,
    TL_CTF_CHILD_PID,
    TL_CTF_CHILD_TID,
    TL_CTF_DEST_CPU,
    TL_CTF_ID,
    TL_CTF_IRQ,
    TL_CTF_IS_PIC,
    TL_CTF_MEMSZ,
    TL_CTF_MSG,
    TL_CTF_NAME,
    TL_CTF_NEWPRIO,
    TL_CTF_NEXT_COMM,
    TL_CTF_NEXT_PRIO,
    TL_CTF_NEXT_TID,
    TL_CTF_OLD_PID,
    TL_CTF_OLD_TID,
    TL_CTF_OP,
    TL_CTF_PARENT_PID,
    TL_CTF_PARENT_TID,
    TL_CTF_PATH,
    TL_CTF_PID,
    TL_CTF_PREV_COMM,
    TL_CTF_PREV_PRIO,
    TL_CTF_PREV_STATE,
    TL_CTF_PREV_TID,
    TL_CTF_PRIO,
    TL_CTF_RET,
    TL_CTF_STATUS,
    TL_CTF_TARGET_CPU,
    TL_CTF_TID,
    TL_CTF_TYPE,
    TL_CTF_UADDR,
    TL_CTF_UTIME,
    TL_CTF_VAL,
    TL_CTF_VEC,
    TL_CTF_VECTOR,
    TL_CTF_CONTEXT_PID,
    TL_CTF_CONTEXT_PROCNAME,
    TL_CTF_CONTEXT_TID,
    TL_CTF_CONTEXT_VPID,
    TL_CTF_CONTEXT_VTID,
    TL_CTF_N_KEYS,
} TlCtfKey;

#define TL_CTF_NEEDS(key) ((uint64_t)1 << TL_CTF_##key)

typedef struct TlCtfType TlCtfType;

/* An event on its way to the log. */
typedef struct {
    TlEvent event;
    TlBuilder *builder;
    TlCtfType *type;
    uint32_t cpu;
    const uint64_t *numbers;
} TlCtfRecord;

typedef struct {
    const char *pattern;                             /* the event’s name, with at most one * */
    void (*apply)(void *model, TlCtfRecord *record); /* changes states, and fills in the event’s neutral part */
    uint64_t needs;                                  /* the numbers that it cannot do without */
    TlFacts facts;
    int variant;        /* for a function that serves several rows */
    const char *object; /* a name under which the event’s object is logged before its fields, or NULL */
} TlCtfRole;

struct TlCtfType {
    uint32_t id;
    const TlCtfTrace *trace;
    char *name;
    const TlCtfRole *role; /* or NULL */
    char *stem;            /* what the role’s * stands for */
    unsigned n_args, n_numbers;
    int16_t numbers[TL_CTF_N_KEYS], texts[TL_CTF_N_KEYS]; /* which of the event’s each key is, or -1 */

    /* For the role to remember */
    TlEntityId region;
    TlLinuxCall call;
    bool has_raw_priorities;
};

/* Reads the rest of a frame, after its trace. The first of @roles that fits is taken; they end with a NULL pattern.
 * Returns: (transfer full): the type, or NULL if the frame makes no sense. */
TlCtfType *tl_ctf_type_read(TlCursor *payload, const TlCtfTrace *trace, const TlCtfRole *roles, TlBuilder *builder);
void tl_ctf_type_free(TlCtfType *self);

static inline bool tl_ctf_has(const TlCtfRecord *record, TlCtfKey key)
{
    return record->type->numbers[key] >= 0;
}

/* 0 if the event has no such number. */
static inline uint64_t tl_ctf_get(const TlCtfRecord *record, TlCtfKey key)
{
    return tl_ctf_has(record, key) ? record->numbers[record->type->numbers[key]] : 0;
}

/* NULL if the event has no such text. */
const char *tl_ctf_get_text(const TlCtfRecord *record, TlCtfKey key);

static inline void tl_ctf_mean(TlCtfRecord *record, TlEventKind kind, TlEntityId object)
{
    record->event.kind = kind;
    record->event.object = object;
}
