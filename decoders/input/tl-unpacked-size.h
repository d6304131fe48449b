/* The limit on what a file may unpack to, over all its layers. */
#pragma once

#include "tl-decoding.h"

/* Counts @size more bytes. Returns false past the limit, which grows with `n_packed`. */
bool tl_unpacked_size_add(TlDecoding *decoding, uint64_t size, GError **error);
