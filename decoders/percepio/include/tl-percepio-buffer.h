/* What Percepio's two kinds of buffer share: a pointer that leads to them, and a marker at each end. */
#pragma once

#include "tl-buffer-format.h"

#define TL_PERCEPIO_BUFFER_SYMBOL "RecorderDataPtr"
#define TL_PERCEPIO_RING_MARKER "\x05\x06\x07\x08\x75\x76\x77\x78\xF5\xF6\xF7\xF8"
#define TL_PERCEPIO_CLASSIC_MARKER "\x01\x02\x03\x04\x71\x72\x73\x74\xF1\xF2\xF3\xF4"
#define TL_PERCEPIO_END_MARKER "\x0A\x0B\x0C\x0D\x71\x72\x73\x74\xF1\xF2\xF3\xF4"

/* @file holds the start of the buffer at @address. Appends the rest of its @size bytes, which include both markers. */
TlBufferResult tl_percepio_copy_rest(TlTargetMemory *memory, uint64_t address, uint64_t size, GByteArray *file);
