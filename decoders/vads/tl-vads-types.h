/* A code's row, made ready for use when it first occurs. */
#pragma once

#include "tl-builder.h"
#include "tl-vads-codes.h"

enum {
    TL_VADS_MAX_FIELDS = TL_VADS_N_ARGS + 1, /* a header's code is one too */
    TL_VADS_NO_FIELD = TL_VADS_MAX_FIELDS,
};

typedef enum {
    TL_VADS_PLAIN,
    TL_VADS_TASK,
    TL_VADS_OWN_TASK, /* not an argument: the task of the record */
    TL_VADS_SEMAPHORE,
    TL_VADS_CODE_ADDRESS, /* shown as text */
} TlVadsMeaning;

/* What a request to another node, or its answer, is to the task that logs it. */
typedef enum {
    TL_VADS_LOCAL,
    TL_VADS_REQUEST_SENT,
    TL_VADS_REQUEST_RECEIVED,
    TL_VADS_ANSWER_SENT,
    TL_VADS_ANSWER_RECEIVED,
} TlVadsRemote;

typedef struct {
    const TlVadsCode *code;
    uint32_t id; /* the builder's */
    TlEventKind kind;
    size_t n_fields;
    TlVadsMeaning meanings[TL_VADS_MAX_FIELDS];
    size_t value_field, detail_field, start_field; /* or TL_VADS_NO_FIELD. The last is a task's start address */

    bool opens_region, closes_region;
    TlEntityId region; /* none for a function, which its location names */
    TlVadsRemote remote;
} TlVadsType;

/* Returns: (transfer full). With @names_code, addresses of code have the meaning TL_VADS_CODE_ADDRESS. */
TlVadsType *tl_vads_type_new(TlBuilder *builder, TlVadsKind kind, unsigned code, bool names_code);
