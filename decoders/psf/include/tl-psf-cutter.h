/* Finds the seams of a PSF stream. The decoder hands it the headers and records in place of interpreting them.
 *
 * A seam lies between two sound records. It waits until no core is in an interrupt or about to block, since a header
 * cannot say so, and until the next file can find its times without what came before. */
#pragma once

#include "tl-decoding.h"
#include "tl-psf-timekeeper.h"
#include "tl-seam.h"

typedef struct TlPsfCutter TlPsfCutter;

/* Both are borrowed. */
TlPsfCutter *tl_psf_cutter_new(const TlDecoding *decoding, TlSeamRequest *request);
void tl_psf_cutter_free(TlPsfCutter *self);

/* @header is borrowed, and was read from the @size bytes at @data. Returns what the records after it are pushed into,
 * which must be flushed before the next header. */
TlPsfTimekeeper *tl_psf_cutter_begin(TlPsfCutter *self, const TlPsfHeader *header, const uint8_t *data, size_t size);
