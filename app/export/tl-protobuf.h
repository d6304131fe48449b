/* As much of Protocol Buffers' wire format as a writer needs. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum {
    TL_PROTOBUF_VARINT = 0,
    TL_PROTOBUF_FIXED64 = 1,
    TL_PROTOBUF_SIZED = 2,
};

static inline void tl_protobuf_append_varint(GString *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

static inline void tl_protobuf_add_integer(GString *out, unsigned field, int64_t number)
{
    tl_protobuf_append_varint(out, field << 3 | TL_PROTOBUF_VARINT);
    tl_protobuf_append_varint(out, number);
}

static inline void tl_protobuf_add_fixed64(GString *out, unsigned field, uint64_t bits)
{
    uint64_t little = GUINT64_TO_LE(bits);
    tl_protobuf_append_varint(out, field << 3 | TL_PROTOBUF_FIXED64);
    g_string_append_len(out, (const char *)&little, sizeof little);
}

static inline void tl_protobuf_add_double(GString *out, unsigned field, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    tl_protobuf_add_fixed64(out, field, bits);
}

/* Opens a nested message, with room for a size of one byte. Returns what tl_protobuf_close() takes. */
static inline size_t tl_protobuf_open(GString *out, unsigned field)
{
    tl_protobuf_append_varint(out, field << 3 | TL_PROTOBUF_SIZED);
    return g_string_append_c(out, 0)->len;
}

static inline void tl_protobuf_close(GString *out, size_t start)
{
    size_t size = out->len - start;
    for (; size >= 0x80; size >>= 7)
        g_string_insert_c(out, (gssize)start++ - 1, (char)(size | 0x80));
    out->str[start - 1] = (char)size;
}

static inline void tl_protobuf_add_text(GString *out, unsigned field, const char *text)
{
    size_t start = tl_protobuf_open(out, field);
    tl_protobuf_close(g_string_append(out, text), start);
}
