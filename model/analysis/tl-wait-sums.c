#include "tl-wait-sums.h"

/* A counterpart holds until the next, so the cursor leaps over the stretches in which the task waits for other things.
 */
void tl_search_waits(TlSearch *self, TlEntityFlags flags, TlWaitFunc func)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    const TlColumn *causes = &snapshot->entities[self->subject].counterparts;
    TlSeriesPlace *place = self->place;
    TlSeriesCursor cursor;
    tl_series_cursor_resume(&cursor, &snapshot->entities[self->subject].series, *place);
    for (size_t n_begun = 0;
         tl_search_is_settled(self, cursor.interval.end_ns) && tl_pass_keep_going(self->finder->pass);
         *place = tl_series_cursor_get_place(&cursor)) {
        n_begun = tl_column_count_until(causes, sizeof(TlCounterpart), n_begun, cursor.interval.start_ns);
        TlEntityId object = n_begun > 0 ? tl_column_get(causes, TlCounterpart, n_begun - 1)->entity : TL_NO_ENTITY;
        bool is_wanted = snapshot->entities[object].flags & flags;
        if (is_wanted && cursor.interval.state == TL_STATE_BLOCKED)
            func(self, object, &cursor.interval);
        if ((!is_wanted && n_begun == causes->length) || !tl_series_cursor_next(&cursor))
            return;
        if (!is_wanted)
            tl_series_cursor_advance(&cursor,
                                     MIN(tl_column_get(causes, TlCounterpart, n_begun)->time_ns, self->settled_ns) - 1);
    }
}

static int compare_subjects(const void *a, const void *b)
{
    return (int)((const TlFinding *)a)->entities[0] - (int)((const TlFinding *)b)->entities[0];
}

void tl_finder_judge_waits(TlFinder *self, void (*search)(TlSearch *search), TlJudgeFunc judge)
{
    const TlSnapshot *snapshot = self->snapshot;
    g_auto(TlFinder) finder = { self->pass, snapshot };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_TASK && snapshot->entities[id].counterparts.length > 0)
            tl_finder_search(&finder, (TlSearch){ search, id, tl_sampler_count_steps(snapshot, id),
                                                  .place_size = sizeof(TlSeriesPlace) });
    g_autoptr(GArray) sums = tl_finder_take_findings(&finder);
    g_array_sort(sums, compare_subjects);
    for (guint first = 0, end = 0; first < sums->len; first = end) {
        const TlFinding *run = &g_array_index(sums, TlFinding, first);
        while (end < sums->len && compare_subjects(run, &g_array_index(sums, TlFinding, end)) == 0)
            end++;
        judge(self, run, end - first);
    }
}

const char *tl_wait_sums_explain_doubt(const TlPass *pass, void (*find)(TlFinder *self, TlEntityId none),
                                       const char *reason)
{
    const char *const *doubts = pass->snapshot->doubts;
    static const TlDoubt heeded[] = { TL_DOUBT_WAITS, TL_DOUBT_SCALE, TL_DOUBT_SILENCE };
    for (size_t i = 0; i < G_N_ELEMENTS(heeded); i++)
        if (doubts[heeded[i]] != NULL)
            return doubts[heeded[i]];
    g_auto(TlFinder) finder = { pass, pass->snapshot };
    find(&finder, TL_NO_ENTITY);
    return finder.has_doubt ? reason : NULL;
}

TlRange tl_task_get_life(const TlSnapshot *snapshot, TlEntityId task)
{
    const TlSeries *series = &snapshot->entities[task].series;
    TlInterval first = tl_series_at(series, TL_TIME_MIN);
    TlRange life = { first.state == TL_STATE_NONE ? first.end_ns : TL_TIME_MIN,
                     series->latest.state == TL_STATE_NONE ? series->latest.since_ns : TL_TIME_MAX };
    return tl_range_clip(life, snapshot->range);
}
