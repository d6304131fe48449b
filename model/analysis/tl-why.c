#include "tl-why.h"

#include "tl-waits.h"

enum {
    MOST_STATES_TO_RUN = 8,
};

typedef struct {
    const TlSnapshot *snapshot;
    const TlJob *job;
    const TlProgress *progress;
    GArray *cpus, *parts;
    GHashTable *index_of; /* a part's key to its index plus 1; and the same for a share of a part */
} Split;

/* Entities take 20 bits each. */
static guint *find_index(Split *self, unsigned kind, uint32_t first, uint32_t second)
{
    int64_t key = (int64_t)kind << 56 | (int64_t)first << 24 | second;
    guint *index = g_hash_table_lookup(self->index_of, &key);
    if (index == NULL) {
        index = g_new0(guint, 1);
        g_hash_table_insert(self->index_of, g_memdup2(&key, sizeof key), index);
    }
    return index;
}

static guint add(Split *self, TlPart like, TlRange range)
{
    guint *index = find_index(self, like.cause * TL_N_STATES + like.state, like.by, like.on);
    if (*index == 0) {
        like.meanwhile = like.cause == TL_CAUSE_BLOCKED ? g_array_new(FALSE, FALSE, sizeof(TlShare)) : NULL;
        *index = g_array_append_val(self->parts, like)->len;
    }
    TlPart *part = &g_array_index(self->parts, TlPart, *index - 1);
    part->ns += tl_range_length(range);
    if (tl_range_length(range) > tl_range_length(part->longest))
        part->longest = range;
    return *index - 1;
}

/* Steps through the stretches of @series within @range, which must not be empty. */
typedef struct {
    TlSeriesCursor cursor;
    TlRange bounds, range;
    const Split *split;
} Stretches;

static void stretches_init(Stretches *self, const Split *split, const TlSeries *series, TlRange range)
{
    tl_series_cursor_init(&self->cursor, series, range.start_ns);
    self->bounds = range;
    self->range.end_ns = range.start_ns;
    self->split = split;
}

static bool stretches_next(Stretches *self)
{
    if (self->range.end_ns >= self->bounds.end_ns ||
        !tl_snapshot_keep_going(self->split->snapshot, self->split->progress))
        return false;
    while (self->cursor.interval.end_ns <= self->range.end_ns)
        if (!tl_series_cursor_next(&self->cursor))
            return false;
    self->range = (TlRange){ self->range.end_ns, MIN(self->cursor.interval.end_ns, self->bounds.end_ns) };
    return true;
}

static TlEntityId find_cpu_beside(const Split *self, TlInterval interval, bool forwards)
{
    const TlSeries *series = &self->snapshot->entities[self->job->task].series;
    for (int i = 0; i < MOST_STATES_TO_RUN; i++) {
        if (forwards ? interval.end_ns >= TL_TIME_MAX : interval.start_ns <= TL_TIME_MIN)
            break;
        interval = tl_series_at(series, forwards ? interval.end_ns : interval.start_ns - 1);
        if (tl_state_is_busy(interval.state))
            return tl_snapshot_find_cpu_of(self->snapshot, self->job->task, interval.start_ns);
    }
    return TL_NO_ENTITY;
}

/* The CPU that the task wants in @interval: the one that an interrupt took from it, or else the one that it gets. */
static TlEntityId find_cpu(const Split *self, TlInterval interval)
{
    if (self->cpus->len == 1)
        return g_array_index(self->cpus, TlEntityId, 0);
    const TlSeries *series = &self->snapshot->entities[self->job->task].series;
    bool looks_back =
        interval.state == TL_STATE_INTERRUPTED && tl_state_is_busy(tl_series_at(series, interval.start_ns - 1).state);
    TlEntityId cpu = find_cpu_beside(self, interval, !looks_back);
    return cpu != TL_NO_ENTITY ? cpu : find_cpu_beside(self, interval, looks_back);
}

static TlPart blame_holder(const Split *self, TlState state, const TlInterval *holding, int64_t time_ns)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlEntityId holder = (TlEntityId)holding->value;
    bool is_interrupt = snapshot->entities[holder].kind == TL_ENTITY_INTERRUPT;
    if (is_interrupt || state == TL_STATE_INTERRUPTED || holding->state == TL_STATE_IRQ ||
        holding->state == TL_STATE_SOFTIRQ)
        return (TlPart){ TL_CAUSE_INTERRUPTED, is_interrupt ? holder : TL_NO_ENTITY };
    if (holder != TL_NO_ENTITY && tl_state_is_busy(holding->state) &&
        tl_snapshot_compare_urgency(snapshot, holder, self->job->task, time_ns) >= 0)
        return (TlPart){ TL_CAUSE_PREEMPTED, holder };
    return (TlPart){ TL_CAUSE_OTHER, holder, .state = TL_STATE_READY };
}

static void split_want_of_cpu(Split *self, TlInterval interval, TlRange range)
{
    Stretches holdings;
    stretches_init(&holdings, self, &self->snapshot->entities[find_cpu(self, interval)].series, range);
    while (stretches_next(&holdings))
        add(self, blame_holder(self, interval.state, &holdings.cursor.interval, holdings.range.start_ns),
            holdings.range);
}

static void add_meanwhile(Split *self, guint part_index, TlRange range)
{
    GArray *shares = g_array_index(self->parts, TlPart, part_index).meanwhile;
    for (guint i = 0; i < self->cpus->len; i++) {
        Stretches holdings;
        stretches_init(&holdings, self, &self->snapshot->entities[g_array_index(self->cpus, TlEntityId, i)].series,
                       range);
        while (stretches_next(&holdings)) {
            TlEntityId holder = (TlEntityId)holdings.cursor.interval.value;
            if (holder == TL_NO_ENTITY || !tl_state_is_busy(holdings.cursor.interval.state))
                continue;
            guint *index = find_index(self, TL_N_CAUSES * TL_N_STATES, part_index, holder);
            if (*index == 0)
                *index = g_array_append_vals(shares, &(TlShare){ holder }, 1)->len;
            g_array_index(shares, TlShare, *index - 1).ns += tl_range_length(holdings.range);
        }
    }
}

/* The moment between a lock's release and the waiter's waking belongs to the holder that released it. */
static void split_block(Split *self, TlInterval interval, TlRange range)
{
    TlPart like = { .cause = TL_CAUSE_BLOCKED };
    tl_wait_find_cause(self->snapshot, self->job->task, interval.start_ns, &like.on);
    Stretches holds;
    stretches_init(&holds, self, tl_lock_get_holders(self->snapshot, like.on), range);
    TlRange held = { range.start_ns, range.start_ns };
    while (stretches_next(&holds)) {
        const TlInterval *hold = &holds.cursor.interval;
        bool is_new_holder = hold->state != TL_REGION_NONE && hold->value != like.by && hold->value != self->job->task;
        if (is_new_holder && tl_range_length(held) > 0) {
            add_meanwhile(self, add(self, like, held), held);
            held.start_ns = held.end_ns;
        }
        like.by = is_new_holder ? (TlEntityId)hold->value : like.by;
        held.end_ns = holds.range.end_ns;
    }
    add_meanwhile(self, add(self, like, held), held);
}

static void split_range(Split *self, TlRange range, bool has_started)
{
    Stretches states;
    stretches_init(&states, self, &self->snapshot->entities[self->job->task].series, range);
    while (stretches_next(&states)) {
        TlInterval interval = states.cursor.interval;
        TlState state = interval.state;
        if (!has_started && (tl_state_is_busy(state) || state == TL_STATE_BLOCKED))
            add(self, (TlPart){ TL_CAUSE_PREEMPTED, self->job->task }, states.range);
        else if (tl_state_is_busy(state))
            add(self, (TlPart){ .cause = TL_CAUSE_OWN }, states.range);
        else if (state == TL_STATE_READY || state == TL_STATE_PARKING || state == TL_STATE_INTERRUPTED)
            split_want_of_cpu(self, interval, states.range);
        else if (state == TL_STATE_BLOCKED)
            split_block(self, interval, states.range);
        else
            add(self, (TlPart){ TL_CAUSE_OTHER, .state = MAX(state, TL_STATE_UNKNOWN) }, states.range);
    }
}

/* Returns when the hold that made the job late was over. */
static int64_t split_hold(Split *self)
{
    const TlJob *job = self->job;
    TlLateness overdue = { .hold.end_ns = TL_TIME_MIN };
    if (job->lateness == NULL && job->ready_ns > job->range.start_ns && job->has_activation)
        tl_task_find_overdue(self->snapshot, job->task, &overdue);
    const TlLateness *lateness = job->lateness != NULL ? job->lateness : &overdue;
    TlRange held =
        tl_range_clip((TlRange){ job->range.start_ns, MAX(lateness->ready_ns, lateness->hold.end_ns) }, job->range);
    if (lateness->hold.end_ns == TL_TIME_MIN || tl_range_length(held) == 0)
        return job->range.start_ns;
    add(self, (TlPart){ TL_CAUSE_HELD, lateness->holder }, held);
    return held.end_ns;
}

void tl_why_walk_preemptions(const TlSnapshot *snapshot, TlEntityId task, TlRange range,
                             void (*func)(TlEntityId by, TlRange range, void *data), void *data,
                             const TlProgress *progress)
{
    Split self = { snapshot, &(TlJob){ task }, progress, snapshot->cpus };
    Stretches states;
    Stretches holdings;
    for (stretches_init(&states, &self, &snapshot->entities[task].series, range); stretches_next(&states);) {
        TlInterval interval = states.cursor.interval;
        if (interval.state != TL_STATE_READY && interval.state != TL_STATE_PARKING)
            continue;
        stretches_init(&holdings, &self, &snapshot->entities[find_cpu(&self, interval)].series, states.range);
        while (stretches_next(&holdings)) {
            TlPart part = blame_holder(&self, interval.state, &holdings.cursor.interval, holdings.range.start_ns);
            if (part.cause == TL_CAUSE_PREEMPTED)
                func(part.by, holdings.range, data);
        }
    }
}

TlEntityId tl_why_find_cpu(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval)
{
    return find_cpu(&(Split){ snapshot, &(TlJob){ task }, .cpus = snapshot->cpus }, *interval);
}

int64_t tl_why_find_cpu_time(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval)
{
    TlInterval next = *interval;
    for (int i = 0; i < MOST_STATES_TO_RUN && snapshot->cpus->len != 1; i++) {
        if (next.end_ns >= TL_TIME_MAX)
            return TL_TIME_MAX;
        next = tl_series_at(&snapshot->entities[task].series, next.end_ns);
        if (tl_state_is_busy(next.state))
            break;
    }
    return next.start_ns;
}

static int compare_lengths(int64_t a_ns, int64_t b_ns)
{
    return (a_ns < b_ns) - (a_ns > b_ns);
}

static int compare_parts(const void *a, const void *b)
{
    return compare_lengths(((const TlPart *)a)->ns, ((const TlPart *)b)->ns);
}

static int compare_shares(const void *a, const void *b)
{
    return compare_lengths(((const TlShare *)a)->ns, ((const TlShare *)b)->ns);
}

static void clear_part(void *part)
{
    g_clear_pointer(&((TlPart *)part)->meanwhile, g_array_unref);
}

GArray *tl_why_list_parts(const TlSnapshot *snapshot, const TlJob *job, const TlProgress *progress)
{
    g_autoptr(GHashTable) index_of = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    Split self = { snapshot, job, progress, snapshot->cpus, g_array_new(FALSE, FALSE, sizeof(TlPart)), index_of };
    g_array_set_clear_func(self.parts, clear_part);

    /* Until a declared job starts, whatever its task does is the work of an earlier one. */
    int64_t free_ns = split_hold(&self);
    int64_t started_ns = job->is_declared && job->has_start ? job->started_ns : free_ns;
    split_range(&self, (TlRange){ free_ns, started_ns }, false);
    split_range(&self, (TlRange){ started_ns, job->range.end_ns }, true);

    g_array_sort(self.parts, compare_parts);
    for (guint i = 0; i < self.parts->len; i++)
        if (g_array_index(self.parts, TlPart, i).meanwhile != NULL)
            g_array_sort(g_array_index(self.parts, TlPart, i).meanwhile, compare_shares);
    return self.parts;
}
