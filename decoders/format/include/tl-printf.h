/* A recorder's kind of printf(). The target sends a format and its arguments, and leaves the work to us. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One argument, as far as its conversion needs it. */
typedef struct {
    uint64_t word;
    unsigned size;    /* how many low bytes of `word` make the number */
    bool is_real;     /* for %f: those bytes are a float or a double */
    const char *text; /* for %s: valid UTF-8 */
} TlPrintfValue;

/* Gives the next argument, or returns false if there is none. @size is the conversion's "b", "h", "l" or "z", or 0. */
typedef bool (*TlPrintfValueFunc)(void *source, char size, char letter, TlPrintfValue *value);

/* Appends the text. @format is valid UTF-8. Of the flags, only "-" and "0" have an effect, and the precision has one
 * only on a real number. A conversion that has no argument left stays as it is written. */
void tl_printf_append(GString *out, const char *format, TlPrintfValueFunc take_value, void *source);
