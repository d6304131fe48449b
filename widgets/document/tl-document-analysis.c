/* A document's analysis, and the ways from it to the timeline. */
#include "tl-document-private.h"

#define FINDING_MARGIN 0.2

typedef struct {
    TlSnapshot *snapshot;
    GArray *rules;
    char *title;
} Request;

static Request *request_new(TlSnapshot *snapshot, GArray *rules, const char *title)
{
    Request request = { tl_snapshot_ref(snapshot), rules != NULL ? g_array_ref(rules) : NULL, g_strdup(title) };
    return g_memdup2(&request, sizeof request);
}

static void request_free(void *data)
{
    Request *self = data;
    tl_snapshot_unref(self->snapshot);
    g_clear_pointer(&self->rules, g_array_unref);
    g_free(self->title);
    g_free(self);
}

static void *analyse(const void *data, TlProgress *progress)
{
    const Request *request = data;
    return tl_analysis_new(request->snapshot, request->rules, progress);
}

static void on_analysed(void *owner, const void *data, void *analysis)
{
    TlDocument *self = owner;
    const Request *request = data;
    TlAnalysis **place = request->title != NULL ? &self->baseline : &self->analysis;
    g_autoptr(TlAnalysis) old = *place;
    *place = analysis;
    if (request->title != NULL) {
        g_free(self->baseline_title);
        self->baseline_title = g_strdup(request->title);
    }
    tl_document_announce(self, TL_CHANGED_ANALYSIS);
}

void tl_document_init_analysis(TlDocument *self)
{
    static const TlWorkerFuncs funcs = { analyse, on_analysed, request_free, (GDestroyNotify)tl_analysis_unref };
    self->analyst = tl_worker_new(&funcs, self);
    self->baseline_analyst = tl_worker_new(&funcs, self);
}

void tl_document_clear_analysis(TlDocument *self)
{
    tl_worker_free(self->analyst);
    tl_worker_free(self->baseline_analyst);
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    g_clear_pointer(&self->baseline, tl_analysis_unref);
    g_clear_pointer(&self->rules, g_array_unref);
    g_free(self->baseline_title);
}

void tl_document_follow_with_analysis(TlDocument *self, bool is_new_reading)
{
    if (is_new_reading) {
        tl_worker_cancel(self->analyst);
        g_clear_pointer(&self->analysis, tl_analysis_unref);
    }
    if (self->is_live)
        tl_worker_queue(self->analyst, request_new(self->snapshot, self->rules, NULL));
}

void tl_document_analyse(TlDocument *self)
{
    self->is_analysis_cancelled = false;
    tl_worker_start(self->analyst, request_new(self->snapshot, self->rules, NULL));
    tl_document_announce(self, TL_CHANGED_ANALYSIS);
}

void tl_document_cancel_analysis(TlDocument *self)
{
    self->is_analysis_cancelled = true;
    tl_worker_cancel(self->analyst);
    g_clear_pointer(&self->analysis, tl_analysis_unref);
    tl_document_announce(self, TL_CHANGED_ANALYSIS);
}

double tl_document_get_analysis_progress(TlDocument *self)
{
    return self->is_live ? -1 : tl_worker_get_progress(self->analyst);
}

bool tl_document_is_analysis_cancelled(TlDocument *self)
{
    return self->is_analysis_cancelled;
}

TlAnalysis *tl_document_get_analysis(TlDocument *self)
{
    return self->analysis;
}

void tl_document_set_rules(TlDocument *self, GArray *rules)
{
    g_clear_pointer(&self->rules, g_array_unref);
    self->rules = rules != NULL ? g_array_ref(rules) : NULL;
    if (self->snapshot != NULL)
        tl_document_analyse(self);
}

void tl_document_set_baseline(TlDocument *self, TlSnapshot *snapshot, const char *title)
{
    tl_worker_start(self->baseline_analyst, request_new(snapshot, NULL, title));
}

const TlAnalysis *tl_document_get_baseline(TlDocument *self, const char **title)
{
    *title = self->baseline_title;
    return self->baseline;
}

static TlEntityId find_telling_lane(const TlSnapshot *snapshot, const TlFinding *finding, TlEntityId id)
{
    TlEntityKind kind = finding->kind == TL_FINDING_STACK_LOW ? TL_ENTITY_STACK_LANE : TL_ENTITY_HOLDER_LANE;
    TlEntityId lane = tl_snapshot_next_lane(snapshot, id, kind, TL_NO_ENTITY);
    return lane != TL_NO_ENTITY ? lane : tl_item_for_entity(snapshot, id).lane;
}

void tl_document_go_to_finding(TlDocument *self, const TlFinding *finding, TlRange place)
{
    const TlSnapshot *snapshot = self->snapshot;
    tl_document_dismiss_lanes(self);
    for (size_t i = 0; i < TL_FINDING_MOST_ENTITIES; i++)
        tl_document_summon(self, find_telling_lane(snapshot, finding, finding->entities[i]));
    TlEntityId first = find_telling_lane(snapshot, finding, finding->entities[0]);
    TlItem item = tl_item_for_moment(snapshot, first, place.start_ns);
    TlJob job;
    if (finding->kind == TL_FINDING_LOST_EVENTS)
        item = tl_item_find_loss(snapshot, place.start_ns, 0);
    else if (finding->kind == TL_FINDING_SCHEDULER_HELD && tl_job_find(snapshot, first, place.end_ns, &job, NULL))
        item = tl_item_for_sample(&(TlSample){ TL_METRIC_RESPONSE, first, tl_range_length(job.range), job.range });
    tl_document_select(self, item);
    if (finding->kind == TL_FINDING_INTERRUPT_STORM || finding->kind == TL_FINDING_HEAP_GROWTH)
        tl_document_set_measure(self, place);
    if (tl_range_length(place) > 0)
        tl_document_set_viewport(self, tl_viewport_around(place, FINDING_MARGIN));
    else
        tl_document_reveal(self, place);
}

bool tl_document_step_worst(TlDocument *self, int step)
{
    TlEntityId subject = tl_snapshot_get_subject(self->snapshot, self->selection.lane);
    const TlTiming *timing = self->analysis != NULL ? tl_timing_find(self->analysis->timings, subject) : NULL;
    if (timing == NULL || timing->worst->len == 0)
        return false;
    guint rank = self->selection.kind == TL_ITEM_SAMPLE ? tl_timing_find_rank(timing, self->selection.range) : 0;
    guint index = rank > 0 ? (rank - 1 + timing->worst->len + step) % timing->worst->len : 0;
    tl_document_go_to(self, tl_item_for_sample(&g_array_index(timing->worst, TlSample, index)));
    return true;
}
