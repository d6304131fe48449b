/* What the interpreter's files share. */
#pragma once

#include "tl-psf-handles.h"
#include "tl-psf-interpreter.h"
#include "tl-psf-intervals.h"
#include "tl-psf-types.h"
#include "tl-rtos.h"

/* What a table says of a counter or a state machine. */
typedef struct {
    TlEntityId entity;
    int64_t value;
} TlPsfTableValue;

struct TlPsfInterpreter {
    TlBuilder *builder;
    const TlPsfHeader *header;
    TlPsfTypes *types;
    TlPsfHandles *handles;
    TlRtos *tracker;
    TlPsfIntervals *intervals;
    GString *format, *text;

    TlEntityId cpus[TL_PSF_MAX_CORES];
    TlEntityId irqs[TL_PSF_N_CODES / 2];
    GHashTable *requests; /* by task: the bytes that it has asked for, until a layer of the call gives the outcome */
    GArray *table_values; /* TlPsfTableValue, until they are shown */
    bool has_starting_values; /* those of a stream, which hold from its next event on */
    bool is_dump;
    char *recorder_warning; /* the latest */
    TlEntityId heap;        /* MALLOC and FREE do not name theirs, so it is known only while there is one */
    bool has_several_heaps;
    uint32_t initial_heap_bytes; /* of the heap that formats before 10 describe in their header */
    bool has_symbols, lacks_format;
};

/* A record on its way to becoming an event. */
typedef struct {
    const TlPsfRecord *record;
    const TlPsfType *type;
    size_t n_words;
    uint64_t words[TL_PSF_MAX_WORDS], args[TL_PSF_MAX_WORDS];
    TlEvent event;
} TlPsfDraft;

/* Completes the draft's event and acts on it. The draft has at least its type's `min_words`. */
typedef void (*TlPsfRoleFunc)(TlPsfInterpreter *self, TlPsfDraft *draft);
extern const TlPsfRoleFunc tl_psf_roles[TL_N_ROLES];

/* tl-psf-heaps.c */
void tl_psf_declare_heap(TlPsfInterpreter *self, TlEntityId heap);

/* For any event that is about a heap, once its arguments are filled in. */
void tl_psf_complete_heap_event(TlPsfInterpreter *self, TlPsfDraft *draft);

/* tl-psf-calls.c */

/* For a call to the kernel, which may wait, and for any event without a role. */
void tl_psf_apply_call(TlPsfInterpreter *self, TlPsfDraft *draft);

/* Turns words into arguments, object, value and detail. A role that makes the object sets it first. */
void tl_psf_fill_arguments(TlPsfInterpreter *self, TlPsfDraft *draft);

/* What an argument shows for a handle. It makes no task: the handle stays a plain object until it proves to be one. */
TlEntityId tl_psf_refer_to(TlPsfInterpreter *self, uint64_t handle, TlEntityKind kind);

/* A text ends at a NUL or with the payload. */
const char *tl_psf_get_text(const TlPsfInterpreter *self, const TlPsfDraft *draft, size_t first_word, size_t *size);

/* The handle 2 stands for the code that runs before the scheduler. */
static inline bool tl_psf_can_be_task(uint64_t handle)
{
    return handle != 0 && handle != 2;
}

static inline int64_t tl_psf_get_signed(const TlPsfInterpreter *self, uint64_t word)
{
    return self->header->word_size == 4 ? (int32_t)word : (int64_t)word;
}
