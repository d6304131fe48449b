/* One thread that works much longer than those which wait for it at barriers. A sum is of a barrier and a thread.
 *
 * The last to arrive need not be to blame, since it may have been kept waiting on the way. So the threads' work is
 * compared, which also needs no agreement between their clocks. */
#include "tl-findings-parallel.h"

#include "tl-evidence.h"
#include "tl-wait-sums.h"

#include <glib/gi18n.h>

typedef struct {
    TlEntityId task;
    int64_t busy_ns, waited_ns;
} Member;

static void note_arrival(const TlSearch *search, TlEntityId barrier, const TlInterval *wait)
{
    TlRange seen = tl_range_clip((TlRange){ wait->start_ns, wait->end_ns }, search->finder->snapshot->range);
    tl_finder_count(search->finder,
                    (TlFinding){ TL_FINDING_IMBALANCE, { barrier, search->subject }, .weight = tl_range_length(seen) });
}

static void search_arrivals(TlSearch *search)
{
    tl_search_waits(search, TL_ENTITY_IS_BARRIER, note_arrival);
}

/* The time in which all of them exist, so that a late start counts for nothing. It may end before it starts. */
static TlRange find_common_life(const TlSnapshot *snapshot, const TlFinding *sums, size_t n_sums)
{
    TlRange common = snapshot->range;
    for (size_t i = 0; i < n_sums; i++) {
        TlRange life = tl_task_get_life(snapshot, sums[i].entities[1]);
        common = (TlRange){ MAX(common.start_ns, life.start_ns), MIN(common.end_ns, life.end_ns) };
    }
    return common;
}

/* Ranks, whose barrier belongs to no process, wait for each other in any call. Among threads only the barrier counts,
 * less every wait outside @range, which may have been for it. */
static Member measure_member(const TlSnapshot *snapshot, const TlFinding *sum, TlRange range)
{
    TlEntityId task = sum->entities[1];
    int64_t inside_ns = tl_series_sum(&snapshot->entities[task].series, range).ns[TL_STATE_BLOCKED];
    int64_t outside_ns =
        tl_series_sum(&snapshot->entities[task].series, snapshot->range).ns[TL_STATE_BLOCKED] - inside_ns;
    bool is_rank = snapshot->entities[sum->entities[0]].parent == TL_NO_ENTITY;
    return (Member){ task, tl_snapshot_sum_busy_time(snapshot, task, range),
                     is_rank ? inside_ns : MAX(sum->total_weight - outside_ns, 0) };
}

static int compare_work(const void *a, const void *b)
{
    int64_t first = ((const Member *)a)->busy_ns;
    int64_t second = ((const Member *)b)->busy_ns;
    return (first > second) - (first < second);
}

static void judge_team(TlFinder *self, const TlFinding *sums, size_t n_sums)
{
    TlRange range = find_common_life(self->snapshot, sums, n_sums);
    if (n_sums < 2 || range.end_ns <= range.start_ns) {
        self->has_doubt = true;
        return;
    }
    g_autoptr(GArray) team = g_array_new(FALSE, FALSE, sizeof(Member));
    for (size_t i = 0; i < n_sums; i++)
        g_array_append_vals(team, (Member[]){ measure_member(self->snapshot, &sums[i], range) }, 1);
    g_array_sort(team, compare_work);
    size_t n_others = n_sums - 1;
    const Member *busiest = &g_array_index(team, Member, n_others);
    int64_t usual_ns = g_array_index(team, Member, n_others / 2).busy_ns;
    int64_t mean_wait_ns = 0;
    for (size_t i = 0; i < n_others; i++)
        mean_wait_ns += g_array_index(team, Member, i).waited_ns / (int64_t)n_others;
    TlFinding like = { TL_FINDING_IMBALANCE, { busiest->task }, .range = range, .weight = busiest->busy_ns - usual_ns };
    if (!tl_wait_sum_is_large(MIN(like.weight, mean_wait_ns), tl_range_length(range)))
        return;
    TlFinding *finding = tl_finder_report(self, like);
    if (finding != NULL)
        tl_finding_say(finding, _("%s worked for %s, and the others typically for %s. They waited %s on average."),
                       tl_finder_name(self, busiest->task), tl_duration_format(busiest->busy_ns).text,
                       tl_duration_format(usual_ns).text, tl_duration_format(mean_wait_ns).text);
}

void tl_find_imbalance(TlFinder *self, TlEntityId none G_GNUC_UNUSED)
{
    if (self->snapshot->doubts[TL_DOUBT_WAITS] == NULL)
        tl_finder_judge_waits(self, search_arrivals, judge_team);
}

const char *tl_doubt_imbalance(const TlPass *pass, const GArray *timings G_GNUC_UNUSED)
{
    return tl_wait_sums_explain_doubt(pass, tl_find_imbalance,
                                      _("The trace does not show the threads of a barrier side by side."));
}
