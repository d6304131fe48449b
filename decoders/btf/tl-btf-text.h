/* A borrowed piece of a line. It is not terminated, and may hold any bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} TlBtfText;

enum {
    TL_BTF_MAX_DIGITS = 18, /* so many always fit an int64_t, with room to count on */
};

static inline TlBtfText tl_btf_text(const char *string)
{
    return (TlBtfText){ string, strlen(string) };
}

static inline bool tl_btf_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool tl_btf_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool tl_btf_text_is(TlBtfText self, const char *word)
{
    return self.size == strlen(word) && memcmp(self.data, word, self.size) == 0;
}

static inline bool tl_btf_text_is_in_any_case(TlBtfText self, const char *word)
{
    return self.size == strlen(word) && g_ascii_strncasecmp(self.data, word, self.size) == 0;
}

/* Takes the first @size bytes off, and returns them. */
static inline TlBtfText tl_btf_text_take(TlBtfText *self, size_t size)
{
    TlBtfText taken = { self->data, size };
    *self = (TlBtfText){ self->data + size, self->size - size };
    return taken;
}

/* Takes @prefix off, if the text begins with it. */
static inline bool tl_btf_text_skip(TlBtfText *self, const char *prefix)
{
    size_t size = strlen(prefix);
    if (self->size < size || memcmp(self->data, prefix, size) != 0)
        return false;
    tl_btf_text_take(self, size);
    return true;
}

static inline TlBtfText tl_btf_text_trim(TlBtfText self)
{
    while (self.size > 0 && tl_btf_is_blank(self.data[0]))
        tl_btf_text_take(&self, 1);
    while (self.size > 0 && tl_btf_is_blank(self.data[self.size - 1]))
        self.size--;
    return self;
}

static inline TlBtfText tl_btf_text_take_digits(TlBtfText *self)
{
    size_t size = 0;
    while (size < self->size && tl_btf_is_digit(self->data[size]))
        size++;
    return tl_btf_text_take(self, size);
}

static inline TlBtfText tl_btf_text_get_last_digits(TlBtfText self)
{
    size_t start = self.size;
    while (start > 0 && tl_btf_is_digit(self.data[start - 1]))
        start--;
    return (TlBtfText){ self.data + start, self.size - start };
}

static inline TlBtfText tl_btf_text_strip_zeros(TlBtfText digits)
{
    while (digits.size > 1 && digits.data[0] == '0')
        tl_btf_text_take(&digits, 1);
    return digits;
}

/* Takes off and returns what stands before the first blank. The rest is trimmed. */
static inline TlBtfText tl_btf_text_take_word(TlBtfText *self)
{
    size_t size = 0;
    while (size < self->size && !tl_btf_is_blank(self->data[size]))
        size++;
    TlBtfText word = tl_btf_text_take(self, size);
    *self = tl_btf_text_trim(*self);
    return word;
}

/* Whether the whole text is an optional minus and up to TL_BTF_MAX_DIGITS digits. */
static inline bool tl_btf_text_to_integer(TlBtfText self, int64_t *number)
{
    bool is_negative = tl_btf_text_skip(&self, "-");
    if (self.size == 0 || self.size > TL_BTF_MAX_DIGITS)
        return false;
    int64_t magnitude = 0;
    for (size_t i = 0; i < self.size; i++) {
        if (!tl_btf_is_digit(self.data[i]))
            return false;
        magnitude = magnitude * 10 + (self.data[i] - '0');
    }
    *number = is_negative ? -magnitude : magnitude;
    return true;
}
