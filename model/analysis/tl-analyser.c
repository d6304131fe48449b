#include "tl-analyser.h"

#include "tl-analysis-private.h"

#define MOST_MARGIN_STEP_NS INT64_C(1000000000)

enum {
    NEAR_PARTS = 8, /* of the trace */
};

struct TlAnalyser {
    GArray *rules;
    TlPass pass;
    TlSnapshot *snapshot; /* of the last update */
    int64_t margin_ns;    /* from where things are taken to be settled to the trace's end */
};

TlAnalyser *tl_analyser_new(GArray *rules, TlAnalysisScope scope)
{
    TlAnalyser *self = g_new0(TlAnalyser, 1);
    self->rules = rules != NULL ? g_array_ref(rules) : NULL;
    self->pass = (TlPass){ .checkpoints = tl_checkpoints_new(),
                           .settled_ns = TL_TIME_MIN,
                           .is_for_verdicts = scope == TL_ANALYSE_FOR_VERDICTS,
                           .listed_from_ns = TL_TIME_MIN };
    return self;
}

void tl_analyser_free(TlAnalyser *self)
{
    g_hash_table_unref(self->pass.checkpoints);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_clear_pointer(&self->rules, g_array_unref);
    g_free(self);
}

static void start_over(TlAnalyser *self)
{
    g_hash_table_remove_all(self->pass.checkpoints);
    self->pass.settled_ns = TL_TIME_MIN;
}

/* A trace that often changes its recent past gets a wider margin, so that it is not replayed each time. The margin
 * grows by steps, since a single change that reaches far should not make every later update slow. */
static void heed_revisions(TlAnalyser *self, const TlSnapshot *snapshot)
{
    int64_t agreed_ns = tl_snapshot_find_agreement(snapshot, self->snapshot);
    if (agreed_ns >= self->pass.settled_ns && agreed_ns > TL_TIME_MIN)
        return;
    start_over(self);
    TlRange range = self->snapshot->range;
    int64_t reach_ns = range.end_ns - MAX(agreed_ns, range.start_ns);
    if (reach_ns < tl_range_length(range) / NEAR_PARTS)
        self->margin_ns = MAX(self->margin_ns, MIN(2 * reach_ns, 2 * self->margin_ns + MOST_MARGIN_STEP_NS));
}

static void move_on(TlAnalyser *self, TlSnapshot *snapshot, TlProgress *progress)
{
    g_autoptr(TlSnapshot) earlier = self->snapshot;
    if (earlier != NULL)
        heed_revisions(self, snapshot);
    self->snapshot = tl_snapshot_ref(snapshot);
    self->pass.snapshot = snapshot;
    self->pass.progress = progress;
    self->pass.settled_ns = MAX(self->pass.settled_ns, snapshot->range.end_ns - self->margin_ns);
}

void tl_analyser_prepare(TlAnalyser *self, TlSnapshot *snapshot, const TlProgress *stop)
{
    move_on(self, snapshot, NULL);
    g_array_unref(tl_regions_list(&self->pass, self->rules));
    tl_timing_prepare(&self->pass, stop);
}

TlAnalysis *tl_analyser_update(TlAnalyser *self, TlSnapshot *snapshot, TlProgress *progress)
{
    move_on(self, snapshot, progress);
    TlAnalysis *analysis = tl_analysis_run(&self->pass, self->rules);
    if (tl_progress_is_cancelled(progress) || snapshot->is_finished)
        start_over(self);
    return analysis;
}

void tl_analyser_list_from(TlAnalyser *self, int64_t time_ns)
{
    self->pass.listed_from_ns = time_ns;
}
