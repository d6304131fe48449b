#include "tl-sv-clock.h"

#include "tl-time.h"

#include <math.h>

#define LEAST_STEP_BACK (UINT32_MAX - (1U << 20) + 1)
#define NS_PER_S 1000000000

/* FreeRTOS's system time is in whole ticks, which may come from another oscillator than the deltas do. */
#define UPTIME_LEEWAY_S 0.05
#define UPTIME_LEEWAY_SHARE 0.1

static void set_frequency(TlSvClock *self, uint64_t frequency_hz)
{
    self->frequency_hz = frequency_hz;
    self->tick_ns = NS_PER_S % frequency_hz == 0 ? (int64_t)(NS_PER_S / frequency_hz) : 0;
    self->most_whole_ticks = self->tick_ns > 0 ? TL_TIME_MAX / self->tick_ns : 0;
}

static inline void add_delta(TlSvClock *self, TlSvRecord *record)
{
    TlSvClockState *state = &self->state;
    uint32_t delta = record->packet.delta;
    record->steps_back = delta >= LEAST_STEP_BACK && record->packet.code != TL_SV_START;
    state->ticks = MIN(state->ticks + (record->steps_back ? (int32_t)delta : (int64_t)delta), TL_TIME_MAX);
    int64_t ticks = MAX(state->ticks, 0);
    int64_t ns = ticks < self->most_whole_ticks ? ticks * self->tick_ns : tl_time_from_ticks(ticks, self->frequency_hz);
    state->now_ns = MAX(state->now_ns, MIN(state->origin_ns + ns, TL_TIME_MAX));
}

G_GNUC_NO_INLINE static void take_init(TlSvClock *self, TlSvRecord *record)
{
    TlSvInit init = { 0 };
    tl_sv_init_read(&init, &record->packet);
    uint64_t frequency_hz = self->chosen_hz != 0 ? self->chosen_hz : init.frequency_hz;
    if (self->frequency_hz == 0 && frequency_hz != 0)
        set_frequency(self, frequency_hz);
    if (self->frequency_hz != 0)
        add_delta(self, record);
    if (frequency_hz != 0 && frequency_hz != self->frequency_hz) {
        set_frequency(self, frequency_hz);
        self->state.origin_ns = self->state.now_ns;
        self->state.ticks = 0;
    }
}

/* Whether the system time has moved on by about as much as the deltas. Zephyr sends cycles in the place of
 * microseconds, and cycles have only 32 bits. */
static bool has_kept_time(const TlSvClock *self, uint32_t code, uint64_t uptime)
{
    const TlSvClockState *state = &self->state;
    double elapsed_s = (double)(state->now_ns - state->uptime_ns) / NS_PER_S;
    double leeway_s = UPTIME_LEEWAY_S + elapsed_s * UPTIME_LEEWAY_SHARE;
    double step = (double)(uptime - state->uptime);
    return code == state->uptime_code && uptime > state->uptime &&
           (fabs(step / (double)self->frequency_hz - elapsed_s) <= leeway_s ||
            (code == TL_SV_TIME_US && fabs(step / 1e6 - elapsed_s) <= leeway_s));
}

G_GNUC_NO_INLINE static void take_uptime(TlSvClock *self, TlSvRecord *record)
{
    TlSvClockState *state = &self->state;
    TlCursor payload = tl_sv_packet_get_payload(&record->packet);
    uint64_t uptime = tl_sv_read_number(&payload);
    uptime |= (uint64_t)tl_sv_read_number(&payload) << 32;
    if (state->uptime_code != 0 && !has_kept_time(self, record->packet.code, uptime)) {
        record->before = MAX(record->before, self->has_broken_at_start ? TL_SV_UNBROKEN : TL_SV_REBOOTED);
        state->n_dropped = uptime <= state->uptime ? 0 : state->n_dropped;
    }
    self->awaits_uptime = false;
    state->uptime_code = record->packet.code;
    state->uptime = uptime;
    state->uptime_ns = state->now_ns;
}

/* The target never resets its count, and leaves out the first event of each episode. */
static void take_overflow(TlSvClock *self, TlSvRecord *record)
{
    uint32_t count = record->packet.first;
    record->n_lost = (uint64_t)count - (count >= self->state.n_dropped ? self->state.n_dropped : 0) + 1;
    record->before = MAX(record->before, TL_SV_OVERFLOWED);
    self->state.n_dropped = count;
}

void tl_sv_clock_advance(TlSvClock *self, TlSvRecord *record)
{
    uint32_t code = record->packet.code;
    record->n_lost = 0;
    record->steps_back = false;
    if (G_UNLIKELY(code == TL_SV_INIT))
        take_init(self, record);
    else if (G_LIKELY(self->frequency_hz != 0))
        add_delta(self, record);
    record->time_ns = self->state.now_ns;

    if (G_UNLIKELY(code == TL_SV_START)) {
        self->awaits_uptime = true;
        self->has_broken_at_start = record->before != TL_SV_UNBROKEN;
    } else if (G_UNLIKELY(code == TL_SV_OVERFLOW)) {
        take_overflow(self, record);
    } else if (G_UNLIKELY(self->awaits_uptime) && (code == TL_SV_TIME_CYCLES || code == TL_SV_TIME_US)) {
        take_uptime(self, record);
    }
}

void tl_sv_clock_resume(TlSvClock *self, const TlSvClockState *state)
{
    int64_t shift_ns = MAX(self->state.now_ns - state->now_ns, 0);
    self->state = *state;
    self->state.origin_ns = MIN(state->origin_ns + shift_ns, TL_TIME_MAX);
    self->state.now_ns += shift_ns;
    self->state.uptime_ns = MIN(state->uptime_ns + shift_ns, TL_TIME_MAX);
    self->awaits_uptime = false;
}
