/* A borrowed piece of text. It is not terminated, and may hold any bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} TlSlice;

enum {
    TL_SLICE_MAX_DIGITS = 18, /* so many always fit an int64_t, with room to count on */
};

/* A word of eight equal bytes. */
#define TL_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Eight bytes to be tested at once, the first of them lowest. */
static inline uint64_t tl_load_word(const char *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return GUINT64_FROM_LE(word);
}

static inline TlSlice tl_slice(const char *string)
{
    return (TlSlice){ string, strlen(string) };
}

static inline bool tl_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool tl_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool tl_slice_is(TlSlice self, const char *word)
{
    return self.size == strlen(word) && memcmp(self.data, word, self.size) == 0;
}

static inline bool tl_slice_is_in_any_case(TlSlice self, const char *word)
{
    /* The first test settles nearly every row of a table, without a call. */
    return self.size > 0 && (self.data[0] | 0x20) == (word[0] | 0x20) && self.size == strlen(word) &&
           g_ascii_strncasecmp(self.data, word, self.size) == 0;
}

/* Takes the first @size bytes off, and returns them. */
static inline TlSlice tl_slice_take(TlSlice *self, size_t size)
{
    TlSlice taken = { self->data, size };
    *self = (TlSlice){ self->data + size, self->size - size };
    return taken;
}

/* Takes @prefix off, if the text begins with it. */
static inline bool tl_slice_skip(TlSlice *self, const char *prefix)
{
    size_t size = strlen(prefix);
    if (self->size < size || memcmp(self->data, prefix, size) != 0)
        return false;
    tl_slice_take(self, size);
    return true;
}

static inline TlSlice tl_slice_trim(TlSlice self)
{
    while (self.size > 0 && tl_is_blank(self.data[0]))
        tl_slice_take(&self, 1);
    while (self.size > 0 && tl_is_blank(self.data[self.size - 1]))
        self.size--;
    return self;
}

static inline TlSlice tl_slice_take_digits(TlSlice *self)
{
    size_t size = 0;
    while (size < self->size && tl_is_digit(self->data[size]))
        size++;
    return tl_slice_take(self, size);
}

static inline TlSlice tl_slice_get_last_digits(TlSlice self)
{
    size_t start = self.size;
    while (start > 0 && tl_is_digit(self.data[start - 1]))
        start--;
    return (TlSlice){ self.data + start, self.size - start };
}

static inline TlSlice tl_slice_strip_zeros(TlSlice digits)
{
    while (digits.size > 1 && digits.data[0] == '0')
        tl_slice_take(&digits, 1);
    return digits;
}

/* Takes off and returns what stands before the first blank. The rest is trimmed. */
static inline TlSlice tl_slice_take_word(TlSlice *self)
{
    size_t size = 0;
    while (size < self->size && !tl_is_blank(self->data[size]))
        size++;
    TlSlice word = tl_slice_take(self, size);
    *self = tl_slice_trim(*self);
    return word;
}

/* Reads the digits that a word begins with, all at once, by joining neighbours three times over. */
static inline uint32_t tl_read_digits(uint64_t word, unsigned *n_digits)
{
    word ^= TL_EACH_BYTE('0');
    uint64_t others = (((word & TL_EACH_BYTE(0x7f)) + TL_EACH_BYTE(0x80 - 10)) | word) & TL_EACH_BYTE(0x80);
    *n_digits = others != 0 ? __builtin_ctzll(others) / 8 : 8;
    if (*n_digits == 0)
        return 0;
    word <<= 64 - 8 * *n_digits;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* Takes off an optional minus and digits. Returns false unless there are 1 to TL_SLICE_MAX_DIGITS of them. */
static inline bool tl_slice_take_integer(TlSlice *self, int64_t *number)
{
    static const uint32_t powers[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000 };
    bool is_negative = tl_slice_skip(self, "-");
    uint64_t magnitude = 0;
    size_t size = 0;
    unsigned n_digits = 8;
    for (; n_digits == 8 && size + 8 <= self->size; size += n_digits) {
        uint32_t digits = tl_read_digits(tl_load_word(self->data + size), &n_digits);
        magnitude = magnitude * powers[n_digits] + digits;
    }
    for (; n_digits == 8 && size < self->size && tl_is_digit(self->data[size]); size++)
        magnitude = magnitude * 10 + (self->data[size] - '0');
    tl_slice_take(self, size);
    *number = (int64_t)(is_negative ? -magnitude : magnitude);
    return size > 0 && size <= TL_SLICE_MAX_DIGITS;
}

static inline bool tl_slice_to_integer(TlSlice self, int64_t *number)
{
    return tl_slice_take_integer(&self, number) && self.size == 0;
}
