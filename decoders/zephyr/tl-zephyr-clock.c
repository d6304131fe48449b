#include "tl-zephyr-clock.h"

#include <glib/gi18n.h>

enum {
    NEAR_ZERO_NS = 100000000,
    LONGEST_BOOT_NS = 1000000000, /* until the first thread is created */
    RESTART_NS = 1000,            /* stands for a time that nobody knows */
    USUAL_STEP_NS = 20000000,     /* even if none so far has been as long */
    USUAL_GAP_NS = 1000000000,
    MOST_ERROR_NS = 250000000, /* a shorter step back comes from a damaged stamp, and is no wrap */
    SLEEP_LEEWAY_NS = 50000000,
};

void tl_zephyr_clock_set(TlZephyrClock *self, int64_t time_ns, int64_t longest_step_ns)
{
    self->is_set = true;
    self->stamp_ns = MAX(time_ns, self->latest_ns);
    self->longest_step_ns = longest_step_ns;
}

void tl_zephyr_clock_doubt(TlBuilder *builder, uint64_t offset)
{
    tl_builder_doubt(builder, TL_DOUBT_SILENCE, TL_AT_BYTE(offset),
                     _("The board was silent for so long that its timestamps, which repeat every 4.3 s, may have gone "
                       "round unseen. Make it send an event every second, with a timer for example."));
}

bool tl_zephyr_clock_has_missed_turns(int64_t asked_ns, int64_t seen_ns)
{
    int64_t missing_ns = asked_ns - seen_ns + SLEEP_LEEWAY_NS;
    return missing_ns >= TL_ZEPHYR_CYCLE_NS && missing_ns % TL_ZEPHYR_CYCLE_NS <= 2 * SLEEP_LEEWAY_NS;
}

/* A stamp falls to near 0 at a reset, and when the cycle count that it is made from overflows. A short one does so at
 * each wrap too, but then the step is like any other. */
static bool has_fallen(const TlZephyrClock *self, const TlZephyrRecord *record, int64_t step_ns)
{
    if (record->header.stamp_size > 4)
        return step_ns < -MOST_ERROR_NS || (step_ns < 0 && record->stamp < NEAR_ZERO_NS);
    int64_t usual_ns = MAX(2 * self->longest_step_ns, record->gap != TL_ZEPHYR_NO_GAP ? USUAL_GAP_NS : USUAL_STEP_NS);
    int64_t near_ns =
        record->type->role == TL_ROLE_CREATE ? LONGEST_BOOT_NS : CLAMP(usual_ns, NEAR_ZERO_NS, LONGEST_BOOT_NS);
    return record->stamp < self->stamp && (int64_t)record->stamp < near_ns && step_ns > usual_ns;
}

G_GNUC_NO_INLINE static int64_t take_long_step(TlZephyrClock *self, TlZephyrRecord *record, int64_t step_ns,
                                               TlBuilder *builder)
{
    bool is_short = record->header.stamp_size == 4;
    int64_t nearest_ns = step_ns;
    step_ns += is_short && step_ns < 0 ? TL_ZEPHYR_CYCLE_NS : 0;
    if (has_fallen(self, record, step_ns)) {
        record->gap =
            MAX(record->gap, record->type->role == TL_ROLE_CREATE ? TL_ZEPHYR_GAP_RESET : TL_ZEPHYR_GAP_CLOCK);
        return self->latest_ns - self->stamp_ns + RESTART_NS;
    }
    if (nearest_ns < 0 && nearest_ns >= -MOST_ERROR_NS) {
        record->gap = MAX(record->gap, TL_ZEPHYR_GAP_DAMAGE);
        return nearest_ns;
    }
    if (record->gap != TL_ZEPHYR_NO_GAP)
        return step_ns;
    if (is_short && step_ns > TL_ZEPHYR_CYCLE_NS / 2)
        tl_zephyr_clock_doubt(builder, record->offset);
    self->longest_step_ns = MAX(self->longest_step_ns, step_ns);
    return step_ns;
}

void tl_zephyr_clock_read(TlZephyrClock *self, TlZephyrRecord *record, TlBuilder *builder)
{
    int64_t step_ns = tl_zephyr_header_get_step(record->header, self->stamp, record->stamp);
    record->longest_step_ns = self->longest_step_ns;
    if (G_UNLIKELY(self->is_set || !self->has_stamp))
        step_ns = self->is_set ? 0 : (int64_t)record->stamp;
    else if (G_UNLIKELY(record->gap == TL_ZEPHYR_GAP_RESET))
        step_ns = self->latest_ns - self->stamp_ns + RESTART_NS;
    else if (!tl_zephyr_step_is_tight(step_ns))
        step_ns = take_long_step(self, record, step_ns, builder);
    self->has_stamp = true;
    self->is_set = false;
    self->stamp = record->stamp;
    self->stamp_ns += MIN(step_ns, TL_TIME_MAX - 1 - MAX(self->stamp_ns, 0));
    record->is_time_plain = self->stamp_ns >= self->latest_ns;
    record->time_ns = self->latest_ns = MAX(self->latest_ns, self->stamp_ns);
}
