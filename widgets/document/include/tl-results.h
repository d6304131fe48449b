/* A document's analysis, kept up with its trace on a thread; and the earlier trace with which that is compared. */
#pragma once

#include "tl-analysis.h"
#include "tl-rules-file.h"

#include <glib-object.h>

#define TL_TYPE_RESULTS (tl_results_get_type())
G_DECLARE_FINAL_TYPE(TlResults, tl_results, TL, RESULTS, GObject)

/* For the document. A new trace drops the analysis, and ends a cancellation. */
void tl_results_set_snapshot(TlResults *self, TlSnapshot *snapshot, bool is_new_trace);

/* NULL until there is one. Its snapshot may be an earlier one of the same trace. */
TlAnalysis *tl_results_get_analysis(TlResults *self);

/* Its rules are set here whenever it has been read. */
TlRulesFile *tl_results_get_rules_file(TlResults *self);

/* @rules may be NULL. Ends a cancellation. */
void tl_results_set_rules(TlResults *self, GArray *rules);

/* Measures an interval besides those of the rules, in place of an earlier one of that name. */
void tl_results_add_interval(TlResults *self, const char *name, const char *from, const char *to);

/* While cancelled there is no analysis, and none is being made. */
bool tl_results_is_cancelled(TlResults *self);
void tl_results_set_cancelled(TlResults *self, bool is_cancelled);

/* From 0 to 1; negative unless the trace is finished and still being analysed. */
double tl_results_get_progress(TlResults *self);

/* There is no baseline until it has been analysed. */
TlAnalysis *tl_results_get_baseline(TlResults *self, const char **title);
void tl_results_set_baseline(TlResults *self, TlSnapshot *snapshot, const char *title);
