/* Finds the seams of a PSF stream, from the headers and records that the decoder shows it in the order of the input.
 *
 * A seam lies between two sound records. It waits until no core is in an interrupt or about to block, since a header
 * cannot say so, and until the next file can find its times without what came before. */
#pragma once

#include "tl-decoding.h"
#include "tl-psf-timekeeper.h"

typedef struct TlPsfCutter TlPsfCutter;

/* Both are borrowed. @header is the decoder's, and changes with each header of the stream. */
TlPsfCutter *tl_psf_cutter_new(const TlDecoding *decoding, const TlPsfHeader *header);
void tl_psf_cutter_free(TlPsfCutter *self);

/* The header has been read from the @size bytes at @data. The records after it come from @timekeeper. */
void tl_psf_cutter_begin(TlPsfCutter *self, TlPsfTimekeeper *timekeeper, const uint8_t *data, size_t size);

void tl_psf_cutter_take(TlPsfCutter *self, int64_t ticks, const TlPsfRecord *record);
