/* The meaning of each event code in one trace: a row of its port's table, or a code of an extension, made ready for
 * use when it first occurs. */
#pragma once

#include "tl-builder.h"
#include "tl-psf-codes.h"
#include "tl-psf-record.h"

typedef enum {
    TL_PSF_WORD_PLAIN,
    TL_PSF_WORD_INT32, /* signed, in the low half of a 64-bit word */
    TL_PSF_WORD_SIGNED,
    TL_PSF_WORD_HANDLE,
} TlPsfWordKind;

typedef struct {
    uint8_t kind;        /* TlPsfWordKind */
    uint8_t entity_kind; /* TlEntityKind, for a handle */
} TlPsfWord;

enum {
    TL_PSF_NO_WORD = UINT8_MAX,
};

typedef struct {
    uint32_t id; /* the builder's */
    TlRole role;
    TlEventKind kind;
    uint8_t min_words;                          /* for its role or kind */
    uint8_t max_args;                           /* later words are text or padding */
    uint8_t value_word, detail_word, text_word; /* or TL_PSF_NO_WORD. The text fills the rest of the payload */
    uint8_t timeout_word;                       /* or TL_PSF_NO_WORD */
    TlPsfWord words[TL_PSF_MAX_WORDS];

    TlManner manner;
    bool is_fixed_message; /* its format is a handle, not a text */
    bool has_irq;          /* the code itself says which interrupt it is */
    uint16_t irq;
    const char *noun; /* for the object in its first word, if that is of no kind that the model knows */
} TlPsfType;

typedef struct TlPsfTypes TlPsfTypes;

/* With @names_functions, an argument that points to a function is a handle. */
TlPsfTypes *tl_psf_types_new(TlBuilder *builder, const TlPsfHeader *header, bool names_functions);
void tl_psf_types_free(TlPsfTypes *self);

/* The type is valid until the next call. */
const TlPsfType *tl_psf_types_get(TlPsfTypes *self, unsigned code);

/* An extension takes those of its codes that have no role of their own. Only "AutoISR" and "syscalls" are known. */
void tl_psf_types_add_extension(TlPsfTypes *self, const char *name, uint64_t first_code, uint64_t n_codes);
void tl_psf_types_clear_extensions(TlPsfTypes *self);
