/* Deadlocks and priority inversions. */
#include "tl-findings-private.h"

#include "tl-waits.h"
#include "tl-why.h"

#include <glib/gi18n.h>

enum {
    LONGEST_CYCLE = TL_FINDING_MOST_ENTITIES / 2,
    LONGEST_CHAIN = 4,
    LEAST_PART_OF_WAIT = 100, /* a bystander must take a hundredth of the wait */
};

typedef void (*WaitFunc)(TlFinder *self, TlEntityId task, TlEntityId lock, const TlInterval *wait);

/* Passes over the stretches in which the task waits only for other things. */
static void for_each_lock_wait(TlFinder *self, TlEntityId id, WaitFunc func)
{
    const TlEntity *task = &self->snapshot->entities[id];
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &task->series, TL_TIME_MIN);
    for (size_t i = 0; i < task->mentions.length && !tl_progress_is_cancelled(self->progress); i++) {
        const TlMention *mention = tl_column_get(&task->mentions, TlMention, i);
        if (!(self->snapshot->entities[mention->entity].flags & TL_ENTITY_IS_LOCK))
            continue;
        int64_t end_ns =
            i + 1 < task->mentions.length ? tl_column_get(&task->mentions, TlMention, i + 1)->time_ns : TL_TIME_MAX;
        tl_series_cursor_advance(&cursor, mention->time_ns);
        while (cursor.interval.start_ns < end_ns && !tl_progress_is_cancelled(self->progress)) {
            TlEntityId lock = tl_wait_find_lock(self->snapshot, id, &cursor.interval);
            if (lock != TL_NO_ENTITY)
                func(self, id, lock, &cursor.interval);
            if (!tl_series_cursor_next(&cursor))
                return;
        }
    }
}

/* Deadlocks */

/* A wait that ends in sight was no deadlock: it had a time-out, say. Nor was one after which the task turns up again,
 * unless that is in a new recording, as after a watchdog's reset. */
static bool is_endless(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait)
{
    if (wait->end_ns > snapshot->range.end_ns)
        return true;
    TlInterval next = tl_series_at(&snapshot->entities[task].series, wait->end_ns);
    size_t loss = tl_spans_find(&snapshot->losses, 0, (TlRange){ wait->end_ns, wait->end_ns });
    bool is_restart =
        loss < tl_spans_get_length(&snapshot->losses) && tl_spans_get(&snapshot->losses, loss)->value == 0;
    return next.state == TL_STATE_UNKNOWN && (is_restart || next.end_ns > snapshot->range.end_ns);
}

static void say_deadlock(const TlFinder *self, TlFinding *finding, size_t length)
{
    const TlEntityId *tasks = finding->entities;
    const TlEntityId *locks = tasks + length;
    if (length == 1) {
        tl_finding_say(finding, _("%s waits for %s, which it holds itself."), tl_finder_name(self, tasks[0]),
                       tl_finder_name(self, locks[0]));
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < length; i++) {
        g_string_append_printf(text, _("%s waits for %s, held by %s."), tl_finder_name(self, tasks[i]),
                               tl_finder_name(self, locks[i]), tl_finder_name(self, tasks[(i + 1) % length]));
        g_string_append_c(text, ' ');
    }
    tl_finding_say(finding, "%s%s", text->str, _("None of them runs again."));
}

/* The wait that closes a cycle reports it. */
static void check_for_cycle(TlFinder *self, TlEntityId first, TlEntityId lock, const TlInterval *closing)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlFinding like = { TL_FINDING_DEADLOCK, .range = { closing->start_ns, closing->end_ns } };
    TlEntityId locks[LONGEST_CYCLE];
    TlInterval wait = *closing;
    size_t length = 0;
    for (TlEntityId task = first; length == 0 || task != first; length++) {
        bool closes_later = wait.start_ns == closing->start_ns && task > first;
        if (length == LONGEST_CYCLE || lock == TL_NO_ENTITY || closes_later || !is_endless(snapshot, task, &wait))
            return;
        like.entities[length] = task;
        locks[length] = lock;
        task = tl_lock_find_holder(snapshot, lock, closing->start_ns);
        wait = tl_series_at(&snapshot->entities[task].series, closing->start_ns);
        lock = tl_wait_find_lock(snapshot, task, &wait);
    }
    for (size_t i = 0; i < length; i++)
        like.entities[length + i] = locks[i];
    TlFinding *finding = tl_finder_report(self, like);
    if (finding != NULL)
        say_deadlock(self, finding, length);
}

void tl_find_deadlocks(TlFinder *self, TlEntityId task)
{
    for_each_lock_wait(self, task, check_for_cycle);
}

/* Inversions */

typedef struct {
    TlEntityId waiter;
    TlShare bystander;
    TlEntityId victim; /* whom it kept off the CPU: the holder, or one that the holder waits for */
} Inversion;

/* Only a task that is less urgent than the waiter, and yet preempts the holder, inverts. Under priority inheritance
 * there is none. */
static void find_bystander(const TlFinder *self, Inversion *inversion, TlEntityId holder, TlRange range)
{
    for (int depth = 0; depth < LONGEST_CHAIN && holder != TL_NO_ENTITY && holder != inversion->waiter; depth++) {
        g_autoptr(GArray) parts = tl_why_list_parts(self->snapshot, &(TlJob){ holder, .range = range }, self->progress);
        const TlPart *block = NULL;
        for (guint i = 0; i < parts->len; i++) {
            const TlPart *part = &g_array_index(parts, TlPart, i);
            if (part->cause == TL_CAUSE_BLOCKED && block == NULL)
                block = part;
            if (part->cause == TL_CAUSE_PREEMPTED && part->ns > inversion->bystander.ns &&
                tl_snapshot_compare_urgency(self->snapshot, part->by, inversion->waiter, part->longest.start_ns) < 0)
                *inversion = (Inversion){ inversion->waiter, { part->by, part->ns }, holder };
        }
        holder = block != NULL ? block->by : TL_NO_ENTITY;
        range = block != NULL ? block->longest : range;
    }
}

/* Most holders run straight through, which two look-ups show. */
static bool was_held_up(const TlSnapshot *snapshot, TlEntityId holder, TlRange range, int64_t least_ns)
{
    TlStateTimes times = tl_series_sum(&snapshot->entities[holder].series, range);
    return times.ns[TL_STATE_READY] + times.ns[TL_STATE_BLOCKED] >= least_ns;
}

static void check_hold(TlFinder *self, TlEntityId task, TlEntityId lock, TlEntityId holder, TlRange wait, TlRange held)
{
    int64_t least_ns = tl_range_length(wait) / LEAST_PART_OF_WAIT + 1;
    Inversion inversion = { .waiter = task };
    if (was_held_up(self->snapshot, holder, held, least_ns))
        find_bystander(self, &inversion, holder, held);
    if (inversion.bystander.ns < least_ns)
        return;

    TlShare bystander = inversion.bystander;
    TlFinding like = { TL_FINDING_PRIORITY_INVERSION,
                       { task, holder, bystander.by, lock,
                         inversion.victim != holder ? inversion.victim : TL_NO_ENTITY },
                       .range = wait,
                       .weight = tl_range_length(wait) };
    TlFinding *finding = tl_finder_report(self, like);
    if (finding != NULL)
        tl_finding_say(finding, _("%s waited %s for %s, held by %s, while %s ran for %s."), tl_finder_name(self, task),
                       tl_duration_format(like.weight).text, tl_finder_name(self, lock), tl_finder_name(self, holder),
                       tl_finder_name(self, bystander.by), tl_duration_format(bystander.ns).text);
}

static void check_for_inversion(TlFinder *self, TlEntityId task, TlEntityId lock, const TlInterval *interval)
{
    TlRange wait = tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, self->snapshot->range);
    TlSeriesCursor holds;
    tl_series_cursor_init(&holds, tl_lock_get_holders(self->snapshot, lock), wait.start_ns);
    do {
        TlRange held = tl_range_clip((TlRange){ holds.interval.start_ns, holds.interval.end_ns }, wait);
        if (holds.interval.state != TL_REGION_NONE)
            check_hold(self, task, lock, (TlEntityId)holds.interval.value, wait, held);
    } while (holds.interval.end_ns < wait.end_ns && tl_series_cursor_next(&holds));
}

void tl_find_inversions(TlFinder *self, TlEntityId task)
{
    for_each_lock_wait(self, task, check_for_inversion);
}
