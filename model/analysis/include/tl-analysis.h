/* All that is worked out about a whole snapshot: timing, findings, and verdicts on rules. It never changes, so any
 * thread may read it. */
#pragma once

#include "tl-check.h"

typedef struct {
    TlSnapshot *snapshot;
    GArray *timings;          /* TlTiming of each task, and of each interrupt that occurred, by their ids */
    GArray *findings;         /* TlFinding, by kind and then by time */
    GArray *rules, *verdicts; /* a TlVerdict for each TlRule; NULL without rules */

    /* For drawing, without losses. from: the lane; value: true for a missed rule, false for a finding. */
    TlSpans marks;
    bool has_marks[2]; /* by that value */
    TlArena *arena;
} TlAnalysis;

/* @rules may be NULL. Blocks. Returns NULL if it was cancelled. */
TlAnalysis *tl_analysis_new(TlSnapshot *snapshot, GArray *rules, TlProgress *progress);

TlAnalysis *tl_analysis_ref(TlAnalysis *self);
void tl_analysis_unref(TlAnalysis *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlAnalysis, tl_analysis_unref)
