/* A RingBuffer dump: a copy of the target's memory, in which a marker and a header are followed by a ring of records
 * for each core. */
#pragma once

#include "tl-builder.h"
#include "tl-psf-record.h"

enum {
    TL_PSF_RING_MARKER_SIZE = 12,
};

/* Whether the header at @offset in @data belongs to a dump. */
bool tl_psf_ring_precedes(const uint8_t *data, size_t offset);

typedef struct {
    TlBuilder *builder;
    const TlPsfHeader *header;
    const uint8_t *data; /* what follows the tables */
    size_t size;
    uint64_t offset; /* of `data` in the input */
} TlPsfRing;

/* How many bytes of `data` the dump needs, as far as those that are there can tell. */
uint64_t tl_psf_ring_get_needed_size(const TlPsfRing *self);

/* All needed bytes must be there. */
bool tl_psf_ring_is_empty(const TlPsfRing *self);

/* Passes on the records of one core after another, oldest first. All needed bytes must be there. */
void tl_psf_ring_read(const TlPsfRing *self, TlPsfRecordFunc func, void *data);
