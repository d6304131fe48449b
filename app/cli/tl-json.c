#include "tl-json.h"

#include "tl-text.h"

#include <inttypes.h>

static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *c = text; *c != '\0'; c++) {
        /* Some are legal in JSON, but a terminal would obey them. */
        gunichar letter = g_ascii_isprint(*c) ? (gunichar)*c : g_utf8_get_char_validated(c, -1);
        if (tl_text_is_unsafe(letter)) {
            g_string_append_printf(out, "\\u%04x", letter);
            c = g_utf8_next_char(c) - 1;
            continue;
        }
        if (*c == '"' || *c == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}

GString *tl_json_begin_value(TlJson *self, const char *key)
{
    if (self->needs_comma)
        g_string_append(self->out, ", ");
    if (key != NULL) {
        append_quoted(self->out, key);
        g_string_append(self->out, ": ");
    }
    self->needs_comma = true;
    return self->out;
}

void tl_json_open(TlJson *self, const char *key, char bracket)
{
    tl_json_begin_value(self, key);
    g_string_append_c(self->out, bracket);
    self->needs_comma = false;
}

void tl_json_close(TlJson *self, char bracket)
{
    g_string_append_c(self->out, bracket);
    self->needs_comma = true;
}

void tl_json_end_line(TlJson *self)
{
    g_string_append_c(self->out, '\n');
    self->needs_comma = false;
}

void tl_json_add_string(TlJson *self, const char *key, const char *text)
{
    tl_json_begin_value(self, key);
    if (text != NULL)
        append_quoted(self->out, text);
    else
        g_string_append(self->out, "null");
}

void tl_json_add_int(TlJson *self, const char *key, int64_t number)
{
    g_string_append_printf(tl_json_begin_value(self, key), "%" PRId64, number);
}
