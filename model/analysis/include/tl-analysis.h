/* All that is worked out about a snapshot or a range of it: timing, findings, and verdicts on rules. It never changes,
 * so any thread may read it. */
#pragma once

#include "tl-check.h"

typedef struct {
    TlSnapshot *snapshot;
    TlRange range;            /* that it is of */
    GArray *timings;          /* TlTiming of each task, and of each interrupt that occurred, by their ids */
    GArray *regions;          /* TlRegionTiming of the intervals of the rules, then of each region with calls */
    GArray *findings;         /* TlFinding, by kind and then by time */
    GArray *rules, *verdicts; /* a TlVerdict for each TlRule; NULL without rules */

    /* For drawing, without losses. from: the lane; value: true for a missed rule, false for a finding. */
    TlSpans marks;
    bool has_marks[2]; /* by that value */
    TlArena *arena;
} TlAnalysis;

/* @rules may be NULL. Blocks. Returns NULL if it was cancelled. */
TlAnalysis *tl_analysis_new(TlSnapshot *snapshot, GArray *rules, TlProgress *progress);

/* The same for the samples that begin in @range, and the findings that have a place in it. */
TlAnalysis *tl_analysis_new_for_range(TlSnapshot *snapshot, GArray *rules, TlRange range, TlProgress *progress);

/* Why its range may lack events, as a translated sentence; or NULL. */
const char *tl_analysis_explain_missing(const TlAnalysis *self);

/* Returns: (transfer full): the text of a rules file that this trace passes with some room, unless it lost events. */
char *tl_rules_propose(const TlAnalysis *analysis);

TlAnalysis *tl_analysis_ref(TlAnalysis *self);
void tl_analysis_unref(TlAnalysis *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlAnalysis, tl_analysis_unref)
