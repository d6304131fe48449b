/* Finds the threads that were readied late because interrupts were masked. No event says so, but a sleep's event has
 * its time-out in microseconds. That is a length, or for a sleep until a given time, a constant less that time. The
 * stream gives neither the constant nor the length of a tick, so both are learnt. */
#include "tl-zephyr-clock.h"
#include "tl-zephyr-system.h"

#include <glib/gi18n.h>

#define LEEWAY_NS TL_SHORTEST_HOLD_NS
#define SECOND_NS INT64_C(1000000000)

enum {
    SLOWEST_WAKE_NS = 4000000, /* of a CPU that saves power */
    LONG_HOLD_NS = 1000000,
    CHAINED_NS = 50000, /* an interrupt that follows another so soon was waiting for it */

    /* Ticks may come from another oscillator than stamps do. */
    MOST_DRIFT_PARTS = 32,
    USUAL_DRIFT_PARTS = 4096,
};

/* Ticks in a second. A faster tick is within the leeway. */
static const int64_t rates[] = { 50, 100, 128, 200, 250, 256, 500, 512, 1000, 1024, 2000, 2048 };

/* Ticks */

static int64_t measure_off_grid(int64_t span_ns, int64_t rate)
{
    int64_t rest_ns = span_ns % SECOND_NS * rate % SECOND_NS;
    return MIN(rest_ns, SECOND_NS - rest_ns) / rate;
}

/* A length is a whole number of ticks, rounded down to a microsecond. */
static void rule_out_rates(TlZephyrSleeps *self, int64_t asked_ns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        self->wrong_rates |= (unsigned)(measure_off_grid(asked_ns, rates[i]) >= 1000) << i;
}

/* By how much a sleep for a length may outlast it, since it ends at a tick. */
static int64_t get_rounding(const TlZephyrSleeps *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        if (!(self->wrong_rates >> i & 1))
            return SECOND_NS / rates[i];
    return 0;
}

/* Whether some tick that is long enough to explain @excess_ns would come now. */
static bool may_be_at_tick(const TlZephyrSleeps *self, int64_t now_ns, int64_t excess_ns)
{
    int64_t span_ns = now_ns - self->punctual_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(rates) && SECOND_NS / rates[i] + LEEWAY_NS >= excess_ns; i++)
        if (!(self->wrong_rates >> i & 1) &&
            (self->punctual_ns == 0 || measure_off_grid(span_ns, rates[i]) <= LEEWAY_NS + span_ns / USUAL_DRIFT_PARTS))
            return true;
    return false;
}

/* Sleeps until a given time */

/* Sleeps that end on time all have the same phase. */
static uint32_t find_phase(int64_t time_ns, uint32_t timeout_us)
{
    return (uint32_t)(time_ns / 1000) + timeout_us;
}

static int64_t subtract_phases(uint32_t phase_us, uint32_t other_us)
{
    return (int64_t)(int32_t)(phase_us - other_us) * 1000;
}

/* One wake-up may be early or late, so it takes two that agree. */
static void learn_phase(TlZephyrSystem *system, const TlZephyrRecord *record, uint32_t phase_us)
{
    TlZephyrSleeps *self = &system->sleeps;
    int64_t span_ns = record->time_ns - self->last_phase_ns;
    int64_t late_ns = subtract_phases(phase_us, self->phase_us);
    bool agrees = self->last_phase_ns > 0 && span_ns >= 4 * LEEWAY_NS &&
                  ABS(subtract_phases(phase_us, self->last_phase_us)) <= LEEWAY_NS / 2;
    if (self->has_phase && ABS(late_ns) <= LEEWAY_NS) {
        self->phase_us += (uint32_t)(MIN(late_ns, span_ns / USUAL_DRIFT_PARTS) / 1000);
    } else if (agrees && (!self->has_phase || late_ns < 0)) {
        if (self->has_phase && record->header.stamp_size == 4 && tl_zephyr_clock_has_missed_turns(-late_ns, 0))
            tl_zephyr_clock_doubt(system->builder, record->offset);
        self->phase_us = phase_us;
        self->has_phase = true;
    }
    self->last_phase_us = phase_us;
    self->last_phase_ns = record->time_ns;
}

/* TL_TIME_MAX if that is not known, or lies before the sleep as with K_FOREVER. */
static int64_t find_given_time(const TlZephyrSleeps *self, const struct TlZephyrThreadState *state)
{
    int64_t left_ns = subtract_phases(self->phase_us, find_phase(state->left_ns, state->timeout_us));
    return self->has_phase && left_ns >= 0 ? state->left_ns + left_ns : TL_TIME_MAX;
}

/* Holds */

/* Who has had the CPU ever since @due_ns, and so can have kept the timer's interrupt waiting. */
static TlEntityId find_holder(const TlZephyrSystem *system, int64_t due_ns)
{
    const TlZephyrCore *core = system->core;
    if (core->depth > 0 && system->sleeps.interrupted_ns <= due_ns + LEEWAY_NS)
        return system->interrupt;
    /* The tracing thread masks nothing, but seems to run throughout a time whose events were dropped. */
    bool can_hold = core->current != NULL && !core->current->is_idle && !core->current->is_tracer;
    bool has_stayed = can_hold && core->switched_ns <= due_ns + LEEWAY_NS;
    return has_stayed ? core->current->task : TL_NO_ENTITY;
}

/* What else the waiting interrupts wake may have been due at any time in the hold. */
static void doubt_others(TlZephyrSystem *system)
{
    TlZephyrSleeps *self = &system->sleeps;
    if (self->held.holder == TL_NO_ENTITY || self->held.ready_ns < self->interrupted_ns)
        return;
    for (; self->n_woken > 0; self->n_woken--) {
        int64_t ready_ns = self->woken[self->n_woken - 1].ready_ns;
        tl_builder_add_lateness(system->builder, self->woken[self->n_woken - 1].task,
                                &(TlLateness){ ready_ns, ready_ns, MIN(self->held.earliest_ns, self->calm_ns),
                                               self->held.hold, self->held.holder });
    }
}

static void add_hold(TlZephyrSystem *system, const TlZephyrThread *thread, const TlLateness *lateness)
{
    tl_builder_add_lateness(system->builder, thread->task, lateness);
    if (lateness->due_ns == lateness->ready_ns)
        return;
    system->sleeps.held = *lateness;
    /* Holds that delay no sleep go unseen, so the stream can prove that there was one but not that there was none. */
    if (lateness->holder != system->interrupt || tl_range_length(lateness->hold) >= LONG_HOLD_NS)
        tl_builder_add_facts(system->builder, TL_FACT_DUE_TIMES);
}

static void note_unheld_wake(TlZephyrSystem *system, const TlZephyrRecord *record, int64_t late_ns, int64_t length_ns)
{
    TlZephyrSleeps *self = &system->sleeps;
    if (late_ns <= SLOWEST_WAKE_NS + length_ns / MOST_DRIFT_PARTS) {
        self->slowness_ns = MAX(self->slowness_ns, late_ns);
        return;
    }
    self->has_phase = false;
    tl_builder_doubt(system->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
                     _("A sleep ended much too late, though nothing held the CPU. Events are missing, or the kernel "
                       "lost ticks."));
}

/* The sleep was to end at @asked_ns, or up to @rounding_ns later. */
static void judge(TlZephyrSystem *system, const TlZephyrRecord *record, const TlZephyrThread *thread, int64_t asked_ns,
                  int64_t rounding_ns)
{
    TlZephyrSleeps *self = &system->sleeps;
    int64_t now_ns = record->time_ns;
    int64_t length_ns = asked_ns - thread->state.left_ns;
    int64_t leeway_ns = LEEWAY_NS + self->slowness_ns + length_ns / USUAL_DRIFT_PARTS;
    bool is_sure = now_ns > asked_ns + rounding_ns + leeway_ns;
    if (now_ns <= asked_ns + leeway_ns || (!is_sure && may_be_at_tick(self, now_ns, now_ns - asked_ns))) {
        self->punctual_ns = now_ns;
        return;
    }
    int64_t due_ns = is_sure ? asked_ns + rounding_ns : now_ns;
    TlEntityId holder = find_holder(system, MIN(due_ns, now_ns - 2 * LEEWAY_NS));
    if (holder != TL_NO_ENTITY)
        add_hold(system, thread, &(TlLateness){ now_ns, due_ns, asked_ns, { due_ns, now_ns }, holder });
    else if (is_sure)
        note_unheld_wake(system, record, now_ns - due_ns, length_ns);
    else
        self->punctual_ns = now_ns;
}

static void check_sleep(TlZephyrSystem *system, const TlZephyrRecord *record, const TlZephyrThread *thread)
{
    TlZephyrSleeps *self = &system->sleeps;
    const struct TlZephyrThreadState *state = &thread->state;
    int64_t length_ns = (int64_t)state->timeout_us * 1000;
    int64_t given_ns = find_given_time(self, state);
    bool fits_given = given_ns < TL_TIME_MAX && ABS(record->time_ns - given_ns) <= LEEWAY_NS;
    if (!fits_given && record->time_ns >= state->slept_ns + length_ns - LEEWAY_NS) {
        rule_out_rates(self, length_ns);
        judge(system, record, thread, state->left_ns + length_ns, get_rounding(self));
        return;
    }
    if (given_ns <= record->time_ns)
        judge(system, record, thread, given_ns, 0);
    learn_phase(system, record, find_phase(record->time_ns, state->timeout_us));
}

/* Events */

static TlZephyrSleeps *get_sleeps(TlZephyrSystem *system)
{
    if (G_UNLIKELY(system->sleeps.epoch != system->epoch))
        system->sleeps = (TlZephyrSleeps){ system->epoch };
    return &system->sleeps;
}

void tl_zephyr_sleeps_enter_interrupt(TlZephyrSystem *system, int64_t time_ns)
{
    TlZephyrSleeps *self = get_sleeps(system);
    if (system->core->depth > 0 || time_ns - self->returned_ns <= CHAINED_NS)
        return;
    self->interrupted_ns = time_ns;
    self->calm_ns = MAX(self->returned_ns, system->core->switched_ns);
    self->n_woken = 0;
}

void tl_zephyr_sleeps_leave_cpu(TlZephyrSystem *system, TlZephyrThread *thread, int64_t time_ns)
{
    const TlZephyrSleeps *self = get_sleeps(system);
    struct TlZephyrThreadState *state = &thread->state;
    state->left_ns = time_ns;
    if (!state->is_sleeping || state->timeout_us == 0 || system->n_cores > 1)
        return;
    /* For a trace that ends before the thread is readied. */
    int64_t end_ns = time_ns + (int64_t)state->timeout_us * 1000 + get_rounding(self);
    end_ns = MIN(end_ns, find_given_time(self, state));
    tl_builder_set_due(system->builder, thread->task,
                       end_ns + self->slowness_ns + (end_ns - time_ns) / MOST_DRIFT_PARTS);
}

void tl_zephyr_sleeps_cancel(const TlZephyrSystem *system, TlZephyrThread *thread)
{
    thread->state.timeout_us = 0;
    tl_builder_set_due(system->builder, thread->task, TL_TIME_MAX);
}

void tl_zephyr_sleeps_wake(TlZephyrSystem *system, const TlZephyrRecord *record, TlZephyrThread *thread)
{
    TlZephyrSleeps *self = get_sleeps(system);
    const struct TlZephyrThreadState *state = &thread->state;
    if (system->n_cores == 1 && thread != system->core->current) {
        if (state->is_sleeping && state->timeout_us != 0)
            check_sleep(system, record, thread);
        else if (system->core->depth > 0 && self->n_woken < G_N_ELEMENTS(self->woken))
            self->woken[self->n_woken++] = (struct TlZephyrWake){ thread->task, record->time_ns };
        doubt_others(system);
    }
    tl_zephyr_sleeps_cancel(system, thread);
}
