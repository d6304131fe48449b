#include "tl-critical-path.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

enum {
    MOST_DEPTH = 1024,
};

typedef struct {
    const TlSnapshot *snapshot;
    const TlProgress *progress;
    GArray *steps;
    TlEntityId waiters[MOST_DEPTH + 1]; /* by depth, of the wait that is being unfolded */
} Path;

static void add_step(Path *self, TlPathStep step)
{
    if (step.range.end_ns > step.range.start_ns)
        g_array_append_val(self->steps, step);
}

static void unfold(Path *self, TlEntityId task, TlRange range, const TlPathStep *waiter);

/* A wait that has not ended is still known to be for its lock's holder. */
static TlWake find_cause(const Path *self, TlEntityId task, const TlInterval *wait, int64_t end_ns)
{
    TlWake wake = tl_wake_find_at_end(self->snapshot, task, wait);
    TlEntityId lock =
        wait->end_ns > self->snapshot->range.end_ns ? tl_wait_find_lock(self->snapshot, task, wait) : TL_NO_ENTITY;
    return lock != TL_NO_ENTITY ? (TlWake){ tl_lock_find_holder(self->snapshot, lock, end_ns), task, end_ns, end_ns }
                                : wake;
}

/* A deadlock leads in a circle, and so can clocks that disagree. */
static bool is_waiting(const Path *self, TlEntityId task, unsigned depth)
{
    for (unsigned i = 0; i <= depth; i++)
        if (self->waiters[i] == task)
            return true;
    return false;
}

static void unfold_wait(Path *self, const TlPathStep *step, const TlInterval *wait)
{
    TlRange range = step->range;
    TlWake wake = step->depth < MOST_DEPTH ? find_cause(self, step->task, wait, range.end_ns) : (TlWake){ 0 };
    int64_t sent_ns = CLAMP(wake.sent_ns, range.start_ns, range.end_ns);
    self->waiters[step->depth] = step->task;
    if (wake.waker == TL_NO_ENTITY || is_waiting(self, wake.waker, step->depth) ||
        tl_snapshot_has_loss(self->snapshot, range)) {
        add_step(self, *step);
        return;
    }
    if (self->snapshot->entities[wake.waker].kind == TL_ENTITY_INTERRUPT) {
        int64_t entry_ns =
            CLAMP(tl_interrupt_find_run(self->snapshot, wake.waker, wake.sent_ns).start_ns, range.start_ns, sent_ns);
        add_step(self, (TlPathStep){ step->task, step->state, { range.start_ns, entry_ns }, step->depth });
        add_step(self, (TlPathStep){ wake.waker, TL_STATE_IRQ, { entry_ns, sent_ns }, step->depth + 1 });
    } else {
        unfold(self, wake.waker, (TlRange){ range.start_ns, sent_ns }, step);
    }
    add_step(self, (TlPathStep){ step->task, step->state, { sent_ns, range.end_ns }, step->depth });
}

/* Where @task does not exist yet, the time stays that of @waiter, which is NULL at the top. */
static void unfold(Path *self, TlEntityId task, TlRange range, const TlPathStep *waiter)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[task].series, range.start_ns);
    do {
        const TlInterval *interval = &cursor.interval;
        TlRange part = { MAX(interval->start_ns, range.start_ns), MIN(interval->end_ns, range.end_ns) };
        TlPathStep step = { task, MAX(interval->state, TL_STATE_UNKNOWN), part,
                            waiter != NULL ? waiter->depth + 1 : 0 };
        if (part.end_ns <= part.start_ns)
            continue;
        if (interval->state == TL_STATE_NONE && waiter != NULL)
            add_step(self, (TlPathStep){ waiter->task, waiter->state, part, waiter->depth });
        else if (tl_state_is_wait(step.state))
            unfold_wait(self, &step, interval);
        else
            add_step(self, step);
    } while (cursor.interval.end_ns < range.end_ns && tl_snapshot_keep_going(self->snapshot, self->progress) &&
             tl_series_cursor_next(&cursor));
}

GArray *tl_critical_path_list(const TlSnapshot *snapshot, TlEntityId task, TlRange range, const TlProgress *progress)
{
    Path self = { snapshot, progress, g_array_new(FALSE, FALSE, sizeof(TlPathStep)) };
    unfold(&self, task, range, NULL);
    return self.steps;
}

static int compare_lengths(const void *a, const void *b)
{
    int64_t a_ns = tl_range_length(((const TlPathStep *)a)->range),
            b_ns = tl_range_length(((const TlPathStep *)b)->range);
    return (a_ns < b_ns) - (a_ns > b_ns);
}

GArray *tl_critical_path_sum(const GArray *steps)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)steps);
    g_autoptr(GHashTable) index_of = g_hash_table_new(NULL, NULL);
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(TlPathStep));
    g_array_sort(sorted, compare_lengths);
    for (guint i = 0; i < sorted->len; i++) {
        const TlPathStep *step = &g_array_index(sorted, TlPathStep, i);
        void *key = GUINT_TO_POINTER(step->task * TL_N_STATES + step->state);
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(index_of, key));
        if (index == 0)
            g_hash_table_insert(index_of, key, GUINT_TO_POINTER(g_array_append_vals(sums, step, 1)->len));
        else
            g_array_index(sums, TlPathStep, index - 1).range.end_ns += tl_range_length(step->range);
    }
    g_array_sort(sums, compare_lengths);
    return sums;
}

char *tl_path_step_dup_label(const TlPathStep *self, const TlSnapshot *snapshot)
{
    const char *name = snapshot->entities[self->task].name;
    TlInterval wait = tl_series_at(&snapshot->entities[self->task].series, self->range.start_ns);
    TlEntityId object;
    if (self->state != TL_STATE_BLOCKED || !tl_wait_find_cause(snapshot, self->task, wait.start_ns, &object))
        return g_strdup_printf("%s · %s", name, tl_state_get_label(self->state));
    g_autofree char *words = g_strdup_printf(_("waits for %s"), tl_wait_name_cause(snapshot, self->task, object));
    return g_strdup_printf("%s · %s", name, words);
}
