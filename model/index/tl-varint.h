/* Numbers of seven bits a byte, the lowest first. The index reads only what it has written, so nothing is checked. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    TL_VARINT_MOST_SIZE = 10,
};

static inline uint8_t *tl_varint_put(uint8_t *out, uint64_t number)
{
    for (; G_UNLIKELY(number >= 0x80); number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

static inline uint64_t tl_varint_take(const uint8_t **in)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*in)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}
