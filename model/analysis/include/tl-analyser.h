/* Analyses one trace as it grows. Each update goes on where the last one stopped, so its cost follows what is new.
 *
 * What a finished trace gives is exactly what tl_analysis_new() gives. While it grows, the 99th percentiles and the
 * median periods, with the jitter that is measured from those, may be of somewhat fewer samples than there are.
 *
 * One thread at a time may use it. */
#pragma once

#include "tl-analysis.h"

typedef enum {
    TL_ANALYSE_ALL,
    TL_ANALYSE_FOR_VERDICTS, /* without percentiles and marks, so that its memory does not grow with the trace */
} TlAnalysisScope;

typedef struct TlAnalyser TlAnalyser;

/* @rules may be NULL. */
TlAnalyser *tl_analyser_new(GArray *rules, TlAnalysisScope scope);
void tl_analyser_free(TlAnalyser *self);

/* Any snapshot will do: one of another trace, or an older one, is analysed from its start. Blocks. Returns NULL if it
 * was cancelled, or was outdated while the trace still grew. It can be used again after either. */
TlAnalysis *tl_analyser_update(TlAnalyser *self, TlSnapshot *snapshot, TlProgress *progress);

/* For a trace that is still loading, of which only the last update is wanted: does the work that this will not have to
 * do again. Cancelling @stop makes it return soon, and loses nothing. */
void tl_analyser_prepare(TlAnalyser *self, TlSnapshot *snapshot, const TlProgress *stop);

/* From now on, a verdict's misses and a finding's places leave out what ended before @time_ns, which must not go back.
 * They are still counted, and may still be the worst. */
void tl_analyser_list_from(TlAnalyser *self, int64_t time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlAnalyser, tl_analyser_free)
