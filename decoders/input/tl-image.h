/* A target's memory, put together from lines of text that each give some bytes and their address. */
#pragma once

#include "tl-format.h"

typedef struct TlImage TlImage;

/* A hole of up to @most_hole_size bytes stands for missing lines: it is filled with zeros, so that what follows keeps
 * its place, and is a gap. A larger one lies between two regions of memory, and is closed. */
TlImage *tl_image_new(size_t most_hole_size);
void tl_image_free(TlImage *self);

/* Adds @size bytes at @address, from the line at @place. They replace what an earlier line gave. */
bool tl_image_add(TlImage *self, uint64_t address, const uint8_t *data, size_t size, TlPlace place, GError **error);

/* Adds @size bytes that repeat the last @period of those added. */
bool tl_image_repeat(TlImage *self, size_t period, uint64_t size, GError **error);

bool tl_image_is_empty(const TlImage *self);

/* Ends the adding. Unless @may_replace, it refuses lines that disagree about an address. */
bool tl_image_assemble(TlImage *self, bool may_replace, GError **error);

/* These are for an image that is assembled. */
TlHead tl_image_get_head(const TlImage *self);
bool tl_image_decode(const TlImage *self, TlDecoding *decoding, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlImage, tl_image_free)
