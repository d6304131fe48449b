#include "tl-classic-writer.h"

#include <string.h>

enum {
    N_CLASSES = 5,
    N_OBJECTS = 3,
    NAME_SIZE = 6,
    RECORD_SIZE = 8, /* the name, a state and a priority */
};

static const char objects[N_CLASSES][N_OBJECTS][RECORD_SIZE + 1] = {
    { "\1" }, { "" }, { "Lock" }, { "A\0\0\0\0\0\0\3", "B\0\0\0\0\0\0\2", "IDLE" }, { "Timer", "Uart" },
};

static void put(const TlClassicWriter *self, GByteArray *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_byte_array_append(out, &(uint8_t){ value >> 8 * (self->big_endian ? size - 1 - i : i) }, 1);
}

/* Writes @text, and zeroes up to @size bytes. */
static void put_field(GByteArray *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++, text += *text != '\0')
        g_byte_array_append(out, (const uint8_t *)text, 1);
}

static void align(GByteArray *out)
{
    put_field(out, "", -out->len % 4);
}

TlClassicWriter tl_classic_writer_new(void)
{
    TlClassicWriter self = { .frequency_hz = 1000000000, .slots = g_byte_array_sized_new(1), g_byte_array_new() };
    put(&self, self.symbols, 0, 1);
    return self;
}

void tl_classic_writer_clear(TlClassicWriter *self)
{
    g_byte_array_unref(self->slots);
    g_byte_array_unref(self->symbols);
}

unsigned tl_classic_write_symbol(TlClassicWriter *self, const char *text, unsigned channel)
{
    unsigned index = self->symbols->len;
    put(self, self->symbols, 0, 2);
    put(self, self->symbols, channel, 2);
    put_field(self->symbols, text, strlen(text) + 1);
    return index;
}

void tl_classic_write_slot(TlClassicWriter *self, unsigned code, unsigned byte, unsigned half)
{
    g_byte_array_append(self->slots, (uint8_t[]){ code, byte }, 2);
    put(self, self->slots, half, 2);
}

void tl_classic_write_bytes(TlClassicWriter *self, unsigned code, unsigned first, unsigned second, unsigned last)
{
    g_byte_array_append(self->slots, (uint8_t[]){ code, first, second, last }, 4);
}

void tl_classic_write_uint(TlClassicWriter *self, uint64_t value, size_t size)
{
    put(self, self->slots, value, size);
}

static void put_header(const TlClassicWriter *self, GByteArray *out)
{
    put_field(out, "\x01\x02\x03\x04\x71\x72\x73\x74\xF1\xF2\xF3\xF4", 12);
    put(self, out, 0x1AA1, 2);
    put_field(out, self->has_old_header ? "\5" : "\7", 10);
    put(self, out, self->slots->len / 4, 4);
    put(self, out, self->has_wrapped ? self->oldest_place : self->slots->len / 4, 4);
    put(self, out, self->has_wrapped, 4);
    put(self, out, self->frequency_hz, 4);
    put(self, out, self->last_ticks, 4);
    put(self, out, self->last_seconds, 4);
    put_field(out, "", (self->has_old_header ? 84 : 64) - out->len);
    put(self, out, 0xF0F0F0F0, 4);
}

static void put_per_class(const TlClassicWriter *self, GByteArray *out, unsigned first, unsigned step, size_t size)
{
    for (unsigned i = 0; i < N_CLASSES; i++)
        put(self, out, first + i * step, size);
    align(out);
}

static void put_objects(const TlClassicWriter *self, GByteArray *out)
{
    put(self, out, self->has_wide_handles, 4);
    put(self, out, N_CLASSES, 4);
    put(self, out, N_CLASSES * N_OBJECTS * RECORD_SIZE, 4);
    put_per_class(self, out, N_OBJECTS, 0, 1 + self->has_wide_handles);
    put_per_class(self, out, NAME_SIZE, 0, 1);
    put_per_class(self, out, RECORD_SIZE, 0, 1);
    put_per_class(self, out, 0, N_OBJECTS * RECORD_SIZE, 2);
    for (size_t i = 0; i < N_CLASSES * N_OBJECTS; i++)
        g_byte_array_append(out, (const uint8_t *)objects[i / N_OBJECTS][i % N_OBJECTS], RECORD_SIZE);
}

GByteArray *tl_classic_writer_dup_image(const TlClassicWriter *self)
{
    GByteArray *out = g_byte_array_new();
    put_header(self, out);
    put_objects(self, out);
    put(self, out, 0xF1F1F1F1, 4);
    put(self, out, self->symbols->len, 4);
    put(self, out, self->symbols->len, 4);
    align(g_byte_array_append(out, self->symbols->data, self->symbols->len));
    put_field(out, "", 128);
    put(self, out, self->has_floats ? 0x3F800000 : 0, 4);
    put(self, out, self->error != NULL, 4);
    put(self, out, 0xF2F2F2F2, 4);
    put_field(out, self->error != NULL ? self->error : "A description", 80);
    put(self, out, 0xF3F3F3F3, 4);
    size_t seam = self->slots->len - 4 * self->oldest_place;
    g_byte_array_append(out, self->slots->data + seam, self->slots->len - seam);
    return g_byte_array_append(out, self->slots->data, seam);
}

TlSnapshot *tl_classic_writer_decode(const TlClassicWriter *self)
{
    g_autoptr(GByteArray) image = tl_classic_writer_dup_image(self);
    tl_test_assert_pieces_agree(image->data, image->len, NULL);
    return tl_test_decode_whole(image->data, image->len);
}
