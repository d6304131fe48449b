#include "tl-analyser.h"

struct TlAnalyser {
    GArray *rules;
    TlAnalysisScope scope;
    int64_t listed_from_ns;
};

TlAnalyser *tl_analyser_new(GArray *rules, TlAnalysisScope scope)
{
    return g_memdup2(&(TlAnalyser){ rules != NULL ? g_array_ref(rules) : NULL, scope, TL_TIME_MIN },
                     sizeof(TlAnalyser));
}

void tl_analyser_free(TlAnalyser *self)
{
    g_clear_pointer(&self->rules, g_array_unref);
    g_free(self);
}

TlAnalysis *tl_analyser_update(TlAnalyser *self, TlSnapshot *snapshot, TlProgress *progress)
{
    return tl_analysis_new(snapshot, self->rules, progress);
}

void tl_analyser_list_from(TlAnalyser *self, int64_t time_ns)
{
    self->listed_from_ns = time_ns;
}
