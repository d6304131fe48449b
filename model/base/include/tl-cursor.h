/* A borrowed view of untrusted bytes. `overrun` stays set, so read a whole record and check once. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size, offset;
    bool big_endian, overrun;
} TlCursor;

static inline size_t tl_cursor_get_remaining(const TlCursor *self)
{
    return self->overrun ? 0 : self->size - self->offset;
}

/* Moves past @size bytes and returns them. Past the end it gives NULL and does not move. */
static inline const uint8_t *tl_cursor_take(TlCursor *self, uint64_t size)
{
    if (self->overrun || size > self->size - self->offset) {
        self->overrun = true;
        return NULL;
    }
    self->offset += size;
    return self->data + self->offset - size;
}

static inline void tl_cursor_seek(TlCursor *self, uint64_t offset)
{
    if (offset > self->size)
        self->overrun = true;
    else
        self->offset = offset;
}

/* Reads an integer of 1 to 8 bytes, or 0 past the end. With a constant width this compiles to one load. */
static inline uint64_t tl_cursor_read_uint(TlCursor *self, size_t width)
{
    const uint8_t *bytes = tl_cursor_take(self, width);
    if (bytes == NULL)
        return 0;
    uint64_t raw = 0;
    memcpy(&raw, bytes, width);
    return self->big_endian ? GUINT64_FROM_BE(raw) >> (64 - 8 * width) : GUINT64_FROM_LE(raw);
}

static inline int64_t tl_cursor_read_int(TlCursor *self, size_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (int64_t)((tl_cursor_read_uint(self, width) ^ sign) - sign);
}
