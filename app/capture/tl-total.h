/* Sums up the stretches of a recording, for a rule that no single stretch can decide: the least duration, the least
 * number of jobs, or a leak that is too slow to show in one. */
#pragma once

#include "tl-analysis.h"

typedef struct TlTotal TlTotal;

/* Returns NULL if @rule, which is borrowed, needs none. */
TlTotal *tl_total_new(const TlRule *rule);
void tl_total_free(TlTotal *self);

/* For each whole stretch, in order. They may overlap. */
void tl_total_add(TlTotal *self, const TlAnalysis *analysis);

/* If the recording ended here. It has no misses, and a leak never fails: the finding alone can tell that. Missing
 * events are not heeded, except that they might have been more jobs. */
TlVerdict tl_total_judge(const TlTotal *self);
