/* Decodes a stream, asks for seams as the range comes near, and copies the bytes between two of them. */
#pragma once

#include "tl-excerpt.h"
#include "tl-part-list.h"
#include "tl-sink.h"

typedef struct {
    TlSink *sink;
    TlPartLabel label; /* for the preamble */
    TlCarried carried; /* for its notes; the heaps are added here */
    bool omits_heaps;

    /* Results */
    GArray *gaps;      /* gets the uint64_t offsets in the copy at which the link was down */
    bool has_preamble; /* if not, the copy begins where the stream does */
} TlCutting;

bool tl_scissors_cut(const TlExcerpt *excerpt, const TlParts *parts, TlCutting *cutting, GError **error);
