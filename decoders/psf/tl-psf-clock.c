#include "tl-psf-clock.h"

#include "tl-decoding.h"

#include <glib/gi18n.h>

#define FULL_CYCLE (INT64_C(1) << 32)

enum {
    MAX_STEP_BACK = 1 << 16, /* ticks; so small a step back of a 32-bit timer is jitter, and not nearly a wrap */
    N_OS_TICKS = 256,
};

bool tl_psf_clock_check(const TlPsfHeader *header, uint64_t frequency_hz, GError **error)
{
    uint32_t rate_hz = header->tick_rate_hz;
    if (tl_psf_timer_follows_os_tick(header->timer) &&
        (rate_hz == 0 || rate_hz > frequency_hz || frequency_hz / rate_hz > FULL_CYCLE))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The timer follows the OS tick, but the tick’s frequency of %u Hz does not suit it. Check "
                           "the tick rate and TRC_HWTC_FREQ_HZ in the firmware."),
                         rate_hz);
    return true;
}

void tl_psf_clock_start(TlPsfClock *self, const TlPsfHeader *header, uint64_t frequency_hz)
{
    self->timer = header->timer;
    self->cycle = FULL_CYCLE;
    if (tl_psf_timer_follows_os_tick(self->timer)) {
        self->os_tick_length = (int64_t)(frequency_hz / header->tick_rate_hz);
        self->cycle = N_OS_TICKS * self->os_tick_length;
    } else if (self->timer >= TL_PSF_TIMER_CUSTOM_UP && header->period != 0) {
        self->cycle = header->period;
    }

    /* The core that has the first event after the header goes on from the latest time of any core. */
    TlPsfInstant latest = self->cores[0];
    for (size_t core = 1; core < header->n_cores; core++)
        if (self->cores[core].ticks > latest.ticks)
            latest = self->cores[core];
    for (size_t core = 0; core < header->n_cores; core++)
        self->cores[core] = latest;
    self->seen_cores = 0;
}

/* @ticks as a place in the cycle, never negative. */
static inline int64_t wrap(const TlPsfClock *self, int64_t ticks)
{
    if (self->cycle == FULL_CYCLE)
        return (uint32_t)ticks;
    int64_t rest = ticks % self->cycle;
    return rest < 0 ? rest + self->cycle : rest;
}

static int64_t get_place_in_os_tick(const TlPsfClock *self, uint32_t timestamp)
{
    int64_t count = tl_psf_get_timer_count(timestamp) % self->os_tick_length;
    return self->timer == TL_PSF_TIMER_TICK_DOWN && count > 0 ? self->os_tick_length - count : count;
}

static inline int64_t get_place(const TlPsfClock *self, uint32_t timestamp)
{
    if (tl_psf_timer_follows_os_tick(self->timer))
        return tl_psf_get_os_tick(timestamp) * self->os_tick_length + get_place_in_os_tick(self, timestamp);
    bool counts_down = self->timer == TL_PSF_TIMER_FREE_DOWN || self->timer == TL_PSF_TIMER_CUSTOM_DOWN;
    return wrap(self, counts_down ? self->cycle - 1 - timestamp : timestamp);
}

static void set_instant(const TlPsfClock *self, TlPsfInstant *instant, int64_t ticks, uint32_t timestamp)
{
    *instant = (TlPsfInstant){ .ticks = ticks, .os_tick = tl_psf_get_os_tick(timestamp) };
    if (tl_psf_timer_follows_os_tick(self->timer))
        instant->os_tick_start = ticks - get_place_in_os_tick(self, timestamp);
}

G_GNUC_NO_INLINE static void advance_by_os_ticks(const TlPsfClock *self, TlPsfInstant *instant, uint32_t timestamp)
{
    uint8_t n_passed = tl_psf_get_os_tick(timestamp) - instant->os_tick;
    instant->os_tick += n_passed;
    if (G_UNLIKELY(instant->n_replayed > 0) && n_passed > 0) {
        n_passed -= instant->n_replayed;
        instant->n_replayed = 0;
    }
    instant->os_tick_start = MIN(instant->os_tick_start + n_passed * self->os_tick_length, TL_TIME_MAX);
    int64_t ticks = instant->os_tick_start + get_place_in_os_tick(self, timestamp);
    if (n_passed == 0 && ticks < instant->ticks) /* the timer has reloaded, and its interrupt is yet to run */
        ticks += self->os_tick_length;
    instant->ticks = MAX(instant->ticks, ticks);
}

static inline void advance(const TlPsfClock *self, TlPsfInstant *instant, uint32_t timestamp)
{
    if (tl_psf_timer_follows_os_tick(self->timer)) {
        advance_by_os_ticks(self, instant, timestamp);
        return;
    }
    int64_t step = wrap(self, get_place(self, timestamp) - instant->ticks);
    if (self->cycle != FULL_CYCLE || step < FULL_CYCLE - MAX_STEP_BACK)
        instant->ticks = MIN(instant->ticks + step, TL_TIME_MAX);
}

G_GNUC_NO_INLINE static void begin_core(TlPsfClock *self, unsigned core, uint32_t timestamp)
{
    TlPsfInstant *instant = &self->cores[core];
    int64_t place = get_place(self, timestamp);
    if (self->seen_cores != 0) {
        int64_t half = self->cycle / 2;
        set_instant(self, instant, self->first_ticks + wrap(self, place - self->first_ticks + half) - half, timestamp);
    } else {
        if (self->has_events)
            advance(self, instant, timestamp);
        else
            set_instant(self, instant, place, timestamp);
        self->first_ticks = instant->ticks;
    }
    self->has_events = true;
    self->seen_cores |= 1U << core;
}

int64_t tl_psf_clock_unfold(TlPsfClock *self, unsigned core, uint32_t timestamp)
{
    if (self->seen_cores & 1U << core)
        advance(self, &self->cores[core], timestamp);
    else
        begin_core(self, core, timestamp);
    return self->cores[core].ticks;
}

int64_t tl_psf_clock_get_plain_ticks(const TlPsfClock *self, const TlPsfRecord *record)
{
    const TlPsfInstant *instant = &self->cores[record->core];
    return tl_psf_timer_follows_os_tick(self->timer)
               ? instant->os_tick_start + get_place_in_os_tick(self, record->timestamp)
               : instant->ticks;
}

bool tl_psf_clock_replay_os_tick(TlPsfClock *self, const TlPsfRecord *record, uint32_t count)
{
    TlPsfInstant *instant = &self->cores[record->core];
    if (!tl_psf_timer_follows_os_tick(self->timer) || (uint8_t)(count - instant->os_tick - instant->n_replayed) != 1)
        return false;
    instant->n_replayed++;
    instant->os_tick_start = MIN(instant->os_tick_start + self->os_tick_length, TL_TIME_MAX);
    instant->ticks = MAX(instant->ticks, instant->os_tick_start + get_place_in_os_tick(self, record->timestamp));
    return true;
}
