/* What the numbers of instances prove: that jobs are missing, or that sorting has mixed two runs of a clock.
 *
 * Producers also write a constant, reuse a few numbers, or count across processes. So a gap proves a loss only where
 * the numbers otherwise count by one, and no other process has taken those in between. */
#include "tl-btf-system-private.h"

#include <glib/gi18n.h>

enum {
    STEPS_PER_EXCEPTION = 3, /* numbers "count by one" if so many steps do for each that does not */
    N_RECENT = 64,
};

void tl_btf_system_doubt_order(TlBtfSystem *self, TlPlace place)
{
    self->has_doubted_order = true;
    tl_builder_doubt(self->builder, TL_DOUBT_ORDER, place,
                     _("The time jumps, and it is not clear whether a counter overflowed, the clock started again "
                       "or the lines are out of order. Record with a wider counter, or sort the lines by time."));
}

void tl_btf_check_file_order(TlBtfSystem *self, int64_t time_ns, const TlBtfBody *body, TlPlace place)
{
    TlBtfName *target = body->target;
    bool is_end = body->action->verb == TL_BTF_VERB_TERMINATE;
    bool is_freertos = self->dialect == TL_BTF_DIALECT_FREERTOS; /* whose targets name their cores */
    TlBtfArrival *latest = &target->arrivals[body->action->verb != TL_BTF_VERB_RESUME];
    TlBtfArrival arrival = { is_freertos ? target : body->source, time_ns, body->instance, self->n_breaks };
    if (G_UNLIKELY(time_ns < latest->time_ns) && latest->core == arrival.core && latest->n_breaks == self->n_breaks &&
        !self->has_doubted_order) {
        /* Doubt at once where the instance numbers cannot check the sorting later: a board sends each core's lines
         * in order, and FreeRTOS has no such numbers. */
        if (self->decoding->is_capture || self->is_resumed || is_freertos ||
            (is_end && latest->instance == body->instance))
            tl_btf_system_doubt_order(self, place);
        if (!target->has_gone_back && place.unit == TL_PLACE_LINE)
            target->back_line = place.number;
        target->has_gone_back = true;
    }
    if (!is_end)
        *latest = arrival;
}

void tl_btf_check_sorting(TlBtfSystem *self)
{
    for (guint i = 0; i < self->processes->len && !self->has_doubted_order; i++) {
        const TlBtfProcess *process = self->processes->pdata[i];
        uint64_t line = process->name->back_line;
        if (process->name->has_gone_back && (process->numbering.n_exceptions > 0 || process->numbering.n_steps == 0))
            tl_btf_system_doubt_order(self, line > 0 ? TL_AT_LINE(line) : TL_NOWHERE);
    }
}

/* Returns whether @number is the next of one count that all processes share. A number that comes twice ends that. */
static bool take_shared(TlBtfSharedCount *self, int64_t number)
{
    int64_t step = self->recent != 0 ? number - self->highest : N_RECENT;
    if (step > 0) {
        self->recent = (step < N_RECENT ? self->recent << step : 0) | 1;
        self->highest = number;
    } else if (step <= -N_RECENT || (self->recent >> -step & 1) != 0) {
        self->is_refuted = true;
    } else {
        self->recent |= UINT64_C(1) << -step;
    }
    return !self->is_refuted && step <= 1;
}

void tl_btf_follow_numbering(TlBtfSystem *self, TlBtfProcess *process, TlBtfVerb verb, int64_t number)
{
    TlBtfNumbering *own = &process->numbering;
    bool is_activation = verb == TL_BTF_VERB_ACTIVATE;
    own->n_refused += verb == TL_BTF_VERB_REFUSE;
    if (number < 0 || !(is_activation || (verb == TL_BTF_VERB_START && !own->is_by_activation)))
        return;

    /* Jobs may be queued between the latest start and the first activation that is seen. */
    bool follows = own->has_latest && own->is_by_activation == is_activation;
    int64_t n_skipped = number - own->latest - 1;
    bool is_shared = take_shared(&self->shared_count, number);
    if (follows && n_skipped >= 0 && (n_skipped <= own->n_refused || is_shared)) {
        own->n_steps++;
        own->n_refused -= MIN(n_skipped, own->n_refused);
    } else if (follows) {
        own->n_exceptions++;
        if (n_skipped > 0 && own->n_gaps++ == 0)
            own->gap_place = self->place;
    }
    own->has_latest = true;
    own->latest = number;
    own->is_by_activation = is_activation;
    if (is_activation)
        own->n_refused = 0;

    for (; own->n_gaps > 0 && own->n_steps >= STEPS_PER_EXCEPTION * own->n_exceptions; own->n_gaps--)
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, own->gap_place,
                         _("The instance numbers of a task or an interrupt leave some out, although no activation was "
                           "refused. The lines of those jobs must have been lost."));
}
