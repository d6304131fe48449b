/* The samples of an interrupt. A run is what a lane shows from an entry to its exit, so an interrupt that nests in
 * itself makes one. */
#include "tl-sampler-private.h"

enum {
    MOST_STATES_TO_RUN = 16,
};

static void emit(const TlSampling *self, TlMetric metric, TlEntityId lane, TlRange range)
{
    tl_sampler_emit(self, (TlSample){ metric, lane, tl_range_length(range), range });
}

typedef struct {
    TlSampling *sampling;
    const TlEntity *interrupt;
    bool is_only_lane;
    TlRunWalk walk;
} Runs;

static void begin_run(Runs *self, int64_t time_ns)
{
    size_t count =
        tl_column_count_until(&self->interrupt->entries, sizeof(int64_t), self->walk.n_entries_passed, time_ns);
    self->walk.n_entries_passed = count;
    self->walk.is_running = true;
    self->walk.has_entry = count > 0 && tl_entity_get_entry(self->interrupt, count - 1) == time_ns;
    self->walk.start_ns = time_ns;
    self->walk.own_ns = 0;
    if (!self->walk.has_entry)
        return;
    TlRange gap = { self->walk.previous_start_ns, time_ns };
    if (gap.start_ns != TL_TIME_MIN && !tl_snapshot_has_loss(self->sampling->snapshot, gap))
        emit(self->sampling, TL_METRIC_SPACING, self->walk.lane, gap);
    self->walk.previous_start_ns = time_ns;
}

/* For a run that is cut short, unless events were lost in @inside. */
static void note_run(Runs *self, TlRange range, TlRange inside)
{
    if (tl_snapshot_has_loss(self->sampling->snapshot, inside))
        return;
    tl_sampler_note_least(self->sampling, TL_METRIC_DURATION, self->walk.lane, tl_range_length(range), range);
    tl_sampler_note_least(self->sampling, TL_METRIC_OWN_DURATION, self->walk.lane, self->walk.own_ns, range);
}

static void end_run(Runs *self, int64_t time_ns)
{
    TlRange range = { self->walk.start_ns, time_ns };
    self->walk.is_running = false;
    if (!tl_range_admits(self->sampling->range, range.start_ns))
        return;
    if (tl_snapshot_has_loss(self->sampling->snapshot, range)) {
        self->sampling->results.n_left_out++;
        if (tl_range_length(range) > 1) /* a run that a loss breaks off took at least until then */
            note_run(self, range, (TlRange){ range.start_ns + 1, range.end_ns - 1 });
    } else if (!self->walk.has_entry) {
        note_run(self, range, range);
    } else {
        self->sampling->results.n_instances++;
        emit(self->sampling, TL_METRIC_DURATION, self->walk.lane, range);
        tl_sampler_emit(self->sampling,
                        (TlSample){ TL_METRIC_OWN_DURATION, self->walk.lane, self->walk.own_ns, range });
    }
}

/* A run too short for the clock has an entry, but nothing in the lane. */
static void pass_instant_runs(Runs *self, int64_t until_ns)
{
    while (self->is_only_lane && self->walk.n_entries_passed < self->interrupt->entries.length &&
           tl_entity_get_entry(self->interrupt, self->walk.n_entries_passed) < until_ns &&
           tl_snapshot_keep_going(self->sampling->snapshot, self->sampling->progress)) {
        int64_t entry_ns = tl_entity_get_entry(self->interrupt, self->walk.n_entries_passed);
        begin_run(self, entry_ns);
        end_run(self, entry_ns);
    }
}

static bool leaves_at(const Runs *self, int64_t time_ns)
{
    return tl_event_log_find_at(&self->sampling->snapshot->events, time_ns, TL_EVENT_INTERRUPT_LEAVE,
                                self->sampling->subject, NULL);
}

/* An exit and an entry at one instant leave no trace in the lane. */
static void follow_work(Runs *self, TlRange range)
{
    if (!self->walk.is_running) {
        pass_instant_runs(self, range.start_ns);
        begin_run(self, range.start_ns);
    }
    while (self->is_only_lane && self->walk.n_entries_passed < self->interrupt->entries.length &&
           tl_entity_get_entry(self->interrupt, self->walk.n_entries_passed) < range.end_ns) {
        int64_t entry_ns = tl_entity_get_entry(self->interrupt, self->walk.n_entries_passed++);
        if (entry_ns <= range.start_ns || !leaves_at(self, entry_ns))
            continue;
        self->walk.own_ns += entry_ns - range.start_ns;
        end_run(self, entry_ns);
        begin_run(self, range.start_ns = entry_ns);
    }
    self->walk.own_ns += tl_range_length(range);
}

static void sample_runs(Runs *self, int64_t settled_ns)
{
    const TlSnapshot *snapshot = self->sampling->snapshot;
    TlSeriesCursor cursor;
    const TlInterval *now = &cursor.interval;
    tl_series_cursor_resume(&cursor, &snapshot->entities[self->walk.lane].series, self->walk.place);
    while (now->start_ns < settled_ns && tl_snapshot_keep_going(snapshot, self->sampling->progress)) {
        bool is_settled = settled_ns == TL_TIME_MAX || now->end_ns < settled_ns;
        if (tl_state_is_busy(now->state) && !is_settled)
            break;
        if (tl_state_is_busy(now->state))
            follow_work(self, (TlRange){ now->start_ns, MIN(now->end_ns, snapshot->range.end_ns) });
        else if (self->walk.is_running && now->state != TL_STATE_INTERRUPTED &&
                 (now->state == TL_STATE_NONE || leaves_at(self, now->start_ns)))
            end_run(self, now->start_ns); /* which does no harm if the walk comes to this interval again */
        if (!is_settled || !tl_series_cursor_next(&cursor))
            break;
    }
    self->walk.place = tl_series_cursor_get_place(&cursor);
    TlRange rest = { self->walk.start_ns, snapshot->range.end_ns };
    if (!self->walk.is_running)
        pass_instant_runs(self, tl_state_is_busy(now->state) ? MIN(now->start_ns, settled_ns) : settled_ns);
    else if (settled_ns == TL_TIME_MAX)
        note_run(self, rest, rest);
}

/* While the scheduler is held, a wake-up comes long after the give that causes it. */
static int64_t find_give(const TlSampling *self, const TlCounterpart *wake)
{
    const TlColumn *column = &self->snapshot->entities[wake->entity].lateness;
    size_t count = tl_column_count_until(column, sizeof(TlLateness), 0, wake->time_ns);
    const TlLateness *last = count > 0 ? tl_column_get(column, TlLateness, count - 1) : NULL;
    return last != NULL && last->ready_ns == wake->time_ns && last->waker == self->subject ? last->due_ns
                                                                                           : wake->time_ns;
}

/* When the run in which @wake happened began: on the lane that was at work then, and on the right CPU if several were.
 */
static bool find_entry(const TlSampling *self, const TlCounterpart *wake, int64_t *entry_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEntity *interrupt = &snapshot->entities[self->subject];
    size_t count = tl_column_count_until(&interrupt->entries, sizeof(int64_t), 0, find_give(self, wake));
    if (count == 0)
        return false;
    *entry_ns = tl_entity_get_entry(interrupt, count - 1);
    TlEvent event;
    if (snapshot->n_cpus < 2 ||
        !tl_event_log_find_at(&snapshot->events, wake->time_ns, TL_EVENT_WAKE, wake->entity, &event))
        return true;
    for (TlEntityId lane = TL_NO_ENTITY;
         (lane = tl_snapshot_next_lane(snapshot, self->subject, TL_ENTITY_INTERRUPT_LANE, lane)) != TL_NO_ENTITY;) {
        if (snapshot->entities[lane].number != event.cpu)
            continue;
        const TlSeries *series = &snapshot->entities[lane].series;
        TlInterval part = tl_series_at(series, wake->time_ns - 1);
        for (int i = 0; i < MOST_STATES_TO_RUN && part.state != TL_STATE_NONE; i++) {
            *entry_ns = part.start_ns;
            part = tl_series_at(series, part.start_ns - 1);
        }
    }
    return true;
}

/* Returns false, having done nothing, if what became of the wake-up is not settled. */
static bool sample_wake(TlSampling *self, const TlCounterpart *wake, int64_t settled_ns)
{
    if (wake->time_ns >= settled_ns)
        return false;
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[wake->entity].series, wake->time_ns - 1);
    bool may_have_waited = tl_state_is_wait(cursor.interval.state) || cursor.interval.state == TL_STATE_UNKNOWN ||
                           cursor.interval.state == TL_STATE_READY;
    if (!may_have_waited || cursor.interval.end_ns != wake->time_ns)
        return true;
    for (int i = 0; i < MOST_STATES_TO_RUN && tl_series_cursor_next(&cursor); i++) {
        TlState state = cursor.interval.state;
        if (cursor.interval.start_ns >= settled_ns)
            return false;
        if (state == TL_STATE_READY || state == TL_STATE_INTERRUPTED)
            continue;
        TlRange range = { .end_ns = cursor.interval.start_ns };
        if (tl_state_is_busy(state) && find_entry(self, wake, &range.start_ns) &&
            !tl_snapshot_has_loss(self->snapshot, range))
            emit(self, TL_METRIC_WAKE_DELAY, wake->entity, range);
        return true;
    }
    if (settled_ns < TL_TIME_MAX)
        return cursor.interval.end_ns < settled_ns;
    TlRange rest = { .end_ns = self->snapshot->range.end_ns };
    if (cursor.interval.end_ns > rest.end_ns && find_entry(self, wake, &rest.start_ns))
        tl_sampler_note_open(self, TL_METRIC_WAKE_DELAY, wake->entity, tl_range_length(rest), rest);
    return true;
}

static void sample_lanes(TlSampler *self, int64_t settled_ns)
{
    TlSampling *sampling = &self->sampling;
    const TlSnapshot *snapshot = sampling->snapshot;
    if (self->runs == NULL)
        self->runs = g_array_new(FALSE, FALSE, sizeof(TlRunWalk));
    TlEntityId lane = tl_snapshot_next_lane(snapshot, sampling->subject, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
    for (guint i = 0; lane != TL_NO_ENTITY; i++) {
        TlEntityId next = tl_snapshot_next_lane(snapshot, sampling->subject, TL_ENTITY_INTERRUPT_LANE, lane);
        if (i == self->runs->len)
            g_array_append_vals(self->runs, &(TlRunWalk){ lane, .previous_start_ns = TL_TIME_MIN }, 1);
        Runs runs = { sampling, &snapshot->entities[sampling->subject], i == 0 && next == TL_NO_ENTITY,
                      g_array_index(self->runs, TlRunWalk, i) };
        if (sampling->only_lane == TL_NO_ENTITY || sampling->only_lane == lane)
            sample_runs(&runs, settled_ns);
        g_array_index(self->runs, TlRunWalk, i) = runs.walk;
        lane = next;
    }
}

void tl_sampler_sample_interrupt(TlSampler *self, int64_t settled_ns)
{
    TlSampling *sampling = &self->sampling;
    const TlColumn *wakes = &sampling->snapshot->entities[sampling->subject].counterparts;
    sample_lanes(self, settled_ns);
    while (sampling->only_lane == TL_NO_ENTITY && self->n_wakes_passed < wakes->length &&
           tl_snapshot_keep_going(sampling->snapshot, sampling->progress) &&
           sample_wake(sampling, tl_column_get(wakes, TlCounterpart, self->n_wakes_passed), settled_ns))
        self->n_wakes_passed++;
}
