#include "tl-rtos-ticks.h"

#include <stdlib.h>

#define LONGEST_PERIOD_NS INT64_C(1000000000)

enum {
    FARTHEST_NUMBER = 1 << 30, /* with the longest period, this keeps every product below 2^62 */
    SPACING_PARTS = 64,
};

static int64_t get_phase(const TlRtosTicks *self)
{
    int64_t phase_ns = self->phases_ns[0];
    for (unsigned i = 1; i < MIN(self->n_phases, TL_RTOS_N_PHASES); i++)
        phase_ns = MIN(phase_ns, self->phases_ns[i]);
    return phase_ns;
}

int64_t tl_rtos_ticks_get_due(const TlRtosTicks *self, int64_t number)
{
    return get_phase(self) + CLAMP(number, -FARTHEST_NUMBER, 2 * (int64_t)FARTHEST_NUMBER) * self->period_ns;
}

bool tl_rtos_ticks_find_held(const TlRtosTicks *self, int64_t *due_ns)
{
    *due_ns = self->hold_phase_ns + self->number * self->period_ns;
    return self->has_hold && *due_ns >= self->hold.start_ns && *due_ns < self->hold.end_ns;
}

void tl_rtos_ticks_forget(TlRtosTicks *self)
{
    self->has_count = self->has_hold = false;
    self->n_phases = 0;
}

static void restart_phase(TlRtosTicks *self, int64_t phase_ns)
{
    self->phases_ns[0] = phase_ns;
    self->n_phases = 1;
}

void tl_rtos_ticks_excuse(TlRtosTicks *self)
{
    self->has_hold = false;
    restart_phase(self, self->time_ns - self->number * self->period_ns);
}

/* A spacing has the jitter of two ticks in it, which would add up over a long hold. */
static int64_t round_period(int64_t spacing_ns)
{
    static const int digits[] = { 10, 20, 25, 40, 50 };
    for (int64_t scale = 100; scale < LONGEST_PERIOD_NS; scale *= 10)
        for (size_t i = 0; i < G_N_ELEMENTS(digits); i++)
            if (llabs(spacing_ns - digits[i] * scale) <= spacing_ns / SPACING_PARTS)
                return digits[i] * scale;
    return spacing_ns;
}

/* Where the trace does not give the period, two equal spacings in a row do. */
static void learn_period(TlRtosTicks *self, int64_t spacing_ns)
{
    if (spacing_ns > 0 && llabs(spacing_ns - self->spacing_ns) <= spacing_ns / SPACING_PARTS)
        self->period_ns = self->prefers_round_period ? round_period(spacing_ns) : spacing_ns;
    self->spacing_ns = spacing_ns;
}

static bool phases_agree(const TlRtosTicks *self)
{
    int64_t least_ns = get_phase(self);
    for (unsigned i = 0; i < TL_RTOS_N_PHASES; i++)
        if (self->phases_ns[i] - least_ns > MIN(TL_SHORTEST_HOLD_NS / 2, self->period_ns / 4))
            return false;
    return true;
}

static TlTickTiming keep_phase(TlRtosTicks *self, int64_t phase_ns)
{
    self->phases_ns[self->n_phases % TL_RTOS_N_PHASES] = phase_ns;
    self->n_phases = self->n_phases + 1 < 3 * TL_RTOS_N_PHASES ? self->n_phases + 1 : 2 * TL_RTOS_N_PHASES;
    bool was_trusted = self->is_trusted;
    self->is_trusted = was_trusted || (self->n_phases >= TL_RTOS_N_PHASES && phases_agree(self));
    bool has_settled = was_trusted ? self->n_phases == TL_RTOS_N_PHASES : self->is_trusted;
    return has_settled ? TL_TICK_SETTLED : TL_TICK_ON_TIME;
}

/* The phase of the timer's last beat before a tick that came late. */
static int64_t snap_to_grid(const TlRtosTicks *self, int64_t phase_ns)
{
    return phase_ns - (phase_ns - self->hold_phase_ns) % self->period_ns;
}

static TlTickTiming judge(TlRtosTicks *self, int64_t step, int64_t spacing_ns)
{
    int64_t phase_ns = self->time_ns - self->number * self->period_ns;
    int64_t late_ns = phase_ns - get_phase(self);
    if (llabs(late_ns) <= TL_SHORTEST_HOLD_NS)
        return keep_phase(self, phase_ns);

    /* After a jump in the count, one earlier tick is too little to go by: a sleep may have been cut short. */
    if (late_ns > 0 && self->is_trusted && (step == 1 || self->n_phases > 1)) {
        self->has_hold = true;
        self->hold_phase_ns = phase_ns - late_ns;
        self->hold = (TlRange){ self->time_ns - late_ns, self->time_ns };
        restart_phase(self, snap_to_grid(self, phase_ns));
        return TL_TICK_LATE;
    }
    bool is_held = tl_rtos_ticks_find_held(self, &(int64_t){ 0 });
    restart_phase(self, is_held ? snap_to_grid(self, phase_ns) : phase_ns);
    return late_ns < 0 && step == 1 && spacing_ns < self->period_ns ? TL_TICK_IN_BURST : TL_TICK_ADRIFT;
}

TlTickTiming tl_rtos_ticks_count(TlRtosTicks *self, uint32_t count, int64_t time_ns)
{
    int64_t step = (int32_t)(count - self->count);
    int64_t spacing_ns = time_ns - self->time_ns;
    if (self->has_count && step == 1 && self->period_ns == 0)
        learn_period(self, spacing_ns);
    if (!self->has_count || step < 0 || self->number + step >= FARTHEST_NUMBER) {
        tl_rtos_ticks_forget(self);
        self->number = step = 0;
    }
    self->has_count = true;
    self->count = count;
    self->number += step;
    self->time_ns = time_ns;
    if (self->period_ns == 0 || self->period_ns > LONGEST_PERIOD_NS)
        return TL_TICK_ADRIFT;
    if (self->n_phases > 0)
        return judge(self, step, spacing_ns);
    restart_phase(self, time_ns - self->number * self->period_ns);
    return TL_TICK_ADRIFT;
}
