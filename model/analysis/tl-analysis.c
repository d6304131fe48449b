#include "tl-analysis-private.h"

static void list_findings(const TlAnalysis *self, GArray *marks)
{
    for (guint i = 0; i < self->findings->len; i++) {
        const TlFinding *finding = &g_array_index(self->findings, TlFinding, i);
        for (guint j = 0; j < finding->places->len && finding->kind != TL_FINDING_LOST_EVENTS; j++) {
            TlRange place = g_array_index(finding->places, TlRange, j);
            g_array_append_vals(marks, &(TlSpan){ place.start_ns, place.end_ns, finding->entities[0] }, 1);
        }
    }
}

static void list_misses(const TlAnalysis *self, GArray *marks)
{
    for (guint i = 0; self->verdicts != NULL && i < self->verdicts->len; i++) {
        const GArray *misses = g_array_index(self->verdicts, TlVerdict, i).misses;
        for (guint j = 0; j < misses->len; j++) {
            const TlSample *miss = &g_array_index(misses, TlSample, j);
            if (miss->lane != TL_NO_ENTITY)
                g_array_append_vals(
                    marks, &(TlSpan){ miss->range.start_ns, miss->range.end_ns, miss->lane, .value = true }, 1);
        }
    }
}

static int compare_ends(const void *a, const void *b)
{
    int64_t first = ((const TlSpan *)a)->end_ns;
    int64_t second = ((const TlSpan *)b)->end_ns;
    return (first > second) - (first < second);
}

static void place_marks(TlAnalysis *self)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(TlSpan));
    list_findings(self, marks);
    list_misses(self, marks);
    g_array_sort(marks, compare_ends);
    for (guint i = 0; i < marks->len; i++) {
        tl_spans_append(&self->marks, self->arena, &g_array_index(marks, TlSpan, i));
        self->has_marks[g_array_index(marks, TlSpan, i).value] = true;
    }
}

TlAnalysis *tl_analysis_run(const TlPass *pass, GArray *rules)
{
    g_autoptr(TlAnalysis) self = g_atomic_rc_box_new0(TlAnalysis);
    self->snapshot = tl_snapshot_ref((TlSnapshot *)pass->snapshot);
    self->arena = tl_arena_new();
    self->timings = tl_timing_list(pass);
    self->findings = tl_findings_list(pass, self->timings);
    if (rules != NULL) {
        self->rules = g_array_ref(rules);
        self->verdicts = tl_check_run(pass, rules, self->timings, self->findings);
    }
    if (!pass->is_for_verdicts)
        place_marks(self);
    return tl_progress_is_cancelled(pass->progress) ? NULL : g_steal_pointer(&self);
}

TlAnalysis *tl_analysis_new(TlSnapshot *snapshot, GArray *rules, TlProgress *progress)
{
    TlPass pass = tl_pass_make_single(snapshot, progress);
    return tl_analysis_run(&pass, rules);
}

TlAnalysis *tl_analysis_ref(TlAnalysis *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlAnalysis *self = data;
    g_clear_pointer(&self->verdicts, g_array_unref);
    g_clear_pointer(&self->rules, g_array_unref);
    g_array_unref(self->findings);
    g_array_unref(self->timings);
    tl_arena_unref(self->arena);
    tl_snapshot_unref(self->snapshot);
}

void tl_analysis_unref(TlAnalysis *self)
{
    g_atomic_rc_box_release_full(self, clear);
}
