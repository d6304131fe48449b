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
} TlRecorderWriter;

/* The timer counts nanoseconds. */
TlRecorderWriter tl_recorder_writer_new(void);
void tl_recorder_writer_clear(TlRecorderWriter *self);

/* Returns the symbol's index. */
unsigned tl_recorder_write_symbol(TlRecorderWriter *self, const char *text, unsigned channel);

void tl_recorder_write_slot(TlRecorderWriter *self, unsigned code, unsigned byte, unsigned half);
void tl_recorder_write_bytes(TlRecorderWriter *self, unsigned code, unsigned first, unsigned second, unsigned last);

/* Adds to the slots, for the arguments of a message. */
void tl_recorder_write_uint(TlRecorderWriter *self, uint64_t value, size_t size);

GByteArray *tl_recorder_writer_dup_image(const TlRecorderWriter *self);

/* The test fails on a refusal, or if pieces give another trace than the whole. */
TlSnapshot *tl_recorder_writer_decode(const TlRecorderWriter *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlRecorderWriter, tl_recorder_writer_clear)
