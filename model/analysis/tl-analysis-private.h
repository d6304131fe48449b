/* The stages of an analysis, each of which needs those before it. */
#pragma once

#include "tl-analysis.h"
#include "tl-pass.h"

/* Returns: (transfer full): a TlTiming for each task, and for each interrupt that occurred, in the order of their ids.
 */
GArray *tl_timing_list(const TlPass *pass);

/* Returns: (transfer full): TlFinding, by kind and then by time. */
GArray *tl_findings_list(const TlPass *pass, const GArray *timings);

/* For a kind that is recorded: a translated sentence on why finding none is still no proof, or NULL if it is one. */
const char *tl_findings_explain_doubt(TlFindingKind kind, const TlPass *pass, const GArray *timings);

/* Returns: (transfer full): a TlVerdict for each rule. They point into @rules and @findings. */
GArray *tl_check_run(const TlPass *pass, const GArray *rules, const GArray *timings, const GArray *findings);

/* All of those. Returns NULL if it was cancelled. */
TlAnalysis *tl_analysis_run(const TlPass *pass, GArray *rules);
