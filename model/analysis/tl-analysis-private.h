/* The stages of an analysis, each of which needs those before it. */
#pragma once

#include "tl-analysis.h"
#include "tl-pass.h"

/* Returns: (transfer full): a TlTiming for each task, and for each interrupt that occurred, in the order of their ids.
 */
GArray *tl_timing_list(const TlPass *pass);

/* Only takes on the checkpoints of those walks that nothing later in the trace sends back to their start. */
void tl_timing_prepare(const TlPass *pass, const TlProgress *stop);

/* Returns: (transfer full): a TlRegionTiming for each interval of @rules, which may be NULL, and each region with
 * calls. */
GArray *tl_regions_list(const TlPass *pass, const GArray *rules);

/* Returns: (transfer full): TlFinding, by kind and then by time. */
GArray *tl_findings_list(const TlPass *pass, const GArray *timings);

/* These take those lists into the cache and back. The regions must be of no rule. */
void tl_timings_store(GArray **timings, TlStore *store, const TlSnapshot *snapshot);
void tl_regions_store(GArray **regions, TlStore *store, const TlSnapshot *snapshot);
void tl_findings_store(GArray **findings, TlStore *store, const TlSnapshot *snapshot);

/* For a kind that is recorded: a translated sentence on why finding none is still no proof, or NULL if it is one. */
const char *tl_findings_explain_doubt(TlFindingKind kind, const TlPass *pass, const GArray *timings);

/* Returns: (transfer full): a TlVerdict for each rule of @analysis, into which they point. @whole_timings are those
 * that its findings were found with. */
GArray *tl_check_run(const TlPass *pass, const TlAnalysis *analysis, const GArray *whole_timings);

/* The verdict, without its misses, of a rule on one queue, heap or task's stack; or of one on a chain, which needs no
 * @subject. */
TlVerdict tl_check_probe(const TlAnalysis *analysis, const TlRule *rule, TlEntityId subject);

/* All stages. Returns NULL if it was cancelled or gave way. */
TlAnalysis *tl_analysis_run(const TlPass *pass, GArray *rules);
