#include "tl-summary-private.h"

#include <glib/gi18n.h>

static void clear_line(void *data)
{
    TlSummaryLine *line = data;
    g_free(line->title);
    g_free(line->value);
    g_free(line->detail);
}

TlSummary *tl_summary_new(TlAnalysis *analysis, bool has_chains, const TlProgress *progress)
{
    TlSummary *self = g_new(TlSummary, 1);
    self->analysis = tl_analysis_ref(analysis);
    for (TlSummaryTopic topic = 0; topic < TL_N_SUMMARY_TOPICS; topic++) {
        self->lines[topic] = g_array_new(FALSE, FALSE, sizeof(TlSummaryLine));
        g_array_set_clear_func(self->lines[topic], clear_line);
    }
    if (analysis->snapshot->facts & TL_FACT_DUMP)
        tl_summary_add_end(self);
    tl_summary_add_problems(self);
    tl_summary_add_extremes(self);
    if (has_chains)
        tl_summary_add_slowest_chain(self, progress);
    return self;
}

void tl_summary_free(TlSummary *self)
{
    for (TlSummaryTopic topic = 0; topic < TL_N_SUMMARY_TOPICS; topic++)
        g_array_unref(self->lines[topic]);
    tl_analysis_unref(self->analysis);
    g_free(self);
}

const char *tl_summary_topic_get_title(TlSummaryTopic topic)
{
    static const char *const titles[] = {
        [TL_SUMMARY_LAST_LINES] = N_("Last Log Lines"), [TL_SUMMARY_LAST_STATES] = N_("When the Dump Ends"),
        [TL_SUMMARY_PROBLEMS] = N_("Problems"),         [TL_SUMMARY_SLOWEST] = N_("Slowest Responses"),
        [TL_SUMMARY_BUSIEST] = N_("Busiest"),           [TL_SUMMARY_MEMORY] = N_("Tightest Memory"),
    };
    return _(titles[topic]);
}
