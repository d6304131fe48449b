/* Deadlocks and priority inversions. */
#include "tl-findings-private.h"

#include "tl-preemptions.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

enum {
    LONGEST_CYCLE = TL_FINDING_MOST_ENTITIES / 2,
    LONGEST_CHAIN = 4,
    LEAST_PART_OF_WAIT = 100, /* a bystander must take a hundredth of the wait */
    FEWEST_TO_KEEP = 64,      /* preemptions of one hold; fewer are quickly found again */
    LONG_WAIT_PARTS = 10,     /* of the trace */
};

/* Returns false, having reported nothing, if it had to look at what is not settled. */
typedef bool (*WaitFunc)(const TlSearch *self, TlEntityId lock, const TlInterval *wait);

typedef struct {
    size_t n_counterparts_passed;
    TlSeriesPlace next;
} WaitPlace;

/* Passes over the stretches in which the task waits only for other things. */
static void for_each_lock_wait(TlSearch *self, WaitFunc func)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    const TlEntity *task = &snapshot->entities[self->subject];
    const TlColumn *causes = &task->counterparts;
    WaitPlace *place = self->place;
    TlSeriesCursor cursor;
    tl_series_cursor_resume(&cursor, &task->series, place->next);
    for (size_t i; (i = place->n_counterparts_passed) < causes->length && tl_pass_keep_going(self->finder->pass);
         place->n_counterparts_passed++) {
        const TlCounterpart *cause = tl_column_get(causes, TlCounterpart, i);
        int64_t end_ns = i + 1 < causes->length ? tl_column_get(causes, TlCounterpart, i + 1)->time_ns : TL_TIME_MAX;
        if (!tl_search_is_settled(self, cause->time_ns))
            return;
        if (!(snapshot->entities[cause->entity].flags & TL_ENTITY_IS_LOCK))
            continue;
        tl_series_cursor_advance(&cursor, cause->time_ns);
        while (cursor.interval.start_ns < end_ns && tl_pass_keep_going(self->finder->pass)) {
            TlEntityId lock = tl_wait_find_lock(snapshot, self->subject, &cursor.interval);
            if (!tl_search_is_settled(self, cursor.interval.end_ns) ||
                (lock != TL_NO_ENTITY && !func(self, lock, &cursor.interval)) || !tl_series_cursor_next(&cursor))
                return;
            place->next = tl_series_cursor_get_place(&cursor);
        }
    }
}

static void search_lock_waits(TlFinder *self, TlEntityId task, void (*func)(TlSearch *search))
{
    if (self->snapshot->entities[task].counterparts.length > 0)
        tl_finder_search(self, (TlSearch){ func, task, tl_sampler_count_steps(self->snapshot, task),
                                           .place_size = sizeof(WaitPlace) });
}

/* Deadlocks */

/* A wait that ends in sight was no deadlock: it had a time-out, say. Nor was one after which the task turns up again,
 * unless that is in a new recording, as after a watchdog's reset. Raises @seen_ns to how far ahead it has looked. */
static bool is_endless(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait, int64_t *seen_ns)
{
    *seen_ns = MAX(*seen_ns, wait->end_ns);
    if (wait->end_ns > snapshot->range.end_ns)
        return true;
    TlInterval next = tl_series_at(&snapshot->entities[task].series, wait->end_ns);
    size_t loss = tl_spans_find(&snapshot->losses, 0, (TlRange){ wait->end_ns, wait->end_ns });
    bool is_restart =
        loss < tl_spans_get_length(&snapshot->losses) && tl_spans_get(&snapshot->losses, loss)->value == 0;
    if (next.state != TL_STATE_UNKNOWN || is_restart)
        return next.state == TL_STATE_UNKNOWN;
    *seen_ns = MAX(*seen_ns, next.end_ns);
    return next.end_ns > snapshot->range.end_ns;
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
static bool check_for_cycle(const TlSearch *self, TlEntityId lock, const TlInterval *closing)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    TlEntityId first = self->subject;
    int64_t seen_ns = TL_TIME_MIN;
    TlFinding like = { TL_FINDING_DEADLOCK, .range = { closing->start_ns, closing->end_ns } };
    TlEntityId locks[LONGEST_CYCLE];
    TlInterval wait = *closing;
    size_t length = 0;
    for (TlEntityId task = first; length == 0 || task != first; length++) {
        bool closes_later = wait.start_ns == closing->start_ns && task > first;
        if (length == LONGEST_CYCLE || lock == TL_NO_ENTITY || closes_later ||
            !is_endless(snapshot, task, &wait, &seen_ns))
            return tl_search_is_settled(self, seen_ns);
        like.entities[length] = task;
        locks[length] = lock;
        task = tl_lock_find_holder(snapshot, lock, closing->start_ns);
        wait = tl_series_at(&snapshot->entities[task].series, closing->start_ns);
        lock = tl_wait_find_lock(snapshot, task, &wait);
    }
    if (!tl_search_is_settled(self, seen_ns))
        return false;
    for (size_t i = 0; i < length; i++)
        like.entities[length + i] = locks[i];
    TlFinding *finding = tl_finder_report(self->finder, like);
    if (finding != NULL)
        say_deadlock(self->finder, finding, length);
    return true;
}

static void search_cycles(TlSearch *self)
{
    for_each_lock_wait(self, check_for_cycle);
}

void tl_find_deadlocks(TlFinder *self, TlEntityId task)
{
    search_lock_waits(self, task, search_cycles);
}

/* Inversions */

typedef struct {
    TlFinder *finder;
    TlEntityId waiter, holder;
    int64_t least_ns;
    TlShare bystander;
    TlLessUrgent how_surely;
    TlEntityId victim; /* whom it kept off the CPU: the holder, or one that the holder waits for */
    int64_t seen_ns;   /* how far ahead the search has looked */
} Inversion;

/* Moves on to the next interval within @range that may be @least_ns long. So long a one cannot slip between two probes,
 * and there are no more than a hundred probes to a wait. */
static bool probe_next(TlSeriesCursor *cursor, int64_t *probe_ns, TlRange range, int64_t least_ns)
{
    if (*probe_ns >= range.end_ns)
        return false;
    tl_series_cursor_advance(cursor, *probe_ns);
    *probe_ns = MAX(*probe_ns + least_ns, cursor->interval.end_ns);
    return true;
}

static TlRange clip(const TlInterval *interval, TlRange range)
{
    return tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, range);
}

static TlShare find_bystander(Inversion *self, const TlInterval *hold, TlRange range)
{
    TlFinder *finder = self->finder;
    if (finder->snapshot->cpus->len != 1) /* the CPU that a holder wants is the one that it gets next */
        self->seen_ns = MAX(self->seen_ns, hold->end_ns);
    if (finder->preemptions == NULL)
        finder->preemptions = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                                    (GDestroyNotify)tl_preemptions_free);
    const int64_t identity[] = { hold->value, hold->start_ns, hold->end_ns };
    g_autoptr(GBytes) key = g_bytes_new(identity, sizeof identity);
    TlPreemptions *preemptions = g_hash_table_lookup(finder->preemptions, key);
    if (preemptions == NULL) {
        preemptions = tl_preemptions_new(finder->snapshot, (TlEntityId)hold->value, clip(hold, finder->snapshot->range),
                                         finder->pass->progress);
        g_hash_table_insert(finder->preemptions, g_bytes_ref(key), preemptions);
    }
    TlShare bystander =
        tl_preemptions_find_bystander(preemptions, self->waiter, range, self->least_ns, self->how_surely);
    if (tl_preemptions_get_size(preemptions) < FEWEST_TO_KEEP)
        g_hash_table_remove(finder->preemptions, key);
    return bystander;
}

typedef struct {
    TlInterval hold;
    TlRange range;
    int depth;
} ChainedHold;

/* Adds the holds for which the holder of @held waits in turn. */
static void follow_chain(const Inversion *self, ChainedHold held, GArray *chain)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    TlEntityId holder = (TlEntityId)held.hold.value;
    TlSeriesCursor states;
    TlSeriesCursor holds;
    tl_series_cursor_init(&states, &snapshot->entities[holder].series, held.range.start_ns);
    for (int64_t state_ns = held.range.start_ns; probe_next(&states, &state_ns, held.range, self->least_ns);) {
        TlRange wait = clip(&states.interval, held.range);
        TlEntityId lock = tl_wait_find_lock(snapshot, holder, &states.interval);
        tl_series_cursor_init(&holds, tl_lock_get_holders(snapshot, lock), wait.start_ns);
        for (int64_t hold_ns = wait.start_ns;
             lock != TL_NO_ENTITY && probe_next(&holds, &hold_ns, wait, self->least_ns);)
            g_array_append_vals(chain, &(ChainedHold){ holds.interval, clip(&holds.interval, wait), held.depth + 1 },
                                1);
    }
}

/* Only a task that is less urgent than the waiter, and yet preempts the holder, inverts. Under priority inheritance
 * there is none. Most holders run straight through, which two look-ups show. */
static void search_hold(Inversion *self, ChainedHold held, GArray **chain)
{
    TlEntityId holder = (TlEntityId)held.hold.value;
    if (held.hold.state == TL_REGION_NONE || holder == self->waiter || tl_range_length(held.range) < self->least_ns)
        return;
    TlStateTimes times = tl_series_sum(&self->finder->snapshot->entities[holder].series, held.range);
    if (times.ns[TL_STATE_READY] + times.ns[TL_STATE_PARKING] >= self->least_ns) {
        TlShare bystander = find_bystander(self, &held.hold, held.range);
        self->victim = bystander.ns > self->bystander.ns ? holder : self->victim;
        self->bystander = bystander.ns > self->bystander.ns ? bystander : self->bystander;
    }
    if (times.ns[TL_STATE_BLOCKED] < self->least_ns || held.depth + 1 == LONGEST_CHAIN)
        return;
    *chain = *chain != NULL ? *chain : g_array_new(FALSE, FALSE, sizeof(ChainedHold));
    follow_chain(self, held, *chain);
}

static void check_hold(Inversion *self, const TlInterval *hold, TlRange wait)
{
    g_autoptr(GArray) chain = NULL;
    self->holder = (TlEntityId)hold->value;
    search_hold(self, (ChainedHold){ *hold, clip(hold, wait) }, &chain);
    for (guint i = 0; chain != NULL && i < chain->len; i++)
        search_hold(self, g_array_index(chain, ChainedHold, i), &chain);
}

static void report_inversion(Inversion inversion, TlEntityId lock, TlRange wait)
{
    TlFinder *self = inversion.finder;
    TlShare bystander = inversion.bystander;
    TlEntityId task = inversion.waiter;
    TlEntityId holder = inversion.holder;
    if (tl_entity_is_overhead(&self->snapshot->entities[task]))
        return;
    TlFinding like = { TL_FINDING_PRIORITY_INVERSION,
                       { task, holder, bystander.by, lock,
                         inversion.victim != holder ? inversion.victim : TL_NO_ENTITY },
                       .is_guess = inversion.how_surely != TL_LESS_URGENT_SURELY,
                       .range = wait,
                       .weight = tl_range_length(wait) };
    TlFinding *finding = tl_finder_report(self, like);
    if (finding != NULL && like.is_guess)
        tl_finding_say(finding,
                       _("%s waited %s for %s, held by %s, while %s ran for %s. The trace does not show "
                         "whether that task is the less urgent."),
                       tl_finder_name(self, task), tl_duration_format(like.weight).text, tl_finder_name(self, lock),
                       tl_finder_name(self, holder), tl_finder_name(self, bystander.by),
                       tl_duration_format(bystander.ns).text);
    else if (finding != NULL)
        tl_finding_say(finding, _("%s waited %s for %s, held by %s, while %s ran for %s."), tl_finder_name(self, task),
                       tl_duration_format(like.weight).text, tl_finder_name(self, lock), tl_finder_name(self, holder),
                       tl_finder_name(self, bystander.by), tl_duration_format(bystander.ns).text);
}

static bool check_for_inversion(const TlSearch *self, TlEntityId lock, const TlInterval *interval)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    TlRange wait = clip(interval, snapshot->range);
    int64_t least_ns = tl_range_length(wait) / LEAST_PART_OF_WAIT + 1;
    Inversion found[2 * LEAST_PART_OF_WAIT]; /* for each probe at most a sure one, and a greater that is not */
    size_t n_found = 0;
    TlLessUrgent least_surely =
        snapshot->task_urgency == TL_URGENCY_UNKNOWN ? TL_LESS_URGENT_PERHAPS : TL_LESS_URGENT_SURELY;
    TlSeriesCursor holds;
    tl_series_cursor_init(&holds, tl_lock_get_holders(snapshot, lock), wait.start_ns);
    for (int64_t probe_ns = wait.start_ns; probe_next(&holds, &probe_ns, wait, least_ns);) {
        int64_t longest_ns = 0;
        for (TlLessUrgent how_surely = TL_LESS_URGENT_SURELY; how_surely >= least_surely; how_surely--) {
            Inversion inversion = { self->finder, self->subject, .least_ns = least_ns, .how_surely = how_surely,
                                    .seen_ns = TL_TIME_MIN };
            check_hold(&inversion, &holds.interval, wait);
            if (!tl_search_is_settled(self, inversion.seen_ns))
                return false;
            if (inversion.bystander.ns > longest_ns)
                found[n_found++] = inversion;
            longest_ns = inversion.bystander.ns;
        }
    }
    for (size_t i = 0; i < n_found; i++)
        report_inversion(found[i], lock, wait);
    return true;
}

static void search_inversions(TlSearch *self)
{
    for_each_lock_wait(self, check_for_inversion);
}

void tl_find_inversions(TlFinder *self, TlEntityId task)
{
    search_lock_waits(self, task, search_inversions);
}

/* Doubts */

typedef struct {
    TlEntityId lock; /* of the first */
    bool has_several, has_unknown_holder, is_long;
} OpenWaits;

/* The waits for locks that outlast the trace. Who took a lock before the recording is not known until it is given. */
static OpenWaits find_open_waits(const TlSnapshot *snapshot, bool only_if_overtaken)
{
    OpenWaits open = { TL_NO_ENTITY };
    int64_t end_ns = snapshot->range.end_ns;
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        TlEntityId object = snapshot->entities[id].awaited;
        if (object == TL_NO_ENTITY)
            continue;
        TlInterval wait = tl_series_at(&snapshot->entities[id].series, end_ns);
        if (tl_wait_find_lock(snapshot, id, &wait) == TL_NO_ENTITY &&
            !tl_semaphore_may_be_held(snapshot, object, id, wait.start_ns))
            continue;
        open.has_several |= open.lock != TL_NO_ENTITY && open.lock != object;
        open.lock = object;
        TlEntityId holder = tl_lock_find_holder(snapshot, object, wait.start_ns);
        bool is_silent = tl_series_at(&snapshot->entities[holder].series, end_ns).state == TL_STATE_UNKNOWN;
        if ((holder != TL_NO_ENTITY && !is_silent) || (only_if_overtaken && wait.start_ns >= end_ns))
            continue;
        open.has_unknown_holder = true;
        open.is_long |= end_ns - wait.start_ns > tl_range_length(snapshot->range) / LONG_WAIT_PARTS;
    }
    return open;
}

static const char *explain_unknown_holder(void)
{
    return _("The trace ends while a task waits for a lock whose holder it does not show. Record for longer, and from "
             "before the lock is taken.");
}

/* A short wait for a single lock is merely cut by the end. */
const char *tl_doubt_deadlocks(const TlPass *pass, const GArray *timings G_GNUC_UNUSED)
{
    const TlSnapshot *snapshot = pass->snapshot;
    OpenWaits open = find_open_waits(snapshot, false);
    return open.has_unknown_holder && (open.has_several || open.is_long) ? explain_unknown_holder() : NULL;
}

static bool check_for_blindness(const TlSearch *self, TlEntityId lock, const TlInterval *interval)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    TlRange wait = clip(interval, snapshot->range);
    TlEntityId holder = tl_lock_find_holder(snapshot, lock, wait.start_ns);
    TlStateTimes times = tl_series_sum(&snapshot->entities[holder].series, wait);
    int64_t blind_ns = holder == TL_NO_ENTITY ? tl_range_length(wait) : times.ns[TL_STATE_UNKNOWN];
    if (!(snapshot->facts & TL_FACT_WAKE_UPS)) /* it may have been ready */
        blind_ns += times.ns[TL_STATE_BLOCKED] + times.ns[TL_STATE_WAITING];
    self->finder->has_doubt |= blind_ns > tl_range_length(wait) / LEAST_PART_OF_WAIT;
    return true;
}

static void search_blind_waits(TlSearch *self)
{
    for_each_lock_wait(self, check_for_blindness);
}

/* Whether the task was handed a lock for which it had not been seen to wait. */
static void search_unseen_waits(TlSearch *self)
{
    const TlSnapshot *snapshot = self->finder->snapshot;
    const TlEntity *task = &snapshot->entities[self->subject];
    for (const TlClue *clue; (clue = tl_search_next_item(self, &task->clues, sizeof *clue)) != NULL;) {
        if (clue->kind != TL_CLUE_HANDOVER || !(snapshot->entities[clue->object].flags & TL_ENTITY_IS_LOCK))
            continue;
        TlInterval wait = tl_series_at(&task->series, clue->time_ns - 1);
        self->finder->has_doubt |= tl_wait_find_lock(snapshot, self->subject, &wait) == TL_NO_ENTITY;
    }
}

const char *tl_doubt_inversions(const TlPass *pass, const GArray *timings)
{
    const TlSnapshot *snapshot = pass->snapshot;
    if (find_open_waits(snapshot, true).has_unknown_holder)
        return explain_unknown_holder();
    g_auto(TlFinder) finder = { pass, snapshot };
    for (guint i = 0; i < timings->len && !finder.has_doubt; i++) {
        TlEntityId id = g_array_index(timings, TlTiming, i).subject;
        tl_finder_search(&finder, (TlSearch){ search_unseen_waits, id, snapshot->entities[id].clues.length });
        if (snapshot->entities[id].kind == TL_ENTITY_TASK)
            search_lock_waits(&finder, id, search_blind_waits);
    }
    return finder.has_doubt ? _("A task waited for a lock, and the trace does not show all of that wait, or what the "
                                "holder did meanwhile.")
                            : NULL;
}
