/* Locks for which tasks wait again and again. Each sum is of a lock, and then of one of three things. */
#include "tl-findings-parallel.h"

#include "tl-wait-sums.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

/* Where a sum has its task. */
enum {
    HOLDER = 1, /* the time that it kept others waiting */
    WAITER,     /* its waits behind a known holder */
    UNSURE,     /* its other waiting: behind no known holder, or without an end */
};

enum {
    FEWEST_WAITS = 8,
    FEWEST_LONG_WAITS = 3,    /* that together last half of a life */
    LEAST_PART_FOR_EACH = 20, /* of a life, for each waiter on average */
    MOST_PROBES = 32,         /* for the holders during one wait; one that holds for less stands for its neighbours */
};

static TlFinding make_sum(TlEntityId lock, size_t role, TlEntityId task, int64_t ns)
{
    TlFinding sum = { TL_FINDING_LOCK_CONTENTION, { lock }, .weight = ns };
    sum.entities[role] = task;
    return sum;
}

/* Returns how much of @wait lies behind known holders. */
static int64_t blame_holders(const TlSearch *search, TlEntityId lock, TlRange wait)
{
    TlSeriesCursor holds;
    tl_series_cursor_init(&holds, tl_lock_get_holders(search->finder->snapshot, lock), wait.start_ns);
    int64_t held_ns = 0;
    for (int64_t time_ns = wait.start_ns, next_ns; time_ns < wait.end_ns; time_ns = next_ns) {
        tl_series_cursor_advance(&holds, time_ns);
        next_ns = MIN(MAX(holds.interval.end_ns, time_ns + tl_range_length(wait) / MOST_PROBES), wait.end_ns);
        if (holds.interval.state == TL_REGION_NONE || holds.interval.value == search->subject)
            continue;
        tl_finder_count(search->finder, make_sum(lock, HOLDER, (TlEntityId)holds.interval.value, next_ns - time_ns));
        held_ns += next_ns - time_ns;
    }
    return held_ns;
}

static void note_wait(const TlSearch *search, TlEntityId lock, const TlInterval *wait)
{
    const TlSnapshot *snapshot = search->finder->snapshot;
    if (snapshot->entities[lock].flags & TL_ENTITY_IS_LOCK &&
        tl_wait_find_lock(snapshot, search->subject, wait) == TL_NO_ENTITY)
        return;
    TlRange seen = tl_range_clip((TlRange){ wait->start_ns, wait->end_ns }, snapshot->range);
    bool ends = tl_series_at(&snapshot->entities[search->subject].series, wait->end_ns).state > TL_STATE_UNKNOWN &&
                wait->end_ns <= snapshot->range.end_ns;
    bool is_behind_holder = ends && blame_holders(search, lock, seen) > tl_range_length(seen) / 2;
    TlFinding sum = make_sum(lock, is_behind_holder ? WAITER : UNSURE, search->subject, tl_range_length(seen));
    sum.range = seen;
    if (is_behind_holder)
        tl_finder_report(search->finder, sum);
    else
        tl_finder_count(search->finder, sum);
}

/* A stall is a wait for a disk where the scheduler is traced. Among a program's own calls, it is one for a lock whose
 * holders are not known. */
static TlEntityFlags get_lock_flags(const TlSnapshot *snapshot)
{
    return TL_ENTITY_IS_LOCK | (snapshot->facts & TL_FACT_SCHEDULING ? 0 : TL_ENTITY_IS_STALL);
}

static void search_waits(TlSearch *search)
{
    tl_search_waits(search, get_lock_flags(search->finder->snapshot), note_wait);
}

typedef struct {
    uint64_t n_waits, n_waiters;
    int64_t total_ns;
    TlRange lives; /* from the first waiter's start to the last one's end */
} Waiting;

static void add_up(Waiting *all, const TlSnapshot *snapshot, const TlFinding *sums, size_t n_sums, size_t role)
{
    uint64_t n_waiters = 0;
    for (const TlFinding *sum = sums; sum < sums + n_sums; sum++) {
        if (sum->entities[role] == TL_NO_ENTITY)
            continue;
        TlRange life = tl_task_get_life(snapshot, sum->entities[role]);
        all->lives = all->n_waits == 0
                         ? life
                         : (TlRange){ MIN(all->lives.start_ns, life.start_ns), MAX(all->lives.end_ns, life.end_ns) };
        all->n_waits += sum->count;
        all->total_ns += MIN(sum->total_weight, INT64_MAX - all->total_ns);
        n_waiters++;
    }
    all->n_waiters = MAX(all->n_waiters, n_waiters);
}

static bool is_contended(const Waiting *all)
{
    int64_t life_ns = tl_range_length(all->lives);
    bool recurs = all->n_waits >= FEWEST_WAITS || (all->n_waits >= FEWEST_LONG_WAITS && all->total_ns >= life_ns / 2);
    return recurs && tl_wait_sum_is_large(all->total_ns, life_ns) &&
           all->total_ns / (int64_t)MAX(all->n_waiters, 1) >= life_ns / LEAST_PART_FOR_EACH;
}

static TlEntityId find_worst_holder(const TlFinding *sums, size_t n_sums)
{
    const TlFinding *worst = NULL;
    for (const TlFinding *sum = sums; sum < sums + n_sums; sum++)
        if (sum->entities[HOLDER] != TL_NO_ENTITY && (worst == NULL || sum->total_weight > worst->total_weight))
            worst = sum;
    return worst != NULL ? worst->entities[HOLDER] : TL_NO_ENTITY;
}

static void judge_lock(TlFinder *self, const TlFinding *sums, size_t n_sums)
{
    Waiting all = { 0 };
    add_up(&all, self->snapshot, sums, n_sums, WAITER);
    if (!is_contended(&all)) {
        add_up(&all, self->snapshot, sums, n_sums, UNSURE);
        self->has_doubt |= is_contended(&all);
        return;
    }
    TlEntityId lock = sums->entities[0];
    TlEntityId holder = find_worst_holder(sums, n_sums);
    TlFinding *finding = NULL;
    for (const TlFinding *sum = sums; sum < sums + n_sums; sum++)
        if (sum->entities[WAITER] != TL_NO_ENTITY)
            finding = tl_finder_add_sum(self, (TlFinding){ sum->kind,
                                                           { holder, lock },
                                                           sum->count,
                                                           sum->range,
                                                           sum->weight,
                                                           sum->total_weight,
                                                           .places = sum->places });
    if (finding == NULL)
        return;
    tl_finding_sort_places(finding);
    tl_finding_say(finding, _("Tasks waited %s in all, and up to %s at a time, for %s. %s kept them waiting longest."),
                   tl_duration_format(all.total_ns).text, tl_duration_format(finding->weight).text,
                   tl_finder_name(self, lock), tl_finder_name(self, holder));
}

/* The builder's totals spare most traces the walk. */
static bool has_long_lock_waits(const TlSnapshot *snapshot)
{
    g_autofree TlTally *tallies = tl_waits_dup_tallies(snapshot);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].flags & get_lock_flags(snapshot) && tallies[id].total >= TL_LEAST_WAIT_SUM_NS)
            return true;
    return false;
}

void tl_find_contention(TlFinder *self, TlEntityId none G_GNUC_UNUSED)
{
    if (has_long_lock_waits(self->snapshot))
        tl_finder_judge_waits(self, search_waits, judge_lock);
}

const char *tl_doubt_contention(const TlPass *pass, const GArray *timings G_GNUC_UNUSED)
{
    for (TlEntityId id = 1; id < pass->snapshot->n_entities; id++)
        if (pass->snapshot->entities[id].flags & TL_ENTITY_HIDES_WAITS)
            return _("The trace does not tell waiting for a critical section from working in it.");
    return tl_wait_sums_explain_doubt(
        pass, tl_find_contention,
        _("Tasks waited long for a lock, and the trace does not show who held it, or how the waits ended."));
}
