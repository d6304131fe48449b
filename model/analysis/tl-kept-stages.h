/* The long stages of an analysis, taken from the cache if the trace is there, and else worked out and kept. They give
 * what the functions in tl-analysis-private.h give. */
#pragma once

#include "tl-pass.h"

GArray *tl_kept_timing_list(const TlPass *pass);
GArray *tl_kept_regions_list(const TlPass *pass, const GArray *rules);
GArray *tl_kept_findings_list(const TlPass *pass, const GArray *timings);
