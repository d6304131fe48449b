/* The text of the firmware's own log messages, in a PSF stream. */
#pragma once

#include "tl-psf-handles.h"

/* A stream's arguments, one word each. */
typedef struct {
    const uint64_t *words;
    size_t n_words;
    unsigned word_size;
    TlPsfHandles *handles; /* the argument of %s is a handle */
} TlPsfArguments;

void tl_psf_message_format(GString *out, const char *format, TlPsfArguments arguments);

/* For a format that stayed in the firmware image: appends its address and the arguments, in hexadecimal. */
void tl_psf_message_list(GString *out, uint64_t address, TlPsfArguments arguments);
