/* Decides which files of a capture stay: the last few, and those around a trigger. */
#pragma once

#include "tl-capture-file.h"
#include "tl-plan.h"

typedef struct {
    const TlPlan *plan;
    const GPtrArray *files; /* TlCaptureFile, oldest first */
    size_t n_passed;        /* have left the ring, one way or the other */
    int64_t kept_until_ns;  /* in the last part */
} TlRing;

/* Call it when a file has been added. */
void tl_ring_admit(TlRing *self);

/* Keeps the files of the last part that are within the margin of @range. Returns the one in which that starts, or the
 * nearest that is left. */
const TlCaptureFile *tl_ring_keep(TlRing *self, TlRange range);

/* Deletes what has left the ring, but no file that a trigger after @horizon_ns could want. */
void tl_ring_trim(TlRing *self, int64_t horizon_ns);
