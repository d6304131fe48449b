/* Decodes a file up to its first events, through whatever it is packed in, to learn what it is. */
#pragma once

#include "tl-decoding.h"

typedef struct {
    bool is_trace; /* it has events, or could have with an option or without a limit */
    bool begins_at_seam;
    bool is_archive;
} TlPeek;

/* @around gives the options, the cancellable and the counts for the limits, which this adds to. An archive is unpacked
 * whole if it has an `unpacked`, and only that can set @error. */
TlPeek tl_peek(const char *path, TlDecoding *around, GError **error);
