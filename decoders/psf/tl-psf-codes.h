/* What each port of the recorder means by an event code. The same number means different things in different ports. */
#pragma once

#include "tl-event.h"
#include "tl-percepio.h"

/* The releases of the recorder in which names or parameters changed. */
typedef enum {
    TL_PSF_OLDEST,
    TL_PSF_4_6,
    TL_PSF_4_7,
    TL_PSF_4_9,
    TL_PSF_4_11,
} TlPsfRelease;

/* A further row for the same code replaces the first from its release on; if it has no name, only the fields. */
typedef struct {
    size_t code;
    const char *name;

    /* One name for each word. The glossary in tl-psf-types.c says how each is shown. "=" marks the event's neutral
     * value, and "@" its detail. The first field, if it is an entity, is its object. "-" hides the rest. */
    const char *fields;

    TlRole role;
    TlEventKind kind; /* unless the role implies it */
    TlPsfRelease since;
} TlPsfCode;

typedef struct {
    const TlPsfCode *rows;
    size_t n_rows;
} TlPsfCodes;

extern const TlPsfCodes tl_psf_freertos_codes, tl_psf_zephyr_codes, tl_psf_generic_codes;
