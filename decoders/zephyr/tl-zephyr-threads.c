/* What events do to threads and interrupts. A thread that leaves its CPU with no pend, sleep or end was preempted. */
#include "tl-zephyr-clock.h"
#include "tl-zephyr-system.h"

static bool sends_wake_ups(const TlZephyrRecord *record)
{
    return record->habits & TL_ZEPHYR_SENDS_WAKE_UPS;
}

static int32_t read_priority(const TlZephyrRecord *record)
{
    int32_t byte = record->payload[record->type->priority_offset];
    return byte > INT8_MAX ? byte - 256 : byte;
}

static void add_clue(const TlZephyrSystem *self, const TlZephyrThread *thread, const TlEvent *event, TlClueKind kind)
{
    tl_builder_add_clue(self->builder, thread->task, (TlClue){ event->time_ns, kind });
}

TlZephyrGap tl_zephyr_find_contradiction(const TlZephyrSystem *self, const TlZephyrRecord *record,
                                         const TlZephyrThread *thread)
{
    const struct TlZephyrThreadState *state = &thread->state;
    TlZephyrRole role = record->type->role;
    if (self->n_cores > 1 || thread->is_tracer || !sends_wake_ups(record))
        return TL_ZEPHYR_NO_GAP;
    if (role == TL_ROLE_CREATE) {
        TlState shown = tl_builder_get_entity(self->builder, thread->task)->series.latest.state;
        return shown > TL_STATE_UNKNOWN ? TL_ZEPHYR_GAP_RESET : TL_ZEPHYR_NO_GAP;
    }
    bool is_off_cpu = thread != self->core->current;
    bool is_wrong = role == TL_ROLE_READY ? state->is_ready : role == TL_ROLE_SWITCH_IN && state->is_pending;
    return is_wrong && is_off_cpu ? TL_ZEPHYR_GAP_OVERFLOW : TL_ZEPHYR_NO_GAP;
}

/* Switches */

void tl_zephyr_end_interrupts(TlZephyrSystem *self)
{
    for (; self->core->depth > 0; self->core->depth--)
        tl_rtos_end_interrupt(self->tracker);
}

void tl_zephyr_run_thread(TlZephyrSystem *self, TlZephyrThread *thread)
{
    TlZephyrCore *core = self->core;
    tl_rtos_switch(self->tracker, thread->task);
    core->current = thread;
    core->is_between = false;
    core->depth = 0;
    thread->state.is_ready = thread->state.is_pending = false;
    if (self->ranks != NULL)
        tl_rtos_ranks_choose(self->ranks, thread->is_idle || thread->is_tracer ? TL_NO_ENTITY : thread->task,
                             core->latest_ns);
}

static void switch_in(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread, TlEvent *event)
{
    TlZephyrThread *tracer = self->tracer;
    if (thread->is_idle && tracer != NULL && tracer->state.is_ready && tracer->state.epoch == self->epoch &&
        self->n_cores == 1) {
        tl_rtos_block(self->tracker, tracer->task);
        tracer->state.is_ready = false;
    }
    if (record->type->priority_offset >= 0) {
        tl_builder_set_urgency(self->builder, TL_URGENCY_SMALLER_FIRST, TL_URGENCY_UNKNOWN);
        tl_builder_set_priority(self->builder, thread->task, event->time_ns, read_priority(record));
    }
    thread->state.is_sleeping &= sends_wake_ups(record);
    event->kind = TL_EVENT_SWITCH;
    tl_zephyr_run_thread(self, thread);
}

/* The oldest generation sends no pend, so there the call that may block has to do. */
static TlState find_next_state(const TlZephyrRecord *record, const TlZephyrThread *thread)
{
    const struct TlZephyrThreadState *state = &thread->state;
    if (state->is_pending || (state->is_sleeping && !record->is_preemption))
        return TL_STATE_BLOCKED;
    if (sends_wake_ups(record) || thread->is_idle)
        return TL_STATE_READY;
    return state->reason != NULL ? TL_STATE_BLOCKED : TL_STATE_WAITING;
}

static void switch_out(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread)
{
    TlZephyrCore *core = self->core;
    TlState next_state = find_next_state(record, thread);
    bool was_known = core->current == thread;
    tl_zephyr_sleeps_leave_cpu(self, thread, record->time_ns);
    if (!was_known)
        tl_builder_add_flags(self->builder, thread->task, TL_ENTITY_RAN_FIRST);
    tl_rtos_switch_out(self->tracker, next_state);
    core->current = NULL;
    core->is_between = true;
    core->depth = 0;
    if (!was_known && next_state == TL_STATE_BLOCKED)
        tl_rtos_block(self->tracker, thread->task);
    TlState shown = tl_builder_get_entity(self->builder, thread->task)->series.latest.state;
    thread->state.is_ready = was_known && shown == TL_STATE_READY && !thread->is_idle;
    self->has_open_switch |= shown == TL_STATE_WAITING;
    thread->state.has_waited |= shown != TL_STATE_READY;
    thread->state.reason = NULL;
    if (self->ranks != NULL)
        tl_rtos_ranks_leave(self->ranks, thread->state.is_ready && !thread->is_tracer ? thread->task : TL_NO_ENTITY);
}

/* Waits */

/* A wait whose cause was not seen may have been for a lock, and so in the middle of a job. The waker's call tells. */
static void explain_wake(const TlZephyrSystem *self, const TlZephyrThread *thread, const TlEvent *event)
{
    const TlZephyrThread *waker = tl_zephyr_get_own_thread(self);
    const TlZephyrObject *given = self->core->given;
    if (waker == NULL || waker->is_idle)
        return;
    bool is_unseen = tl_builder_get_entity(self->builder, thread->task)->series.latest.state == TL_STATE_UNKNOWN;
    if (given != NULL && is_unseen && tl_zephyr_object_get_kind(given) == TL_ENTITY_QUEUE)
        tl_builder_set_task_state(self->builder, thread->task, event->time_ns, TL_STATE_READY); /* nothing to explain */
    else if (given != NULL && is_unseen)
        tl_builder_add_clue(self->builder, thread->task,
                            (TlClue){ event->time_ns, TL_CLUE_HANDOVER, .object = given->entity });
    else if (given == NULL && thread->state.is_wait_unexplained &&
             !(tl_builder_get_facts(self->builder) & TL_FACT_LOCKS))
        add_clue(self, thread, event, TL_CLUE_HANDOVER);
}

static void make_ready(TlZephyrSystem *self, TlZephyrThread *thread, TlEvent *event)
{
    struct TlZephyrThreadState *state = &thread->state;
    tl_zephyr_count_at_wake(self, thread);
    explain_wake(self, thread, event);
    state->is_ready = !tl_rtos_is_on_cpu(self->tracker, thread->task);
    if (!state->is_ready && (state->is_pending || state->is_sleeping))
        add_clue(self, thread, event, TL_CLUE_RESTART);
    state->is_pending = state->is_sleeping = state->is_wait_unexplained = false;
    state->has_waited = true;
    event->kind = TL_EVENT_WAKE;
    tl_rtos_ready(self->tracker, thread->task);
    if (self->ranks != NULL && state->is_ready && !thread->is_tracer)
        tl_rtos_ranks_wake(self->ranks, thread->task);
}

static void stop_wanting_cpu(const TlZephyrSystem *self, TlZephyrThread *thread)
{
    thread->state.is_ready = false;
    if (self->ranks != NULL)
        tl_rtos_ranks_withdraw(self->ranks, thread->task);
}

static void pend(TlZephyrSystem *self, TlZephyrThread *thread)
{
    struct TlZephyrThreadState *state = &thread->state;
    TlZephyrObject *reason = state->reason;
    tl_builder_set_awaited(self->builder, thread->task, reason != NULL ? reason->entity : TL_NO_ENTITY);
    state->is_pending = true;
    state->is_sleeping = false;
    state->is_wait_unexplained = reason == NULL;
    state->awaited_room = state->reason_role == TL_ROLE_PUT_WAIT ? reason : NULL;
    if (reason != NULL && state->reason_role == TL_ROLE_GET_WAIT)
        tl_zephyr_await_item(self, thread, reason);
    if (state->is_ready) /* another thread has done it */
        tl_rtos_block(self->tracker, thread->task);
    stop_wanting_cpu(self, thread);
}

static void begin_sleep(const TlZephyrRecord *record, TlZephyrThread *thread, TlEvent *event)
{
    event->kind = TL_EVENT_WAIT;
    if (thread == NULL)
        return;
    thread->state.is_sleeping = true;
    thread->state.has_waited = false;
    thread->state.slept_ns = event->time_ns;
    thread->state.timeout_us = tl_zephyr_record_get_word(record, 0);
}

static void end_sleep(const TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread,
                      const TlEvent *event)
{
    struct TlZephyrThreadState *state = &thread->state;
    int64_t asked_ns = (int64_t)(int32_t)tl_zephyr_record_get_word(record, 0) * 1000;
    if (record->header.stamp_size == 4 && state->slept_ns > 0 && tl_zephyr_record_get_word(record, 1) == 0 &&
        tl_zephyr_clock_has_missed_turns(asked_ns, event->time_ns - state->slept_ns))
        tl_zephyr_clock_doubt(self->builder, record->offset);
    if (state->is_sleeping && !state->has_waited)
        add_clue(self, thread, event, TL_CLUE_RESTART);
    state->is_sleeping = false;
    state->slept_ns = 0;
    tl_zephyr_sleeps_cancel(self, thread);
}

/* Priorities */

/* A thread that is about to wait for a mutex lends its priority to the holder, which sheds it as it lets go. */
static void change_priority(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread, TlEvent *event)
{
    const TlZephyrThread *own = tl_zephyr_get_own_thread(self);
    bool is_lent = own != NULL && own != thread && own->state.reason != NULL &&
                   tl_zephyr_object_get_kind(own->state.reason) == TL_ENTITY_MUTEX;
    event->kind = TL_EVENT_PRIORITY;
    event->value = read_priority(record);
    tl_builder_begin_priorities(self->builder, thread->task, event->time_ns, (int32_t)event->value);
    if (!is_lent)
        tl_builder_set_usual_priority(self->builder, thread->task, (int32_t)event->value);
    if (self->ranks != NULL && (is_lent || thread->state.is_boosted))
        tl_rtos_ranks_lend(self->ranks, is_lent ? own->task : TL_NO_ENTITY, thread->task);
    else if (self->ranks != NULL)
        tl_rtos_ranks_forget(self->ranks, thread->task, event->time_ns);
    thread->state.is_boosted = is_lent;
}

/* Roles */

static void enter_interrupt(TlZephyrSystem *self, TlEvent *event)
{
    tl_zephyr_sleeps_enter_interrupt(self, event->time_ns);
    self->core->depth++;
    self->core->drained = NULL;
    event->kind = TL_EVENT_INTERRUPT_ENTER;
    if (G_UNLIKELY(self->interrupt == TL_NO_ENTITY))
        self->interrupt = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, "ISR");
    event->object = self->interrupt;
    tl_rtos_begin_interrupt(self->tracker, self->interrupt);
}

static void leave_interrupt(TlZephyrSystem *self, TlEvent *event)
{
    event->kind = TL_EVENT_INTERRUPT_LEAVE;
    if (self->core->depth == 0)
        return;
    self->core->depth--;
    self->sleeps.returned_ns = event->time_ns;
    event->object = tl_rtos_end_interrupt(self->tracker);
}

static void create(const TlZephyrSystem *self, const TlZephyrRecord *record, const TlZephyrThread *thread,
                   TlEvent *event)
{
    event->kind = TL_EVENT_TASK_CREATE;
    tl_rtos_create(self->tracker, thread->task);
    if (!sends_wake_ups(record) && thread != self->core->current) /* nothing will say when it is started */
        tl_builder_set_task_state(self->builder, thread->task, event->time_ns, TL_STATE_WAITING);
}

static void apply_to_subject(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread, TlEvent *event)
{
    switch (record->type->role) {
    case TL_ROLE_SWITCH_IN:
        switch_in(self, record, thread, event);
        break;
    case TL_ROLE_SWITCH_OUT:
        switch_out(self, record, thread);
        break;
    case TL_ROLE_READY:
        tl_zephyr_sleeps_wake(self, record, thread);
        make_ready(self, thread, event);
        break;
    case TL_ROLE_PEND:
        pend(self, thread);
        break;
    case TL_ROLE_PRIORITY:
        change_priority(self, record, thread, event);
        break;
    case TL_ROLE_CREATE:
        create(self, record, thread, event);
        break;
    case TL_ROLE_SUSPEND:
        event->kind = TL_EVENT_SUSPEND;
        tl_zephyr_sleeps_cancel(self, thread);
        stop_wanting_cpu(self, thread);
        if (!thread->has_ended)
            tl_rtos_suspend(self->tracker, thread->task);
        break;
    case TL_ROLE_END:
        event->kind = thread->has_ended ? TL_EVENT_OTHER : TL_EVENT_TASK_END;
        thread->has_ended = true;
        tl_zephyr_stop_awaiting_item(thread);
        stop_wanting_cpu(self, thread);
        tl_rtos_delete(self->tracker, thread->task);
        break;
    default:
        break;
    }
}

void tl_zephyr_apply_to_threads(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrThread *thread,
                                TlEvent *event)
{
    TlZephyrThread *own = tl_zephyr_get_own_thread(self);
    TlZephyrRole role = record->type->role;
    if (thread != NULL) {
        apply_to_subject(self, record, thread, event);
    } else if (role == TL_ROLE_ISR_ENTER) {
        enter_interrupt(self, event);
    } else if (role == TL_ROLE_ISR_EXIT) {
        leave_interrupt(self, event);
    } else if (role == TL_ROLE_IDLE) {
        tl_zephyr_end_interrupts(self);
    } else if (role == TL_ROLE_SLEEP) {
        begin_sleep(record, own, event);
    } else if (role == TL_ROLE_SLEEP_END && own != NULL) {
        end_sleep(self, record, own, event);
    } else if (role == TL_ROLE_YIELD && own != NULL) {
        own->state.is_sleeping = false;
        if (self->ranks != NULL)
            tl_rtos_ranks_yield(self->ranks);
    }
}
