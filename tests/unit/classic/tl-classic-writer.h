/* Writes recorder snapshots for tests. Change the settings, add slots, then make the image.
 *
 * The table has the tasks "A", "B" and "IDLE" with the priorities 3, 2 and 0, the interrupts "Timer" and "Uart", the
 * mutex "Lock", and a queue without a name. */
#pragma once

#include "tl-test.h"

typedef struct {
    bool big_endian, has_wide_handles, has_old_header, has_wrapped, has_floats;
    uint32_t frequency_hz, last_seconds, last_ticks;
    size_t oldest_place; /* in a buffer that has wrapped: where the first slot goes */
    const char *error;
    GByteArray *slots, *symbols;
} TlClassicWriter;

/* The timer counts nanoseconds. */
TlClassicWriter tl_classic_writer_new(void);
void tl_classic_writer_clear(TlClassicWriter *self);

/* Returns the symbol's index. */
unsigned tl_classic_write_symbol(TlClassicWriter *self, const char *text, unsigned channel);

void tl_classic_write_slot(TlClassicWriter *self, unsigned code, unsigned byte, unsigned half);
void tl_classic_write_bytes(TlClassicWriter *self, unsigned code, unsigned first, unsigned second, unsigned last);

/* Adds to the slots, for the arguments of a message. */
void tl_classic_write_uint(TlClassicWriter *self, uint64_t value, size_t size);

GByteArray *tl_classic_writer_dup_image(const TlClassicWriter *self);

/* The test fails on a refusal, or if pieces give another trace than the whole. */
TlSnapshot *tl_classic_writer_decode(const TlClassicWriter *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlClassicWriter, tl_classic_writer_clear)
