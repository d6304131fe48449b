#include "tl-demangle.h"

#include <glib.h>
#include <setjmp.h>
#include <string.h>

/* The form of __cxa_demangle() that allocates nothing and hands on its text in pieces. A short name can stand for an
 * exponentially long one, and only this form can be stopped. */
int demangle_in_pieces(const char *name, void (*func)(const char *piece, size_t size, void *data),
                       void *data) __asm__("__gcclibcxx_demangle_callback");

typedef struct {
    GString *text;
    size_t most_bytes;
    jmp_buf when_full;
} Output;

static void add_piece(const char *piece, size_t size, void *data)
{
    Output *output = data;
    g_string_append_len(output->text, piece, (gssize)MIN(size, output->most_bytes - output->text->len));
    if (output->text->len == output->most_bytes)
        longjmp(output->when_full, 1);
}

static gboolean write_name(const char *name, Output *output)
{
    if (setjmp(output->when_full) != 0)
        return TRUE;
    return demangle_in_pieces(name, add_piece, output) == 0;
}

char *tl_demangle(const char *name, size_t most_bytes)
{
    if (!g_str_has_prefix(name, "_Z") || strlen(name) > most_bytes) /* its stack grows with the name */
        return NULL;
    Output output = { g_string_new(NULL), most_bytes };
    gboolean is_read = write_name(name, &output);
    return g_string_free(output.text, !is_read);
}
