/* Finds the tasks that were late because the scheduler or interrupts were held. No recorder has an event for masked
 * interrupts or for FreeRTOS's suspended scheduler, and a task's ready event comes only when the hold is over. But a
 * hold leaves its marks: a tick comes late, a give wakes its waiter much later, or a sleep lasts too long. */
#include "tl-rtos-private.h"

enum {
    MOST_UNSETTLED = 256,
    MOST_HOLDINGS = 64, /* that are searched for the culprit */

    /* Ticks may come from another oscillator than timestamps do. */
    DRIFT_PARTS = 32,
    SHORTEST_TELLING_SLEEP = 3, /* ticks; a shorter one is on time by almost any clock */
    LEAST_CREDIT = 4,
    MOST_CREDIT = 32,
};

typedef struct {
    TlEntityId task;
    int64_t waited_from_ns, ready_ns, tick;
} Wake;

void tl_rtos_init_holds(TlRtos *self)
{
    self->ticks.period_ns = self->kernel.tick_ns;
    self->ticks.prefers_round_period = self->kernel.has_round_tick;
    self->unsettled = g_array_new(FALSE, FALSE, sizeof(Wake));
    self->locked_out = g_array_new(FALSE, FALSE, sizeof(Wake));
}

void tl_rtos_clear_holds(TlRtos *self)
{
    g_array_unref(self->unsettled);
    g_array_unref(self->locked_out);
}

void tl_rtos_forget_holds(TlRtos *self)
{
    tl_rtos_ticks_forget(&self->ticks);
    self->may_have_lost_ticks = false;
    g_array_set_size(self->unsettled, 0);
    g_array_set_size(self->locked_out, 0);
    tl_builder_set_due(self->builder, self->core->cpu, TL_TIME_MAX);
}

int64_t tl_rtos_get_tick_length(const TlRtos *self)
{
    return self->kernel.tick_ns > 0 || self->ticks.is_trusted ? self->ticks.period_ns : 0;
}

/* Who held the scheduler in @range: the task or interrupt that stayed on the CPU longest. Masked interrupts lose ticks,
 * so the wake-up may come well after the hold. So whoever had the CPU at the start is preferred, if it kept it that
 * long. */
static TlEntityId find_holder(const TlRtos *self, TlRange range)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &tl_builder_get_entity(self->builder, self->core->cpu)->series, range.start_ns);
    TlRange stay = { MAX(cursor.interval.start_ns, TL_TIME_MIN + 1), MIN(cursor.interval.end_ns, self->now_ns) };
    TlEntityId holder = (TlEntityId)cursor.interval.value;
    if (holder != TL_NO_ENTITY && !tl_rtos_is_idle(self, holder) && tl_range_length(stay) >= tl_range_length(range))
        return holder;
    int64_t longest_ns = -1;
    int n_left = MOST_HOLDINGS;
    do {
        int64_t ns =
            tl_range_length(tl_range_clip((TlRange){ cursor.interval.start_ns, cursor.interval.end_ns }, range));
        holder = ns > longest_ns ? (TlEntityId)cursor.interval.value : holder;
        longest_ns = MAX(longest_ns, ns);
    } while (--n_left > 0 && cursor.interval.end_ns < range.end_ns && tl_series_cursor_next(&cursor));
    return holder;
}

/* Ticks */

/* After the last of the ticks that were saved up, it may be a call that is not recorded which wakes a task. */
static int64_t get_latest_due(const TlRtos *self, int64_t tick_ns, int64_t ready_ns)
{
    bool has_calls = tl_builder_get_facts(self->builder) & TL_FACT_WAIT_OBJECTS;
    return has_calls || ready_ns - tick_ns > self->ticks.period_ns ? tick_ns : ready_ns;
}

/* A recording may begin, or go on after a loss, in the middle of a hold. Only later ticks show that. */
static void settle_wakes(TlRtos *self)
{
    for (guint i = 0; i < self->unsettled->len; i++) {
        const Wake *wake = &g_array_index(self->unsettled, Wake, i);
        TlRange hold = { tl_rtos_ticks_get_due(&self->ticks, wake->tick), wake->ready_ns };
        if (tl_range_length(hold) <= TL_SHORTEST_HOLD_NS || hold.start_ns < wake->waited_from_ns)
            continue;
        TlLateness lateness = { wake->ready_ns, get_latest_due(self, hold.start_ns, wake->ready_ns), hold.start_ns,
                                hold, find_holder(self, hold) };
        if (!tl_rtos_is_idle(self, lateness.holder))
            tl_builder_add_lateness(self->builder, wake->task, &lateness);
    }
}

static void count_tick(TlRtos *self, uint32_t count)
{
    TlRange hold = self->ticks.hold;
    TlTickTiming timing = tl_rtos_ticks_count(&self->ticks, count, self->now_ns);
    if (self->may_have_lost_ticks && timing != TL_TICK_IN_BURST) /* which makes every sleeper late */
        tl_builder_add_lateness(self->builder, self->core->cpu,
                                &(TlLateness){ hold.end_ns, hold.end_ns, hold.end_ns, hold, self->holder });
    self->may_have_lost_ticks = false;
    if (timing == TL_TICK_SETTLED) {
        tl_builder_add_facts(self->builder, TL_FACT_DUE_TIMES);
        settle_wakes(self);
    }
    if (timing != TL_TICK_ON_TIME && timing != TL_TICK_IN_BURST)
        g_array_set_size(self->unsettled, 0);
    if (timing != TL_TICK_LATE)
        return;
    self->holder = find_holder(self, self->ticks.hold);
    int64_t n_lost = tl_range_length(self->ticks.hold) / self->ticks.period_ns;
    if (tl_rtos_is_idle(self, self->holder) || (self->kernel.is_simulated && n_lost < 2))
        tl_rtos_ticks_excuse(&self->ticks);
    else
        self->may_have_lost_ticks = self->has_tick_events && n_lost > 0;
}

void tl_rtos_tick(TlRtos *self, uint32_t count)
{
    self->has_tick_events = true;
    self->core->tick = tl_rtos_get_moment(self);
    count_tick(self, count);
    const TlRtosTicks *ticks = &self->ticks;
    if (ticks->is_trusted)
        tl_builder_set_due(self->builder, self->core->cpu, tl_rtos_ticks_get_due(ticks, ticks->number + 1));
}

static void check_tick(TlRtos *self, TlEntityId task, int64_t waited_from_ns)
{
    const TlRtosTicks *ticks = &self->ticks;
    int64_t due_ns;
    if (tl_rtos_ticks_find_held(ticks, &due_ns)) {
        if (due_ns >= waited_from_ns && self->now_ns - due_ns > TL_SHORTEST_HOLD_NS)
            tl_builder_add_lateness(self->builder, task,
                                    &(TlLateness){ self->now_ns, get_latest_due(self, due_ns, self->now_ns), due_ns,
                                                   ticks->hold, self->holder });
    } else if ((!ticks->is_trusted || ticks->n_phases < TL_RTOS_N_PHASES) && self->unsettled->len < MOST_UNSETTLED) {
        g_array_append_vals(self->unsettled, &(Wake){ task, waited_from_ns, self->now_ns, ticks->number }, 1);
    }
}

/* Sleeps */

static int64_t get_latest_end(const TlRtos *self, const TlRtosEntity *task)
{
    int64_t n_ticks = (int64_t)task->sleep_ticks + self->kernel.sleeps_extra_tick;
    return task->slept_ns + n_ticks * self->kernel.tick_ns;
}

static void begin_sleep(TlRtos *self, TlRtosSleep sleep, uint32_t n_ticks)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task == NULL)
        return;
    task->sleep = sleep;
    task->sleep_ticks = n_ticks;
    task->slept_ns = self->now_ns;
    if (sleep == TL_RTOS_SLEEPS_UNTIL) {
        int32_t stride = task->has_slept_until ? (int32_t)(n_ticks - task->until_tick) : 0;
        tl_builder_add_pace(self->builder, self->core->task, MAX(stride, 0) * self->kernel.tick_ns);
        task->has_slept_until = true;
        task->until_tick = n_ticks;
    }

    const TlRtosTicks *ticks = &self->ticks;
    if (ticks->is_trusted && ticks->n_phases > 0 && (self->has_tick_events || sleep == TL_RTOS_SLEEPS_UNTIL)) {
        int64_t n_left = sleep == TL_RTOS_SLEEPS_UNTIL ? (int32_t)(n_ticks - ticks->count) : (int64_t)n_ticks;
        if (n_left > 0)
            tl_builder_set_due(self->builder, self->core->task, tl_rtos_ticks_get_due(ticks, ticks->number + n_left));
    } else if (sleep == TL_RTOS_SLEEPS_FOR && self->sleep_credit >= LEAST_CREDIT) {
        int64_t end_ns = get_latest_end(self, task);
        tl_builder_set_due(self->builder, self->core->task, end_ns + (end_ns - self->now_ns) / DRIFT_PARTS);
    }
}

void tl_rtos_sleep_for(TlRtos *self, uint32_t n_ticks)
{
    if (n_ticks > 0 && n_ticks <= INT32_MAX)
        begin_sleep(self, TL_RTOS_SLEEPS_FOR, n_ticks);
}

void tl_rtos_limit_wait(TlRtos *self, uint32_t n_ticks)
{
    if (!self->has_tick_events && n_ticks > 0 && n_ticks <= INT32_MAX)
        begin_sleep(self, TL_RTOS_TIMES_OUT, n_ticks);
}

void tl_rtos_sleep_until(TlRtos *self, uint32_t count)
{
    begin_sleep(self, TL_RTOS_SLEEPS_UNTIL, count);
}

/* Without ticks the timer's phase is not known, so a sleep's end is known only to a tick or two. One that is later
 * than that proves a hold, if sleeps otherwise end on time. */
static void check_sleep(TlRtos *self, TlEntityId id, const TlRtosEntity *task)
{
    int64_t due_ns = get_latest_end(self, task);
    int64_t earliest_ns = due_ns - (1 + self->kernel.sleeps_extra_tick) * self->kernel.tick_ns;
    int64_t leeway_ns = TL_SHORTEST_HOLD_NS + (due_ns - task->slept_ns) / DRIFT_PARTS;
    if (self->now_ns >= earliest_ns - leeway_ns && self->now_ns <= due_ns + leeway_ns) {
        self->sleep_credit += task->sleep_ticks >= SHORTEST_TELLING_SLEEP && self->sleep_credit < MOST_CREDIT;
        if (self->sleep_credit == LEAST_CREDIT)
            tl_builder_add_facts(self->builder, TL_FACT_DUE_TIMES);
        return;
    }
    if (self->now_ns > due_ns && self->sleep_credit >= LEAST_CREDIT) {
        TlRange hold = { due_ns, self->now_ns };
        TlLateness lateness = { self->now_ns, due_ns, earliest_ns, hold, find_holder(self, hold) };
        if (!tl_rtos_is_idle(self, lateness.holder))
            tl_builder_add_lateness(self->builder, id, &lateness);
    }
    self->sleep_credit = MAX(self->sleep_credit - 2, 0);
}

/* Gives */

void tl_rtos_give(TlRtos *self, TlEntityId id, bool is_from_interrupt)
{
    TlRtosCore *core = self->core;
    core->is_given_by_interrupt = is_from_interrupt || core->stack->len > 0;
    core->give = tl_rtos_get_moment(self);
    core->given = id;
    core->first_give_ns = core->give_run == self->run ? core->first_give_ns : self->now_ns;
    core->give_run = self->run;
    core->giver = (TlEntityId)tl_builder_get_entity(self->builder, core->cpu)->series.latest.value;
    TlRtosEntity *object = tl_rtos_get_entity(self, id);
    if (object->given_in_run == self->run)
        return;
    object->given_in_run = self->run;
    object->given_ns = self->now_ns;
    object->giver = core->giver;
}

/* A give wakes its waiter at once, unless the scheduler is suspended: then the one that resumes it does. */
static void check_give(TlRtos *self, TlEntityId task, TlEntityId awaited)
{
    const TlRtosCore *core = self->core;
    TlRtosEntity *object = tl_rtos_get_entity(self, awaited);
    if (object->given_in_run != self->run || self->kernel.n_cores > 1)
        return;
    object->given_in_run = 0;
    int64_t tick_ns = tl_builder_get_entity(self->builder, core->cpu)->due_ns;
    bool is_prompt = core->given == awaited && core->giver == core->task && tl_rtos_follows(self, core->give, 2);
    if ((is_prompt && MAX(tick_ns, object->given_ns) > self->now_ns - TL_SHORTEST_HOLD_NS) || core->stack->len > 0)
        return;
    TlRange hold = { MIN(object->given_ns, tick_ns), self->now_ns };
    if (tl_range_length(hold) > TL_SHORTEST_HOLD_NS && !tl_rtos_is_idle(self, core->task))
        tl_builder_add_lateness(
            self->builder, task,
            &(TlLateness){ self->now_ns, object->given_ns, object->given_ns, hold, core->task, object->giver });
}

/* Without the start of its wait, any of the gives since the latest switch may be what a task has waited for. */
static void doubt_give(TlRtos *self, TlEntityId task)
{
    const TlRtosCore *core = self->core;
    int64_t now_ns = self->now_ns;
    if (core->give_run == self->run && core->stack->len == 0 && !tl_rtos_follows(self, core->give, 2) &&
        now_ns - core->first_give_ns > TL_SHORTEST_HOLD_NS)
        tl_builder_add_lateness(self->builder, task,
                                &(TlLateness){ now_ns, now_ns, core->first_give_ns, { now_ns, now_ns } });
}

/* An interrupt that comes while the tick is overdue has been masked like that, perhaps ever since the last tick. */
static void doubt_interrupt(TlRtos *self, TlEntityId task)
{
    const TlEntity *cpu = tl_builder_get_entity(self->builder, self->core->cpu);
    int64_t entry_ns = self->core->stack->len > 0 ? cpu->series.latest.since_ns : self->now_ns;
    const TlColumn *known = &tl_builder_get_entity(self->builder, task)->lateness;
    if (cpu->due_ns >= entry_ns - TL_SHORTEST_HOLD_NS || !self->core->is_given_by_interrupt ||
        !tl_rtos_follows(self, self->core->give, 2) ||
        (known->length > 0 && tl_column_get(known, TlLateness, known->length - 1)->ready_ns == self->now_ns))
        return;
    TlRange hold = { cpu->due_ns, entry_ns };
    TlEntityId holder = find_holder(self, hold);
    if (tl_builder_get_entity(self->builder, holder)->kind == TL_ENTITY_TASK && !tl_rtos_is_idle(self, holder) &&
        !self->kernel.is_simulated)
        tl_builder_add_lateness(self->builder, task,
                                &(TlLateness){ self->now_ns, self->now_ns, self->ticks.time_ns, hold, holder });
}

/* Locks on the scheduler */

void tl_rtos_lock_scheduler(TlRtos *self)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task != NULL && task->n_scheduler_locks++ == 0)
        task->locked_ns = self->now_ns;
}

void tl_rtos_unlock_scheduler(TlRtos *self)
{
    TlRtosEntity *task = tl_rtos_get_own_task(self);
    if (task != NULL && task->n_scheduler_locks > 0 && --task->n_scheduler_locks == 0)
        tl_rtos_end_lock_out(self);
}

void tl_rtos_end_lock_out(TlRtos *self)
{
    TlEntityId holder = self->core->task;
    int64_t locked_ns = tl_rtos_get_entity(self, holder)->locked_ns;
    for (guint i = 0; i < self->locked_out->len; i++) {
        const Wake *wake = &g_array_index(self->locked_out, Wake, i);
        TlLateness lateness = { wake->ready_ns, wake->ready_ns, wake->ready_ns, { locked_ns, self->now_ns }, holder };
        if (self->now_ns - wake->ready_ns > TL_SHORTEST_HOLD_NS)
            tl_builder_add_lateness(self->builder, wake->task, &lateness);
    }
    g_array_set_size(self->locked_out, 0);
}

void tl_rtos_check_lateness(TlRtos *self, TlEntityId id)
{
    const TlEntity *entity = tl_builder_get_entity(self->builder, id);
    TlSeriesStep wait = entity->series.latest;
    TlEntityId awaited = entity->awaited;
    const TlRtosEntity *current = tl_rtos_get_entity(self, self->core->task);
    TlRtosEntity *task = tl_rtos_get_entity(self, id);
    TlRtosSleep sleep = wait.state == TL_STATE_BLOCKED ? task->sleep : TL_RTOS_NO_SLEEP;
    task->sleep = TL_RTOS_NO_SLEEP;
    if (current->n_scheduler_locks > 0 && self->kernel.n_cores == 1 && tl_rtos_is_more_urgent(self, task, current))
        g_array_append_vals(self->locked_out, &(Wake){ id, .ready_ns = self->now_ns }, 1);

    bool has_timed_out = sleep == TL_RTOS_TIMES_OUT && tl_rtos_get_entity(self, awaited)->given_in_run != self->run &&
                         self->now_ns >= get_latest_end(self, tl_rtos_get_entity(self, id)) - 2 * self->kernel.tick_ns;
    task = tl_rtos_get_entity(self, id);
    int64_t waited_from_ns = wait.state == TL_STATE_UNKNOWN ? TL_TIME_MIN : wait.since_ns;
    if (tl_rtos_follows(self, self->core->tick, 0)) {
        self->core->tick = tl_rtos_get_moment(self);
        check_tick(self, id, waited_from_ns);
    } else if (sleep == TL_RTOS_SLEEPS_UNTIL && !self->has_tick_events) {
        count_tick(self, task->sleep_ticks); /* the wake-up stands in for that tick's own event */
        check_tick(self, id, waited_from_ns);
    } else if ((sleep == TL_RTOS_SLEEPS_FOR || has_timed_out) && !self->has_tick_events) {
        if (self->kernel.tick_ns > 0 && self->kernel.n_cores == 1)
            check_sleep(self, id, task);
    } else if (awaited != TL_NO_ENTITY) {
        check_give(self, id, awaited);
        doubt_interrupt(self, id);
    } else if (wait.state == TL_STATE_UNKNOWN) {
        doubt_give(self, id);
    }
}
