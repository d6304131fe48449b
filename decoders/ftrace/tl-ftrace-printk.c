#include "tl-ftrace-printk.h"

#include "tl-event.h"
#include "tl-id-table.h"
#include "tl-printf.h"

#include <inttypes.h>

typedef struct {
    uint64_t address;
    char *text;
    char *format; /* in the terms of tl_printf_append(), once it has been used */
} Format;

typedef struct {
    TlCursor *cursor;
    unsigned long_size;
    char *text;
} Arguments;

static void free_format(void *item)
{
    Format *format = item;
    g_free(format->text);
    g_free(format->format);
    g_free(format);
}

GHashTable *tl_ftrace_printk_read(const char *list)
{
    GHashTable *formats = tl_id_table_new(free_format);
    for (const char *line = list != NULL ? list : "", *end; *line != '\0'; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        const char *quote = memchr(line, '"', end - line);
        if (quote == NULL || quote + 1 == end)
            continue;
        g_autofree char *valid = g_utf8_make_valid(quote + 1, MIN(end - quote - 2, TL_EVENT_MAX_TEXT));
        GString *text = g_string_new(valid);
        g_string_replace(text, "\\n", " ", 0);
        g_string_replace(text, "\\t", " ", 0);
        g_string_replace(text, "\\\"", "\"", 0);
        Format *format = tl_id_table_get(formats, g_ascii_strtoull(line, NULL, 16), sizeof *format);
        g_free(format->text);
        format->text = g_strchomp(g_string_free(text, FALSE));
    }
    return formats;
}

/* "b" stands for 64 bits. A pointer's suffix is dropped; with most, the kernel has stored the text that it asks for. */
static char *dup_plain_format(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text != '\0') {
        size_t size = *text == '%' ? 1 + strspn(text + 1, "-+ #.0123456789") : 1;
        bool is_conversion = *text == '%';
        g_string_append_len(out, text, (gssize)size);
        text += size;
        if (is_conversion && (g_str_has_prefix(text, "ll") || *text == 'L')) {
            text += *text == 'L' ? 1 : 2;
            g_string_append_c(out, 'b');
        } else if (is_conversion && *text == 'p') {
            g_string_append_c(out, g_ascii_isalnum(text[1]) && strchr("SsFfxKe", text[1]) == NULL ? 's' : 'p');
            while (g_ascii_isalnum(*text))
                text++;
        } else if (is_conversion && *text == '%') {
            g_string_append_c(out, *text++);
        }
    }
    return g_string_free(out, FALSE);
}

/* A string lies in line. A number is aligned to its size, but to 4 at most. */
static bool take_value(void *source, char size, char letter, TlPrintfValue *value)
{
    Arguments *self = source;
    TlCursor *cursor = self->cursor;
    if (tl_cursor_get_remaining(cursor) == 0)
        return false;
    if (letter == 's') {
        const char *start = (const char *)cursor->data + cursor->offset;
        size_t length = strnlen(start, tl_cursor_get_remaining(cursor));
        g_free(self->text);
        *value = (TlPrintfValue){ .size = 1, .text = self->text = g_utf8_make_valid(start, (gssize)length) };
        return tl_cursor_take(cursor, length + 1) != NULL;
    }
    unsigned width = letter == 'c'                                 ? 1
                     : size == 'b'                                 ? 8
                     : size == 'l' || size == 'z' || letter == 'p' ? self->long_size
                     : size == 'h'                                 ? 2
                                                                   : 4;
    tl_cursor_take(cursor, -cursor->offset % MIN(width, 4));
    *value = (TlPrintfValue){ tl_cursor_read_uint(cursor, width), width };
    return !cursor->overrun;
}

void tl_ftrace_printk_append(GHashTable *formats, uint64_t address, TlCursor *arguments, unsigned long_size,
                             GString *out)
{
    Format *format = tl_id_table_find(formats, address);
    if (format == NULL) {
        g_string_append_printf(out, "0x%" PRIx64, address);
    } else if (arguments == NULL) {
        g_string_append(out, format->text);
    } else {
        format->format = format->format != NULL ? format->format : dup_plain_format(format->text);
        Arguments source = { arguments, long_size };
        tl_printf_append(out, format->format, take_value, &source);
        g_free(source.text);
    }
}
