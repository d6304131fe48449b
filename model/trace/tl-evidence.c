#include "tl-evidence.h"

#include <glib/gi18n.h>

enum {
    MOST_LOSSES_SEARCHED = 16,
};

bool tl_loss_find_start(const TlSnapshot *snapshot, TlRange range, int64_t *start_ns)
{
    const TlSpans *losses = &snapshot->losses;
    size_t length = tl_spans_get_length(losses);
    size_t i = length > 0 && range.start_ns <= range.end_ns ? tl_spans_find(losses, 0, range) : length;
    if (i == length)
        return false;
    /* Losses are in the order of their ends, so another CPU's may come later and yet begin earlier. */
    for (int n_left = MOST_LOSSES_SEARCHED; i < length; i = tl_spans_find(losses, i + 1, range)) {
        *start_ns = --n_left > 0 ? MAX(tl_spans_get(losses, i)->start_ns, range.start_ns) : range.start_ns;
        if (*start_ns == range.start_ns)
            break;
        range.end_ns = *start_ns - 1;
    }
    return true;
}

int64_t tl_loss_find_end(const TlSnapshot *snapshot, int64_t time_ns)
{
    TlInterval last = tl_series_at(&snapshot->lost_time, time_ns);
    return last.state == TL_STATE_NONE ? MAX(last.start_ns, snapshot->range.start_ns) : time_ns;
}

int64_t tl_state_times_get_busy(const TlStateTimes *times)
{
    int64_t busy_ns = 0;
    for (TlState state = 0; state < TL_N_STATES; state++)
        busy_ns += tl_state_is_busy(state) ? times->ns[state] : 0;
    return busy_ns;
}

int64_t tl_snapshot_sum_busy_time(const TlSnapshot *snapshot, TlEntityId id, TlRange range)
{
    if (snapshot->entities[id].kind != TL_ENTITY_INTERRUPT) {
        TlStateTimes times = tl_series_sum(&snapshot->entities[id].series, range);
        return tl_state_times_get_busy(&times);
    }
    int64_t busy_ns = 0;
    for (TlEntityId lane = TL_NO_ENTITY;
         (lane = tl_snapshot_next_lane(snapshot, id, TL_ENTITY_INTERRUPT_LANE, lane)) != TL_NO_ENTITY;) {
        TlStateTimes times = tl_series_sum(&snapshot->entities[lane].series, range);
        busy_ns += MIN(tl_state_times_get_busy(&times), INT64_MAX - busy_ns);
    }
    return busy_ns;
}

static const TlEntity *get_cpu(const TlSnapshot *snapshot, guint index)
{
    return &snapshot->entities[g_array_index(snapshot->cpus, TlEntityId, index)];
}

TlCoverage tl_coverage_measure(const TlSnapshot *snapshot, TlRange range)
{
    range = tl_range_clip(range, snapshot->range);
    int64_t whole_ns = tl_range_length(range);
    TlCoverage self = { snapshot, range, tl_series_sum(&snapshot->lost_time, range).ns[TL_STATE_UNKNOWN] };
    /* Until every CPU has shown its task, anybody may have run. */
    TlRange settled = range;
    self.unsettled = (TlRange){ range.start_ns, range.start_ns };
    for (guint i = 0; i < snapshot->cpus->len; i++)
        settled.start_ns = CLAMP(get_cpu(snapshot, i)->settled_ns, settled.start_ns, range.end_ns);
    self.unknown_ns = settled.start_ns - range.start_ns;
    for (guint i = 0; i < snapshot->cpus->len; i++) {
        const TlSeries *series = &get_cpu(snapshot, i)->series;
        self.unknown_ns = MIN(self.unknown_ns + tl_series_sum(series, settled).ns[TL_STATE_UNKNOWN], whole_ns);
        TlRange since = { CLAMP(get_cpu(snapshot, i)->settled_ns, range.start_ns, range.end_ns), range.end_ns };
        self.later_unknown_ns =
            MIN(self.later_unknown_ns + tl_series_sum(series, since).ns[TL_STATE_UNKNOWN], whole_ns);
        self.silent_ns = MAX(self.silent_ns, tl_series_sum(series, range).ns[TL_STATE_UNKNOWN]);
        if (get_cpu(snapshot, i)->settled_ns < TL_TIME_MAX)
            self.unsettled.end_ns = CLAMP(get_cpu(snapshot, i)->settled_ns, self.unsettled.end_ns, range.end_ns);
    }
    if (snapshot->cpus->len == 0)
        self.unknown_ns = self.silent_ns = whole_ns;
    return self;
}

/* Where a switch names the task that leaves, no other has run before it. */
static bool may_have_run_first(const TlSnapshot *snapshot, const TlEntity *task)
{
    return !(snapshot->facts & TL_FACT_PREEMPTIONS) || task->flags & TL_ENTITY_RAN_FIRST ||
           tl_series_at(&task->series, snapshot->range.start_ns).end_ns > snapshot->range.end_ns;
}

int64_t tl_coverage_get_hidden(const TlCoverage *self, TlEntityId task)
{
    return may_have_run_first(self->snapshot, &self->snapshot->entities[task]) ? self->unknown_ns
                                                                               : self->later_unknown_ns;
}

/* A task whose own state is unknown is still known not to run while every CPU is accounted for. An interrupt is seen
 * even before the first switch, so only a loss hides it, unless it was at work already when the trace began. */
TlBusyShare tl_coverage_get_load(const TlCoverage *self, TlEntityId id)
{
    const TlEntity *entity = &self->snapshot->entities[id];
    int64_t whole_ns = tl_range_length(self->range);
    if (self->snapshot->doubts[TL_DOUBT_WAITS] != NULL)
        return (TlBusyShare){ .whole_ns = whole_ns, .most_ns = whole_ns };
    TlStateTimes times = tl_series_sum(&entity->series, self->range);
    int64_t busy_ns = entity->kind == TL_ENTITY_INTERRUPT ? tl_snapshot_sum_busy_time(self->snapshot, id, self->range)
                                                          : tl_state_times_get_busy(&times);
    int64_t unknown_ns = entity->kind == TL_ENTITY_CPU ? times.ns[TL_STATE_UNKNOWN]
                         : entity->kind == TL_ENTITY_TASK
                             ? MIN(times.ns[TL_STATE_UNKNOWN], tl_coverage_get_hidden(self, id))
                             : MIN(self->lost_ns, self->silent_ns);
    int64_t known_ns = MAX(whole_ns - unknown_ns, MIN(busy_ns, whole_ns));
    int64_t unseen_ns = whole_ns - known_ns;
    if (entity->kind == TL_ENTITY_INTERRUPT && entity->settled_ns < TL_TIME_MAX)
        unseen_ns += CLAMP(entity->settled_ns, self->range.start_ns, self->range.end_ns) - self->range.start_ns;
    /* An older task may be made ready while it runs: as it is queued anew, or activated again. And it runs on
     * for a moment after it has blocked. */
    if (entity->kind == TL_ENTITY_TASK && entity->series.initial_state == TL_STATE_UNKNOWN &&
        may_have_run_first(self->snapshot, entity)) {
        TlStateTimes early = tl_series_sum(&entity->series, self->unsettled);
        bool blocks_early = entity->flags & TL_ENTITY_RAN_FIRST && !(self->snapshot->facts & TL_FACT_PREEMPTIONS);
        unseen_ns = MAX(unseen_ns, early.ns[TL_STATE_UNKNOWN] + early.ns[TL_STATE_READY] +
                                       (blocks_early ? early.ns[TL_STATE_BLOCKED] : 0));
    }
    return (TlBusyShare){ busy_ns, known_ns, whole_ns, busy_ns + unseen_ns };
}

int64_t tl_share_of(int64_t part_ns, int64_t whole_ns)
{
    if (whole_ns <= 0)
        return 0;
    __int128 share = ((__int128)part_ns * TL_WHOLE_SHARE + whole_ns - 1) / whole_ns;
    return (int64_t)MIN(share, (__int128)INT64_MAX);
}

TlTimeText tl_busy_share_format(TlBusyShare self)
{
    TlTimeText out = { "?" };
    TlTimeText share = tl_share_format(self.busy_ns, self.known_ns);
    if (self.known_ns > 0 || self.whole_ns == 0)
        g_snprintf(out.text, sizeof out.text, "%s%.40s",
                   tl_busy_share_is_partial(self) && share.text[0] != '<' ? "~" : "", share.text);
    return out;
}

char *tl_coverage_dup_remark(const TlCoverage *self)
{
    int64_t whole_ns = tl_range_length(self->range);
    if (self->snapshot->cpus->len == 0 ||
        !tl_busy_share_is_partial((TlBusyShare){ 0, whole_ns - self->silent_ns, whole_ns }))
        return NULL;
    return g_strdup_printf(
        _("For %s of the time, the trace does not show what a CPU did. Loads are shares of the rest."),
        tl_share_format(self->silent_ns, whole_ns).text);
}

static bool has_older_tasks(const TlSnapshot *snapshot)
{
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *task = &snapshot->entities[id];
        if (task->kind == TL_ENTITY_TASK && task->series.initial_state == TL_STATE_UNKNOWN &&
            !(task->flags & TL_ENTITY_IS_IDLE) && !tl_entity_is_overhead(task))
            return true;
    }
    return false;
}

/* A recorder counts only while it records. So its 0 proves nothing if the program was at work before. */
bool tl_heap_is_first_level_known(const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *heap = &snapshot->entities[id];
    if (!(heap->flags & TL_ENTITY_HAS_FIRST_LEVEL))
        return false;
    bool frees_older_blocks = tl_snapshot_next_lane(snapshot, id, TL_ENTITY_GROWTH_LANE, TL_NO_ENTITY) != TL_NO_ENTITY;
    return heap->initial_bytes > 0 || (!frees_older_blocks && (tl_carried_find_heap(&snapshot->carried, heap) != NULL ||
                                                               !has_older_tasks(snapshot)));
}
