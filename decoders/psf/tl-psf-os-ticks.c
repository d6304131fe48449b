#include "tl-psf-os-ticks.h"

#include <math.h>

enum {
    N_GAUGED_SLEEPS = 128,
    MAX_UNEVEN_TICKS = 64,
    MAX_BURST = 1024,            /* OS ticks */
    SHORT_COUNT_CYCLE = 1 << 16, /* with configUSE_16_BIT_TICKS */
};

static const struct {
    TlPsfKernel kernel; /* or 0 for both */
    uint16_t code;
    TlPsfTimeHint hint;
} cue_rows[] = {
    { 0, 0x20, TL_PSF_HINT_EARLY_WAKE },
    { 0, 0x30, TL_PSF_HINT_READY },
    { 0, 0x35, TL_PSF_HINT_SWITCH },
    { 0, 0x36, TL_PSF_HINT_SWITCH },
    { 0, 0x37, TL_PSF_HINT_SWITCH },
    { TL_PSF_FREERTOS, 0x31, TL_PSF_HINT_TICK },
    { TL_PSF_FREERTOS, 0x3A, TL_PSF_HINT_LOW_POWER },
    { TL_PSF_FREERTOS, 0x79, TL_PSF_HINT_SLEEP_UNTIL },
    { TL_PSF_FREERTOS, 0x7A, TL_PSF_HINT_SLEEP_FOR },
    { TL_PSF_FREERTOS, 0x7B, TL_PSF_HINT_EARLY_WAKE },
    { TL_PSF_ZEPHYR, 0x2A, TL_PSF_HINT_SLEEP_FOR },
    { TL_PSF_ZEPHYR, 0xB6, TL_PSF_HINT_EARLY_WAKE },
    { TL_PSF_ZEPHYR, 0x15D, TL_PSF_HINT_EARLY_WAKE },
    { TL_PSF_ZEPHYR, 0x161, TL_PSF_HINT_EARLY_WAKE },
};

static void set_hints(TlPsfOsTicks *self)
{
    const TlPsfHeader *header = self->header;
    bool has_kernel = header->kernel != TL_PSF_GENERIC && self->length >= 1;
    for (size_t i = 0; i < G_N_ELEMENTS(cue_rows); i++) {
        bool is_wanted = has_kernel && (!self->is_ticking || cue_rows[i].hint >= TL_PSF_HINT_TICK);
        if (cue_rows[i].kernel == 0 || cue_rows[i].kernel == header->kernel)
            self->hints[cue_rows[i].code] = is_wanted ? cue_rows[i].hint : TL_PSF_NO_HINT;
    }
}

void tl_psf_os_ticks_start(TlPsfOsTicks *self, const TlPsfHeader *header, double length, double cycle)
{
    self->header = header;
    self->length = self->rate_check.os_tick_length = length;
    self->cycle = cycle;
    self->n_sleeps_to_sample = N_GAUGED_SLEEPS;
    /* A clock in nanoseconds is that of a PC, on which a simulated kernel gets its ticks late. */
    self->rate_check.allows_slow_ticks = header->frequency_hz == 1000000000;
    set_hints(self);
    tl_psf_os_ticks_break(self);
}

void tl_psf_os_ticks_break(TlPsfOsTicks *self)
{
    memset(self->tasks, 0, sizeof self->tasks);
    self->n_sleepers = 0;
    self->tick_step_range = 0;
    self->base.is_reliable = self->latest.is_known = false;
}

/* Negative if the count has gone back. */
static double count_between(uint32_t from, uint32_t to)
{
    bool has_wrapped = from <= SHORT_COUNT_CYCLE && from > to && from - to > SHORT_COUNT_CYCLE * 7 / 8;
    return has_wrapped ? SHORT_COUNT_CYCLE + to - from : (double)(int32_t)(to - from);
}

static TlPsfReading read_count(const TlPsfOsTicks *self, uint32_t count, int kind)
{
    double n_os_ticks = count_between(self->base.count, count);
    if (!self->base.is_known || n_os_ticks < 0)
        return (TlPsfReading){ TL_PSF_FIRST_COUNT, .has_count = true, .count = count };
    return (
        TlPsfReading){ kind, self->base.ticks, n_os_ticks, self->base.is_reliable, .has_count = true, .count = count };
}

TlPsfReading tl_psf_os_ticks_read_header(TlPsfOsTicks *self, const TlPsfRecord *record)
{
    const TlPsfHeader *header = self->header;
    int8_t n_passed = 0;
    if (tl_psf_timer_follows_os_tick(header->timer))
        n_passed = (int8_t)(tl_psf_get_os_tick(record->timestamp) - header->os_tick_count);
    if (header->kernel != TL_PSF_FREERTOS || header->version < 10 || self->length < 1 || n_passed < -1)
        return (TlPsfReading){ TL_PSF_NO_READING };
    TlPsfReading reading = read_count(self, header->os_tick_count + n_passed, TL_PSF_COUNTED);
    reading.is_header = true;
    return reading;
}

/* Tick events */

static bool is_even(const TlPsfOsTicks *self, double elapsed)
{
    double offset = elapsed - self->length;
    double leeway = MIN(self->length, self->cycle) / 4;
    return fabs(offset) <= leeway || (offset < 0 && fabs(remainder(offset, self->cycle)) <= leeway);
}

/* If the timer wraps often, a wrap may have hidden the pause that comes before a burst of tick events. */
static bool may_be_burst(const TlPsfOsTicks *self, double elapsed)
{
    return elapsed < self->length / 2 &&
           (self->owed > 0 || (self->has_regular_ticks && self->cycle < MAX_BURST * self->length));
}

/* While its scheduler is suspended, FreeRTOS saves up the ticks and then sends them in a burst. So the count is
 * compared with the timer only at a tick that comes on time, or if none does for long. */
static TlPsfReading read_tick(TlPsfOsTicks *self, uint32_t count, int64_t ticks)
{
    if (!self->is_ticking) {
        self->is_ticking = true;
        set_hints(self);
        self->n_sleepers = 0;
    }
    TlPsfReading reading = read_count(self, count, TL_PSF_COUNTED);
    double elapsed = (double)(ticks - self->latest.ticks);
    bool is_next = self->latest.is_known && count_between(self->latest.count, count) == 1;
    if (!is_next || is_even(self, elapsed)) {
        self->has_regular_ticks |= is_next;
        self->owed = 0;
        return reading;
    }
    self->owed = MAX(self->owed + elapsed - self->length, 0);
    if (reading.kind == TL_PSF_COUNTED &&
        (reading.n_os_ticks < MAX_UNEVEN_TICKS || self->owed >= self->length || may_be_burst(self, elapsed)))
        reading.kind = TL_PSF_UNEVEN_TICK;
    return reading;
}

/* Sleeps */

static double get_due(const TlPsfOsTicks *self, const TlPsfSleeper *sleeper)
{
    if (!sleeper->is_until)
        return (double)sleeper->since + sleeper->argument * self->length;
    return self->base.is_known
               ? (double)self->base.ticks + count_between(self->base.count, sleeper->argument) * self->length
               : INFINITY;
}

void tl_psf_os_ticks_get_due(const TlPsfOsTicks *self, double *first, double *last)
{
    *first = INFINITY;
    *last = -INFINITY;
    for (size_t i = 0; i < self->n_sleepers; i++) {
        double due = get_due(self, &self->sleepers[i]);
        *first = MIN(*first, due);
        *last = MAX(*last, due);
    }
}

/* A full table keeps those that wake first, since they are the ones that end a silence. */
static void follow(TlPsfOsTicks *self, TlPsfSleeper sleeper)
{
    double due = get_due(self, &sleeper);
    if (sleeper.task == 0 || (self->n_sleeps_to_sample == 0 && due - (double)sleeper.since < self->least_sleep))
        return;
    self->n_sleeps_to_sample -= self->n_sleeps_to_sample > 0;
    TlPsfSleeper *last = &self->sleepers[self->n_sleepers];
    if (self->n_sleepers < TL_PSF_MAX_SLEEPERS) {
        self->n_sleepers++;
        *last = sleeper;
        return;
    }
    last = self->sleepers;
    for (size_t i = 1; i < self->n_sleepers; i++)
        last = get_due(self, &self->sleepers[i]) > get_due(self, last) ? &self->sleepers[i] : last;
    if (due < get_due(self, last))
        *last = sleeper;
}

/* Zephyr sleeps through the rest of the current tick as well. FreeRTOS counts that as the first. */
static double get_usual_length(const TlPsfOsTicks *self, const TlPsfSleeper *sleeper)
{
    return sleeper->argument + (self->header->kernel == TL_PSF_ZEPHYR ? 0.5 : -0.5);
}

static TlPsfReading wake(TlPsfOsTicks *self, const TlPsfRecord *record)
{
    uint64_t task = tl_psf_os_ticks_get_task(self, record);
    for (size_t i = 0; i < self->n_sleepers; i++) {
        TlPsfSleeper sleeper = self->sleepers[i];
        if (sleeper.task != task)
            continue;
        /* A return from an interrupt has the code of a switch too. It does not wake a task that is about to sleep. */
        TlPsfTimeHint hint = self->hints[record->code];
        if (hint == TL_PSF_HINT_SWITCH && record->n_words < 2 && self->header->version >= 10)
            break;
        self->sleepers[i] = self->sleepers[--self->n_sleepers];
        if (hint == TL_PSF_HINT_EARLY_WAKE)
            break;
        return sleeper.is_until ? read_count(self, sleeper.argument, TL_PSF_WOKEN)
                                : (TlPsfReading){ TL_PSF_WOKEN, sleeper.since, get_usual_length(self, &sleeper) };
    }
    return (TlPsfReading){ TL_PSF_NO_READING };
}

TlPsfReading tl_psf_os_ticks_read(TlPsfOsTicks *self, const TlPsfRecord *record, int64_t ticks)
{
    TlPsfTimeHint hint = self->hints[record->code];
    if (hint == TL_PSF_NO_HINT || record->n_words == 0 || hint == TL_PSF_HINT_LOW_POWER)
        return (TlPsfReading){ TL_PSF_NO_READING };
    if (hint == TL_PSF_HINT_SWITCH)
        self->tasks[record->core] = tl_psf_os_ticks_get_task(self, record);
    if (hint <= TL_PSF_HINT_EARLY_WAKE)
        return wake(self, record);

    uint32_t argument = tl_psf_record_get_first_word(record, self->header);
    if (hint == TL_PSF_HINT_TICK)
        return read_tick(self, argument, ticks);
    bool is_until = hint == TL_PSF_HINT_SLEEP_UNTIL;
    if (is_until || (int32_t)argument > 0)
        follow(self, (TlPsfSleeper){ self->tasks[record->core], ticks, argument, is_until });
    TlPsfReading reading = is_until ? read_count(self, argument, TL_PSF_AT_MOST) : (TlPsfReading){ 0 };
    return reading.kind == TL_PSF_AT_MOST ? reading : (TlPsfReading){ TL_PSF_NO_READING };
}

void tl_psf_os_ticks_shift(TlPsfOsTicks *self, int64_t since, int64_t shift)
{
    for (size_t i = 0; i < self->n_sleepers; i++)
        self->sleepers[i].since += self->sleepers[i].since > since ? shift : 0;
    self->latest.ticks += self->latest.ticks > since ? shift : 0;
    self->base.ticks += self->base.ticks > since ? shift : 0;
}

/* The frequency */

/* A timer that follows the OS tick cannot drift from it. But one that counts down is read just after its reload here,
 * which shows how long the tick really is, unless the interrupt was a little late. */
static double measure_reload(const TlPsfOsTicks *self, const TlPsfRecord *record)
{
    double count = tl_psf_get_timer_count(record->timestamp);
    return self->header->timer == TL_PSF_TIMER_TICK_DOWN && (count > self->length || count < self->length * 3 / 4)
               ? count
               : self->length;
}

static void rate_check(TlPsfOsTicks *self, const TlPsfRecord *record, const TlPsfReading *reading, int64_t ticks)
{
    TlPsfTimeHint hint = self->hints[record->code];
    TlPsfSample sample = { (double)(ticks - reading->since), reading->n_os_ticks, 0.75 };
    if (reading->has_count)
        sample = (TlPsfSample){ (double)(ticks - self->latest.ticks),
                                self->latest.is_known ? count_between(self->latest.count, reading->count) : 0 };
    if (sample.n_os_ticks <= 0 || may_be_burst(self, sample.elapsed))
        return;
    if (!tl_psf_timer_follows_os_tick(self->header->timer))
        self->is_frequency_wrong |= tl_psf_rate_check_add(&self->rate_check, sample, hint == TL_PSF_HINT_TICK);
    else if (hint == TL_PSF_HINT_TICK && (uint8_t)reading->count == tl_psf_get_os_tick(record->timestamp))
        self->is_frequency_wrong |=
            tl_psf_rate_check_add(&self->rate_check, (TlPsfSample){ measure_reload(self, record), 1 }, true);
}

void tl_psf_os_ticks_conclude(TlPsfOsTicks *self, const TlPsfRecord *record, const TlPsfReading *reading, int64_t ticks,
                              bool fits)
{
    if (reading->kind == TL_PSF_AT_MOST) {
        /* Tick interrupts are lost while interrupts are masked, so the count stays behind the timer from then on. */
        if ((double)(ticks - reading->since) > (reading->n_os_ticks + 1) * self->length)
            self->base = (TlPsfTickMark){ true, false, reading->count - 1, ticks };
        return;
    }
    TlPsfTimeHint hint = self->hints[record->code];
    bool is_timely = !reading->is_header && (hint == TL_PSF_HINT_TICK || hint == TL_PSF_HINT_READY);
    if (is_timely && !self->is_frequency_wrong)
        rate_check(self, record, reading, ticks);
    if (!reading->has_count)
        return;
    self->tick_step_range = 0;
    TlPsfTickMark mark = { true, self->latest.is_known, reading->count, ticks };
    if (is_timely)
        self->latest = mark;
    if (reading->kind == TL_PSF_UNEVEN_TICK || (reading->kind == TL_PSF_WOKEN && !(fits && is_timely)))
        return;
    self->base = mark;
    self->is_base_guessed = reading->is_header;
    if (hint == TL_PSF_HINT_TICK && mark.is_reliable && tl_psf_rate_check_is_confirmed(&self->rate_check) &&
        self->length < self->cycle / 2) {
        self->least_tick_step = (int64_t)(self->length * (1 - TL_PSF_RATE_TOLERANCE));
        self->tick_step_range = (uint64_t)(self->length * 2 * TL_PSF_RATE_TOLERANCE) + 1;
    }
}
