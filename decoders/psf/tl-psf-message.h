/* The text of the firmware's own messages. The target sends a format and its arguments, and leaves the work to us. */
#pragma once

#include "tl-psf-handles.h"

typedef struct {
    const uint64_t *words;
    size_t n_words;
    unsigned word_size;
    TlPsfHandles *handles; /* the argument of %s is a handle */
} TlPsfArguments;

/* Appends the text. @format is valid UTF-8. Of flags, width, precision and size, only "-", "0", the width and the
 * sizes of a whole word have an effect. A conversion that has no argument left stays as it is written. */
void tl_psf_message_format(GString *out, const char *format, TlPsfArguments arguments);

/* For a format that stayed in the firmware image: appends its address and the arguments, in hexadecimal. */
void tl_psf_message_list(GString *out, uint64_t address, TlPsfArguments arguments);
