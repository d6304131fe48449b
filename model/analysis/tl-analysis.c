#include "tl-analysis-private.h"

#include "tl-kept-stages.h"
#include "tl-parallel.h"

#include <glib/gi18n.h>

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

static bool overlaps(TlRange a, TlRange b)
{
    return a.end_ns >= b.start_ns && a.start_ns <= b.end_ns;
}

/* Returns whether anything of it is left. Its sentence is about its worst place, so it says so if that is not. */
static bool narrow_finding(TlFinding *finding, TlRange range)
{
    GArray *places = finding->places;
    TlRange longest = { 0 };
    guint n_kept = 0;
    for (guint i = 0; i < places->len; i++) {
        TlRange place = g_array_index(places, TlRange, i);
        if (!overlaps(place, range))
            continue;
        longest = n_kept == 0 || tl_range_length(place) > tl_range_length(longest) ? place : longest;
        g_array_index(places, TlRange, n_kept++) = place;
    }
    g_array_set_size(places, n_kept);
    finding->count = MAX(n_kept, 1);
    if (overlaps(finding->range, range))
        return true;
    if (n_kept == 0)
        return false;
    g_autofree char *summary = finding->summary;
    finding->summary = g_strdup_printf(_("It is worst outside the range: %s"), summary);
    finding->range = longest;
    return true;
}

static void narrow_findings(GArray *findings, TlRange range)
{
    guint n_kept = 0;
    for (guint i = 0; i < findings->len; i++) {
        TlFinding finding = g_array_index(findings, TlFinding, i);
        bool stays = narrow_finding(&finding, range);
        g_array_index(findings, TlFinding, i) = stays ? g_array_index(findings, TlFinding, n_kept) : finding;
        if (stays)
            g_array_index(findings, TlFinding, n_kept++) = finding;
    }
    g_array_set_size(findings, n_kept); /* which frees the others */
}

typedef struct {
    TlAnalysis *analysis;
    const TlPass *pass;
    const GArray *rules;
    GArray *whole_timings;
} Stages;

/* Findings go by what is usual in the whole trace, so they are found there and then narrowed. */
static void analyse_tasks(Stages *stages)
{
    TlAnalysis *self = stages->analysis;
    const TlPass *pass = stages->pass;
    TlPass whole = *pass;
    whole.range = NULL;
    stages->whole_timings = tl_kept_timing_list(&whole);
    self->timings = pass->range != NULL ? tl_timing_list(pass) : g_array_ref(stages->whole_timings);
    if (pass->range != NULL) /* a finding lists only so many places, and earlier ones must not take them up */
        whole.listed_from_ns = self->range.start_ns;
    self->findings = tl_kept_findings_list(&whole, stages->whole_timings);
    if (pass->range != NULL)
        narrow_findings(self->findings, self->range);
}

static void run_stage(size_t index, void *data)
{
    Stages *stages = data;
    if (index == 0)
        analyse_tasks(stages);
    else
        stages->analysis->regions = tl_kept_regions_list(stages->pass, stages->rules);
}

TlAnalysis *tl_analysis_run(const TlPass *pass, GArray *rules)
{
    g_autoptr(TlAnalysis) self = g_atomic_rc_box_new0(TlAnalysis);
    self->snapshot = tl_snapshot_ref((TlSnapshot *)pass->snapshot);
    self->range = tl_pass_get_range(pass);
    self->arena = tl_arena_new();
    Stages stages = { self, pass, rules };
    tl_parallel_run(2, tl_pass_count_threads(pass), run_stage, &stages);
    g_autoptr(GArray) whole_timings = stages.whole_timings;
    if (tl_pass_gives_way(pass))
        return NULL;
    if (rules != NULL) {
        self->rules = g_array_ref(rules);
        self->verdicts = tl_check_run(pass, self, whole_timings);
    }
    if (!pass->is_for_verdicts)
        place_marks(self);
    return tl_progress_is_cancelled(pass->progress) ? NULL : g_steal_pointer(&self);
}

static bool is_whole(const TlSnapshot *snapshot, TlRange range)
{
    return range.start_ns <= snapshot->range.start_ns && range.end_ns >= snapshot->range.end_ns;
}

TlAnalysis *tl_analysis_new(TlSnapshot *snapshot, GArray *rules, TlProgress *progress)
{
    return tl_analysis_new_for_range(snapshot, rules, snapshot->range, progress);
}

TlAnalysis *tl_analysis_new_for_range(TlSnapshot *snapshot, GArray *rules, TlRange range, TlProgress *progress)
{
    TlPass pass = tl_pass_make_single(snapshot, progress);
    pass.range = is_whole(snapshot, range) ? NULL : &range;
    return tl_analysis_run(&pass, rules);
}

const char *tl_analysis_explain_missing(const TlAnalysis *self)
{
    return is_whole(self->snapshot, self->range) ? tl_check_explain_missing(self->snapshot)
                                                 : tl_check_explain_missing_in(self->snapshot, self->range);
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
    g_array_unref(self->regions);
    g_array_unref(self->timings);
    tl_arena_unref(self->arena);
    tl_snapshot_unref(self->snapshot);
}

void tl_analysis_unref(TlAnalysis *self)
{
    g_atomic_rc_box_release_full(self, clear);
}
