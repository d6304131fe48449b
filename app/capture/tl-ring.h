/* Decides which files of a capture stay: the last few, those around a trigger, and those that the triggers could not
 * judge. Only the disk bounds the last two kinds. */
#pragma once

#include "tl-capture-file.h"
#include "tl-plan.h"

typedef struct {
    const TlPlan *plan;
    const GPtrArray *files; /* TlCaptureFile, oldest first */
    size_t n_passed;        /* have left the ring, one way or the other */
    int64_t disorder_ns;    /* how late an event has come at most, and so how far from its time's file it may lie */

    /* In the last recording */
    int64_t kept_until_ns, doubted_until_ns;
    const char *doubt;

    /* Files that have left the ring, and stay only because of a doubt */
    size_t n_spared;
    const TlCaptureFile *first_spared;
} TlRing;

TlRing tl_ring_make(const TlPlan *plan, const GPtrArray *files);

/* Call it when a file has been added. */
void tl_ring_admit(TlRing *self);

/* Keeps the files of the last recording that are within the margin of @range. Returns the one in which that starts, or
 * the nearest that is left. */
const TlCaptureFile *tl_ring_keep(TlRing *self, TlRange range);

/* The same for what the triggers could not judge, with sentences on why. */
void tl_ring_spare(TlRing *self, TlRange range, const char *doubt);

/* The last recording's times are about to be read anew. With triggers, its files so far then stay. */
void tl_ring_change_clock(TlRing *self);

/* Deletes what has left the ring, but no file that a trigger after @horizon_ns could want. */
void tl_ring_trim(TlRing *self, int64_t horizon_ns);
