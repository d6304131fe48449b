#include "tl-needle.h"

#include "tl-text.h"

static inline gunichar lower_ascii(unsigned char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

void tl_needle_init(TlNeedle *self, const char *text)
{
    glong length;
    self->letters = g_utf8_to_ucs4_fast(text, -1, &length);
    self->length = length;
    for (uint32_t i = 0; i < self->length; i++)
        self->letters[i] = g_unichar_tolower(self->letters[i]);
    self->fallbacks = g_new0(uint32_t, self->length + 1);
    for (uint32_t i = 1; i < self->length; i++)
        self->fallbacks[i + 1] = tl_needle_pass_letter(self, self->fallbacks[i], self->letters[i]);
}

void tl_needle_clear(TlNeedle *self)
{
    g_free(self->letters);
    g_free(self->fallbacks);
}

uint32_t tl_needle_pass_text(const TlNeedle *self, uint32_t state, const char *text)
{
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        unsigned char first = *text;
        state = tl_needle_pass_letter(self, state,
                                      first < 0x80 ? lower_ascii(first) : g_unichar_tolower(g_utf8_get_char(text)));
    }
    return state;
}

uint32_t tl_needle_pass_bytes(const TlNeedle *self, uint32_t state, const char *bytes, size_t size, GString *scratch)
{
    size_t n_plain = 0;
    for (; n_plain < size && bytes[n_plain] != '\0' && (unsigned char)bytes[n_plain] < 0x80; n_plain++)
        state = tl_needle_pass_letter(self, state, lower_ascii(bytes[n_plain]));
    if (n_plain == size)
        return state;
    tl_text_append_valid(g_string_truncate(scratch, 0), bytes + n_plain, size - n_plain);
    return tl_needle_pass_text(self, state, scratch->str);
}
