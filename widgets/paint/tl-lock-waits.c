#include "tl-lock-waits.h"

#include "tl-waits.h"

/* The effort is counted in about the time that it takes to pass over one counterpart. */
enum {
    MOST_EFFORT = 400000,
    STEP_EFFORT = 4,
    LOOK_UP_EFFORT = 60,
};

void tl_lock_waits_clear(TlLockWaits *self)
{
    g_clear_pointer(&self->tasks, g_array_unref);
    g_clear_pointer(&self->waits, g_array_unref);
    self->are_too_many = false;
}

/* Adds the waits that begin in @starts. Returns the effort. */
static int add_waits(TlLockWaits *self, const TlSnapshot *snapshot, TlEntityId task, TlRange starts)
{
    TlSeriesCursor cursor;
    const TlInterval *wait = &cursor.interval;
    int effort = LOOK_UP_EFFORT;
    tl_series_cursor_init(&cursor, &snapshot->entities[task].series, starts.start_ns);
    do {
        bool is_wait = wait->state == TL_STATE_BLOCKED && wait->start_ns >= starts.start_ns;
        TlEntityId lock = is_wait ? tl_wait_find_lock(snapshot, task, wait) : TL_NO_ENTITY;
        TlLockWait found = { lock, task, tl_range_clip((TlRange){ wait->start_ns, wait->end_ns }, snapshot->range) };
        if (lock != TL_NO_ENTITY)
            g_array_append_val(self->waits, found);
        effort += is_wait ? LOOK_UP_EFFORT : STEP_EFFORT;
    } while (wait->end_ns < starts.end_ns && effort < MOST_EFFORT && tl_series_cursor_next(&cursor));
    return effort;
}

/* Reads the task's states only where a lock is what it would wait for. Returns the effort. */
static int add_task(TlLockWaits *self, const TlSnapshot *snapshot, TlEntityId task)
{
    const TlColumn *causes = &snapshot->entities[task].counterparts;
    int64_t start_ns = tl_series_at(&snapshot->entities[task].series, self->range.start_ns).start_ns;
    size_t first = tl_column_count_until(causes, sizeof(TlCounterpart), 0, start_ns);
    size_t end = tl_column_count_until(causes, sizeof(TlCounterpart), first, self->range.end_ns);
    int effort = (int)MIN(end - first, MOST_EFFORT) + LOOK_UP_EFFORT;
    for (size_t i = first - (first > 0); i < end && effort < MOST_EFFORT; i++) {
        const TlCounterpart *cause = tl_column_get(causes, TlCounterpart, i);
        const TlEntity *object = &snapshot->entities[cause->entity];
        if (object->kind != TL_ENTITY_MUTEX && !(object->flags & TL_ENTITY_IS_LOCK))
            continue;
        TlRange starts = { MAX(cause->time_ns, start_ns),
                           i + 1 < end ? tl_column_get(causes, TlCounterpart, i + 1)->time_ns : self->range.end_ns };
        if (starts.end_ns > starts.start_ns)
            effort += add_waits(self, snapshot, task, starts);
    }
    return effort;
}

static int compare_locks(const void *a, const void *b)
{
    return (int)((const TlLockWait *)a)->lock - (int)((const TlLockWait *)b)->lock;
}

static void list_tasks(TlLockWaits *self, const TlSnapshot *snapshot)
{
    self->tasks = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    self->waits = g_array_sized_new(FALSE, FALSE, sizeof(TlLockWait), 1);
    self->range = (TlRange){ TL_TIME_MAX, TL_TIME_MIN };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_TASK && snapshot->entities[id].counterparts.length > 0)
            g_array_append_val(self->tasks, id);
}

static void find_all(TlLockWaits *self, const TlSnapshot *snapshot, TlRange range)
{
    int effort = 0;
    self->range = range;
    g_array_set_size(self->waits, 0);
    for (guint i = 0; i < self->tasks->len && effort < MOST_EFFORT; i++)
        effort += add_task(self, snapshot, g_array_index(self->tasks, TlEntityId, i));
    self->are_too_many = effort >= MOST_EFFORT;
    if (self->are_too_many)
        g_array_set_size(self->waits, 0);
    g_array_sort(self->waits, compare_locks);
}

void tl_lock_waits_get(TlLockWaits *self, const TlSnapshot *snapshot, TlRange range, TlEntityId lock,
                       const TlLockWait **first, const TlLockWait **end)
{
    if (self->tasks == NULL)
        list_tasks(self, snapshot);
    if (self->range.start_ns != range.start_ns || self->range.end_ns != range.end_ns)
        find_all(self, snapshot, range);
    const TlLockWait *all_end = &g_array_index(self->waits, TlLockWait, self->waits->len);
    for (*first = &g_array_index(self->waits, TlLockWait, 0); *first < all_end && (*first)->lock < lock;)
        ++*first;
    for (*end = *first; *end < all_end && (*end)->lock == lock;)
        ++*end;
}
