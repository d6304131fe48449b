/* The preamble of a capture's later file. It is valid SystemView, and none of its packets is an event:
 *
 *     ten zeros, start, init      as the target sent them last
 *     description                 "Tracelane=seam 1 " and the fields below in Base64
 *     the body                    in a saved range, descriptions of "Tracelane=notes " and a piece of its notes; then
 *                                 descriptions and names as the target sent them, and a `run` or `idle`
 *
 * The fields are little-endian:
 *
 *     u32 size of the body, i64 origin, i64 ticks, i64 time, u32 count of dropped events,
 *     u8 code, u64 value and i64 time of the latest start's system time,
 *     u8 size and u32 hash of the last bytes before the seam, u8 has a label, the label, u8 0 */
#pragma once

#include "tl-part-format.h"
#include "tl-sv-clock.h"

enum {
    TL_SV_MOST_TAIL_SIZE = 64,
};

typedef struct {
    uint32_t body_size;
    TlSvClockState clock;
    uint32_t tail_size, tail_hash;
    bool has_label;
    uint8_t label[TL_PART_LABEL_SIZE];
} TlSvSeam;

/* Reads the description with which @data may begin, and gives its size. */
TlSvSoundness tl_sv_seam_read(TlSvSeam *self, const uint8_t *data, size_t size, size_t *packet_size);
void tl_sv_seam_append(const TlSvSeam *self, GByteArray *out);

uint32_t tl_sv_seam_hash_tail(const uint8_t *data, size_t size);
