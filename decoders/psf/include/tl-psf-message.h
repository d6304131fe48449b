/* The text of the firmware's own messages. The target sends a format and its arguments, and leaves the work to us. */
#pragma once

#include "tl-psf-handles.h"

/* One argument, as far as its conversion needs it. */
typedef struct {
    uint64_t word;
    unsigned size;    /* how many low bytes of `word` make the number */
    bool is_real;     /* for %f: those bytes are a float or a double */
    const char *text; /* for %s: valid UTF-8 */
} TlPsfValue;

/* Gives the next argument, or returns false if there is none. @size is the conversion's "b", "h", "l" or "z", or 0. */
typedef bool (*TlPsfValueFunc)(void *source, char size, char letter, TlPsfValue *value);

/* Appends the text. @format is valid UTF-8. Of the flags, only "-" and "0" have an effect, and the precision has one
 * only on a real number. A conversion that has no argument left stays as it is written. */
void tl_psf_message_expand(GString *out, const char *format, TlPsfValueFunc take_value, void *source);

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
