/* Lost bytes often leave packets that are all sound. Then only what they say shows the loss: FreeRTOS on one core
 * cannot have sent them in that order. Of other systems too little is certain.
 *
 * An interrupt's exit without an entry proves nothing, since portYIELD_FROM_ISR() sends one for an unmarked interrupt.
 */
#include "tl-sv-interpreter-private.h"

#include <glib/gi18n.h>

enum {
    N_STEADY = 8,       /* spacings of ticks, on either side of a jump */
    STEADY_PARTS = 64,  /* of the period, by which such a spacing may be off */
    JUMP_PARTS = 8,     /* and by which a jump is */
    SHORTEST_DELAY = 3, /* ticks; a shorter one cannot be two early */
};

G_STATIC_ASSERT(TL_SV_N_ROLES <= 64);

G_GNUC_NO_INLINE static void contradict(TlSvInterpreter *self, uint64_t offset)
{
    if (tl_builder_get_doubt(self->builder, TL_DOUBT_OMISSION) == NULL)
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(offset),
                         _("The events contradict each other, so some seem to be missing, and later times may be "
                           "shifted. Check that the link loses no bytes."));
}

static void require(TlSvInterpreter *self, const TlSvDraft *draft, bool holds)
{
    if (G_UNLIKELY(!holds))
        contradict(self, draft->record->offset);
}

/* A recorder may be set to leave returns out. */
static bool reports_returns(const TlSvInterpreter *self, TlSvRole role)
{
    return self->returning_roles >> role & 1;
}

/* Tasks */

static TlSvExpectation *get_expectation(TlSvInterpreter *self, uint32_t id)
{
    TlSvExpectation *expectation = &tl_sv_get_handle(self, id)->expectation;
    if (expectation->epoch != self->epoch)
        *expectation = (TlSvExpectation){ self->epoch };
    return expectation;
}

/* For the calls of which none is made within another. */
static void check_call(TlSvInterpreter *self, const TlSvDraft *draft, bool is_return)
{
    TlSvRole role = draft->type->role;
    if (draft->type->is_from_interrupt || self->core->switch_code != TL_SV_RUN ||
        tl_rtos_is_in_interrupt(self->tracker))
        return;
    TlSvExpectation *expectation = get_expectation(self, self->core->switch_id);
    if (is_return)
        require(self, draft, !expectation->has_entered || expectation->open_role == role);
    else
        require(self, draft, !reports_returns(self, expectation->open_role));
    expectation->has_entered |= !is_return;
    expectation->open_role = is_return ? TL_SV_ROLE_NONE : role;
    expectation->delay = role == TL_SV_ROLE_DELAY && draft->n_words > 0 ? draft->words[0] : 0;
    expectation->delayed_tick = self->n_ticks;
    expectation->delayed_ns = draft->event.time_ns;
}

static void check_run(TlSvInterpreter *self, const TlSvDraft *draft)
{
    const TlSvHandle *handle = tl_sv_get_handle(self, draft->record->packet.first);
    if (handle->is_task && self->facts & TL_FACT_WAKE_UPS)
        require(self, draft,
                tl_builder_get_entity(self->builder, handle->task)->series.latest.state != TL_STATE_BLOCKED);
}

/* No delay ends early. A sleep of the CPU may hide ticks, but only a loss hides their time too. */
static void check_wake_up(TlSvInterpreter *self, const TlSvDraft *draft)
{
    if (!self->beat.has_tick_call || draft->event.task != self->tick)
        return;
    const TlSvExpectation *expectation = get_expectation(self, draft->record->packet.first);
    if (expectation->open_role != TL_SV_ROLE_DELAY || expectation->delay < SHORTEST_DELAY ||
        !reports_returns(self, TL_SV_ROLE_DELAY))
        return;
    int64_t *tick_ns = &self->beat.tick_ns;
    int64_t elapsed_ns = draft->event.time_ns - expectation->delayed_ns;
    uint32_t n_counted = self->n_ticks - expectation->delayed_tick;
    if (n_counted < expectation->delay - 1)
        require(self, draft, elapsed_ns / (expectation->delay - 1) >= *tick_ns);
    else if (n_counted >= expectation->delay && (*tick_ns == 0 || elapsed_ns / n_counted < *tick_ns))
        *tick_ns = elapsed_ns / n_counted;
}

/* Ticks */

/* The time in lost packets is lost too, so all later ticks are shifted. A tick that is only late is followed by a short
 * spacing, and one that ends a sleep of the CPU may come at any later time. */
static void check_spacing(TlSvInterpreter *self, const TlSvDraft *draft)
{
    TlSvBeat *beat = &self->beat;
    int64_t spacing_ns = draft->event.time_ns - beat->last_ns;
    int64_t period_ns = beat->period_ns;
    if (period_ns > 0 && ABS(spacing_ns - period_ns) <= period_ns / STEADY_PARTS) {
        beat->n_steady += beat->n_steady < N_STEADY;
        if (beat->has_jumped && beat->n_steady == N_STEADY)
            contradict(self, beat->jump_offset);
    } else if (beat->n_steady == N_STEADY) {
        bool is_short = spacing_ns < period_ns - period_ns / JUMP_PARTS;
        bool is_long = spacing_ns - period_ns > period_ns / JUMP_PARTS &&
                       spacing_ns - period_ns < period_ns - period_ns / JUMP_PARTS;
        beat->has_jumped = is_short || (is_long && !beat->has_idled);
        beat->jump_offset = draft->record->offset;
        beat->n_steady = 0;
    } else {
        beat->has_jumped = false;
        beat->period_ns = spacing_ns;
        beat->n_steady = 0;
    }
    beat->last_ns = draft->event.time_ns;
    beat->has_idled = self->core->switch_code != TL_SV_RUN;
}

static void check_interrupt(TlSvInterpreter *self, const TlSvDraft *draft)
{
    const TlSvNumbered *interrupt = tl_id_table_find(self->interrupts, draft->record->packet.first);
    if (interrupt != NULL && interrupt->is_tick)
        check_spacing(self, draft);
}

/* The kernel counts a tick in its interrupt, or else as it releases the scheduler. */
static void check_tick(TlSvInterpreter *self, const TlSvDraft *draft, bool is_return)
{
    TlSvBeat *beat = &self->beat;
    if (beat->has_tick_call && is_return)
        require(self, draft, beat->is_in_tick_call);
    else if (beat->has_tick_call)
        require(self, draft,
                (tl_rtos_is_in_interrupt(self->tracker) || self->is_releasing) &&
                    !(beat->is_in_tick_call && reports_returns(self, TL_SV_ROLE_TICK)));
    beat->has_tick_call |= !is_return && self->tick != TL_NO_ENTITY && draft->event.task == self->tick;
    beat->is_in_tick_call = !is_return;
}

void tl_sv_check_packet(TlSvInterpreter *self, const TlSvDraft *draft)
{
    TlSvRole role = draft->type->role;
    bool is_return = draft->record->packet.code == TL_SV_END_CALL;
    if (role == TL_SV_ROLE_NONE || !self->system->keeps_order || self->kernel.n_cores > 1)
        return;
    if (self->beat.epoch != self->epoch)
        self->beat = (TlSvBeat){ self->epoch };
    self->returning_roles |= (uint64_t)is_return << role;
    if (role == TL_SV_ROLE_SEND || role == TL_SV_ROLE_RECEIVE || role == TL_SV_ROLE_TAKE || role == TL_SV_ROLE_DELAY ||
        role == TL_SV_ROLE_DELAY_UNTIL)
        check_call(self, draft, is_return);
    else if (role == TL_SV_ROLE_TICK)
        check_tick(self, draft, is_return);
    else if (is_return)
        return;
    else if (role == TL_SV_ROLE_RUN)
        check_run(self, draft);
    else if (role == TL_SV_ROLE_READY)
        check_wake_up(self, draft);
    else if (role == TL_SV_ROLE_ISR_ENTER)
        check_interrupt(self, draft);
    else if (role == TL_SV_ROLE_SKIP_TICKS) /* the timer was set anew for a sleep */
        self->beat.n_steady = self->beat.period_ns = 0;
    else if (role == TL_SV_ROLE_IDLE)
        self->beat.has_idled = true;
    else if (role == TL_SV_ROLE_CREATE)
        get_expectation(self, draft->words[0])->epoch = 0;
}
