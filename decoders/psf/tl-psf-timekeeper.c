#include "tl-psf-timekeeper.h"

#include "tl-psf-notes.h"
#include "tl-psf-os-ticks.h"

#include <glib/gi18n.h>
#include <math.h>

#define NEVER INT64_MAX
#define LOSS_WEIGHT INT64_MAX
#define MAX_CHUNK_DELAY_S 0.15 /* by which a core's records may trail another's in one stream */
#define MAX_HOLD_S 2.0

enum {
    MAX_HELD = 4096,
    LEEWAY = 2, /* OS ticks by which a wake-up may differ from its time */
};

typedef struct {
    int64_t ticks, plain_ticks;
    TlPsfRecord record;
} Held;

/* A place where the timer may have wrapped unseen: just before a held record. */
typedef struct {
    size_t index;
    int64_t start;  /* the time of the record before */
    int64_t weight; /* the length of a silence; 0 if there is only a hint of one */
} WrapSite;

struct TlPsfTimekeeper {
    TlBuilder *builder;
    const TlPsfHeader *header;
    uint64_t chosen_hz;
    TlPsfTimedFunc func;
    void *data;
    TlPsfClock clock;

    double hz;
    bool is_narrow;        /* a cycle takes less than a second, as ordinary silences may */
    int64_t long_step;     /* a silence that is worth checking */
    int64_t doubtful_step; /* one that is too near a whole cycle to go unchecked */
    int64_t watched_step;  /* the shortest that needs a look; -1 while every record does */

    bool is_fresh, is_in_one_stream, is_tickless;
    bool is_booting;                       /* the scheduler has yet to start, so there is nothing to measure */
    uint16_t begun_cores;                  /* they have had a record since the header */
    uint16_t lagging_cores;                /* they have yet to get wraps that another core has got */
    double sleep_limits[TL_PSF_MAX_CORES]; /* in ticks, if a core's latest record began a tickless sleep; else 0 */
    uint64_t repaired_offset;              /* of the latest record whose time needed help */

    GArray *held, *sites;
    TlPsfRecord marked;      /* a copy of the record at hand, if it had to be changed */
    int64_t unchecked_since; /* the start of the first site that was passed on unchecked, or NEVER */
    int64_t doubted_since;   /* the same for a doubtful silence */
    uint64_t doubted_offset;
    bool has_unchecked_silence; /* before the first count; it becomes a doubt if a later wrap is missing */
    TlPsfOsTicks os_ticks;
};

TlPsfTimekeeper *tl_psf_timekeeper_new(TlBuilder *builder, const TlPsfHeader *header, uint64_t chosen_hz,
                                       TlPsfTimedFunc func, void *data)
{
    TlPsfTimekeeper *self = g_new(TlPsfTimekeeper, 1);
    *self =
        (TlPsfTimekeeper){ builder, header, chosen_hz, func, data, .unchecked_since = NEVER, .doubted_since = NEVER };
    self->held = g_array_new(FALSE, FALSE, sizeof(Held));
    self->sites = g_array_new(FALSE, FALSE, sizeof(WrapSite));
    return self;
}

void tl_psf_timekeeper_free(TlPsfTimekeeper *self)
{
    g_array_unref(self->held);
    g_array_unref(self->sites);
    g_free(self);
}

void tl_psf_timekeeper_start(TlPsfTimekeeper *self, bool is_fresh)
{
    const TlPsfHeader *header = self->header;
    TlPsfClock *clock = &self->clock;
    /* The firmware worked out the length of an OS tick from the frequency that it knew. */
    tl_psf_clock_start(clock, header, header->frequency_hz != 0 ? header->frequency_hz : self->chosen_hz);
    self->hz = (double)(self->chosen_hz != 0 ? self->chosen_hz : header->frequency_hz);
    double length = tl_psf_timer_follows_os_tick(header->timer) ? (double)clock->os_tick_length
                    : header->tick_rate_hz > 0                  ? self->hz / header->tick_rate_hz
                                                                : 0;
    tl_psf_os_ticks_start(&self->os_ticks, header, length, (double)clock->cycle);

    self->is_narrow = (double)clock->cycle < self->hz || tl_psf_timer_follows_os_tick(header->timer);
    self->doubtful_step = MAX(clock->cycle / (self->is_narrow ? 16 : 4), 1);
    self->long_step = (int64_t)CLAMP(1.5 * length, (double)clock->cycle / 256, (double)clock->cycle);
    self->os_ticks.least_sleep = (double)MIN(self->long_step, self->doubtful_step) - LEEWAY * length;
    self->watched_step = -1;
    self->is_fresh = is_fresh;
    self->is_booting = is_fresh && header->kernel != TL_PSF_GENERIC && length >= 1 && header->os_tick_count == 0;
    self->begun_cores = 0;
    self->is_in_one_stream = !header->has_stream_per_core && !header->is_dump;
}

TlPsfClock *tl_psf_timekeeper_get_clock(TlPsfTimekeeper *self)
{
    return &self->clock;
}

/* Holding */

static void hold(TlPsfTimekeeper *self, const TlPsfRecord *record, int64_t ticks)
{
    g_array_set_size(self->held, self->held->len + 1);
    Held *held = &g_array_index(self->held, Held, self->held->len - 1);
    held->ticks = ticks;
    held->plain_ticks = tl_psf_clock_get_plain_ticks(&self->clock, record);
    memcpy(&held->record, record, tl_psf_record_get_used_size(record, self->header));
}

static void add_site(TlPsfTimekeeper *self, int64_t start, int64_t weight)
{
    g_array_append_vals(self->sites, &(WrapSite){ self->held->len, start, weight }, 1);
}

void tl_psf_timekeeper_flush(TlPsfTimekeeper *self)
{
    if (self->sites->len > 0)
        self->unchecked_since = MIN(self->unchecked_since, g_array_index(self->sites, WrapSite, 0).start);
    g_array_set_size(self->sites, 0);
    for (guint i = 0; i < self->held->len; i++)
        self->func(g_array_index(self->held, Held, i).ticks, &g_array_index(self->held, Held, i).record, self->data);
    g_array_set_size(self->held, 0);
}

static bool has_held_enough(const TlPsfTimekeeper *self, int64_t ticks)
{
    return self->held->len >= MAX_HELD ||
           (self->held->len > 0 && (double)(ticks - g_array_index(self->held, Held, 0).ticks) > MAX_HOLD_S * self->hz);
}

/* No wrap is missing after @since. */
static void settle(TlPsfTimekeeper *self, int64_t since)
{
    guint n_left = self->sites->len;
    while (n_left > 0 && g_array_index(self->sites, WrapSite, n_left - 1).start >= since)
        n_left--;
    if (n_left < self->sites->len)
        g_array_set_size(self->sites, n_left);
    self->unchecked_since = self->unchecked_since >= since ? NEVER : self->unchecked_since;
    self->doubted_since = self->doubted_since >= since ? NEVER : self->doubted_since;
}

/* Repairs. Each concerns the record at hand, which is not among those held. */

typedef struct {
    const TlPsfRecord *record;
    int64_t before, ticks; /* the times of its core's previous record, and its own */
} Step;

static int64_t add_wraps(TlPsfTimekeeper *self, Step *step, double n_wraps)
{
    int64_t most_wraps = (TL_TIME_MAX / 2 - MIN(step->ticks, TL_TIME_MAX / 2)) / self->clock.cycle;
    int64_t shift = (n_wraps < (double)most_wraps ? (int64_t)n_wraps : most_wraps) * self->clock.cycle;
    self->clock.cores[step->record->core].os_tick_start += shift;
    self->clock.cores[step->record->core].ticks = step->ticks += shift;
    self->repaired_offset = step->record->offset;
    return shift;
}

static const TlPsfRecord *get_record(TlPsfTimekeeper *self, Step *step, size_t index)
{
    return index < self->held->len ? &g_array_index(self->held, Held, index).record : step->record;
}

/* Finds the likeliest site of missing wraps after @since. Returns whether no other fits as well. */
static bool choose_site(TlPsfTimekeeper *self, Step *step, int64_t since, WrapSite *best)
{
    unsigned n_silences = 0;
    *best = (WrapSite){ self->held->len, step->before, -1 };
    for (guint i = 0; i < self->sites->len; i++) {
        const WrapSite *site = &g_array_index(self->sites, WrapSite, i);
        if (site->start < since || get_record(self, step, site->index)->core != step->record->core)
            continue;
        n_silences += site->weight > 0;
        *best = site->weight > best->weight ? *site : *best;
    }
    bool is_any_step_possible = self->long_step >= self->clock.cycle && step->before > since;
    bool was_unchecked = self->unchecked_since != NEVER && self->unchecked_since >= since;
    return n_silences <= 1 && !is_any_step_possible && !was_unchecked;
}

static void mark_unsure(TlPsfTimekeeper *self, Step *step, size_t index)
{
    if (get_record(self, step, index)->follows_gap)
        return;
    if (index == self->held->len) {
        self->marked = *step->record;
        step->record = &self->marked;
    }
    TlPsfRecord *record = index < self->held->len ? &g_array_index(self->held, Held, index).record : &self->marked;
    record->follows_gap = record->follows_damage = true;
    tl_builder_warn(self->builder, TL_AT_BYTE(record->offset),
                    _("The timer wrapped between two events, and the OS ticks do not show between which. The "
                      "likeliest place is marked as a gap. Use a 32-bit timer."));
}

static void doubt_silence(TlPsfTimekeeper *self, uint64_t offset)
{
    tl_builder_doubt(self->builder, TL_DOUBT_SILENCE, TL_AT_BYTE(offset),
                     _("The timer may have wrapped unseen while no event was recorded, so times may be too short. "
                       "Use a timer that wraps less often, or record a regular event such as the OS tick."));
}

static bool can_compare_cores(const TlPsfTimekeeper *self)
{
    return self->is_in_one_stream && (double)self->clock.cycle * 3 / 4 > MAX_CHUNK_DELAY_S * self->hz;
}

/* Moves the held records from @first on. After a silence of exactly whole wraps, the clock guessed that a tick timer
 * had reloaded within one OS tick; that guess is taken back. */
static void move_held(TlPsfTimekeeper *self, Step *step, size_t first, int64_t shift)
{
    unsigned core = step->record->core;
    Held *held = (Held *)self->held->data;
    bool was_guessed = first == self->held->len || held[first].ticks != held[first].plain_ticks;
    int64_t latest = INT64_MIN;
    for (size_t i = first; i < self->held->len; i++) {
        if (held[i].record.core != core)
            continue;
        held[i].plain_ticks += shift;
        latest = held[i].ticks = was_guessed ? MAX(latest, held[i].plain_ticks) : held[i].ticks + shift;
    }
    if (was_guessed)
        self->clock.cores[core].ticks = step->ticks =
            MAX(latest, tl_psf_clock_get_plain_ticks(&self->clock, step->record));
}

static void repair(TlPsfTimekeeper *self, Step *step, int64_t since, double n_wraps)
{
    WrapSite site;
    bool is_sure = choose_site(self, step, since, &site);
    if (!is_sure)
        mark_unsure(self, step, site.index);
    int64_t shift = add_wraps(self, step, n_wraps);
    move_held(self, step, site.index, shift);
    if (self->has_unchecked_silence)
        doubt_silence(self, step->record->offset);
    tl_psf_os_ticks_shift(&self->os_ticks, site.start, shift);
    if (can_compare_cores(self))
        self->lagging_cores = self->clock.seen_cores & ~(1U << step->record->core);
    else if (self->header->n_cores > 1)
        doubt_silence(self, step->record->offset);
}

/* Returns whether the timer agrees with @reading, after any repair. */
static bool compare(TlPsfTimekeeper *self, Step *step, const TlPsfReading *reading)
{
    double length = self->os_ticks.length, cycle = (double)self->clock.cycle;
    double missing = reading->n_os_ticks * length - (double)(step->ticks - reading->since);
    if (reading->kind == TL_PSF_AT_MOST)
        return missing < cycle - length;
    bool is_counted = reading->kind == TL_PSF_COUNTED;
    if (!is_counted && cycle < (reading->has_count ? 0.5 : 2.5) * length)
        return false;

    /* The two clocks may drift. A sleep gets less leeway, so that one which ended early does not fit by chance. */
    double drift = reading->n_os_ticks * length / (is_counted ? 64 : 1024);
    double leeway =
        LEEWAY * length + (is_counted ? drift + (reading->is_reliable ? 0 : cycle / 4) : MIN(drift, cycle / 64));
    double n_wraps = missing > cycle / 2 ? round(missing / cycle) : 0;
    if (n_wraps == 0 ? missing > leeway : fabs(missing - n_wraps * cycle) > leeway)
        return false;
    /* A header's count proves nothing by itself: before the scheduler starts, it need not be the kernel's. */
    if (n_wraps > 0 && !(self->os_ticks.is_base_guessed && reading->has_count && self->sites->len == 0))
        repair(self, step, reading->since, n_wraps);
    return true;
}

static void judge(TlPsfTimekeeper *self, Step *step, const TlPsfReading *reading)
{
    bool fits = false;
    if (reading->kind == TL_PSF_UNEVEN_TICK) {
        if (self->is_narrow && self->sites->len == 0)
            add_site(self, step->before, 0);
    } else if (reading->kind == TL_PSF_FIRST_COUNT) {
        self->has_unchecked_silence |= !self->os_ticks.base.is_known && self->doubted_since != NEVER;
        settle(self, self->os_ticks.base.is_known ? step->ticks : INT64_MIN);
    } else if ((fits = compare(self, step, reading))) {
        settle(self, reading->since);
    } else if (reading->kind == TL_PSF_COUNTED && reading->is_reliable &&
               !tl_psf_rate_check_is_contradicted(&self->os_ticks.rate_check)) {
        tl_builder_doubt(self->builder, TL_DOUBT_SILENCE, TL_AT_BYTE(step->record->offset),
                         _("The OS ticks show more time than the timer does, so times may be too short. Use a timer "
                           "that goes on while the CPU sleeps."));
    }
    bool was_wrong = self->os_ticks.is_frequency_wrong;
    tl_psf_os_ticks_conclude(&self->os_ticks, step->record, reading, step->ticks, fits);
    if (self->os_ticks.is_frequency_wrong && !was_wrong)
        tl_psf_doubt_frequency(self->builder, self->header, self->chosen_hz,
                               tl_psf_rate_check_get_frequency(&self->os_ticks.rate_check, self->header->tick_rate_hz));
}

/* Silences and losses */

/* A core that was silent while the timer wrapped seems to trail the other cores by whole wraps, which this adds.
 * Returns the time since which all cores have been silent. */
static int64_t catch_up(TlPsfTimekeeper *self, Step *step)
{
    unsigned core = step->record->core;
    int64_t newest = step->before;
    for (unsigned other = 0; other < self->header->n_cores; other++)
        if (other != core && (self->clock.seen_cores >> other & 1))
            newest = MAX(newest, self->clock.cores[other].ticks);
    double n_wraps = floor((double)(newest - step->ticks) / (double)self->clock.cycle + 0.25);
    if (n_wraps >= 1) {
        add_wraps(self, step, n_wraps);
        if (self->lagging_cores >> core & 1)
            mark_unsure(self, step, self->held->len);
    }
    self->lagging_cores &= ~(1U << core);
    return newest;
}

/* The doubt is raised at the end, unless the OS ticks settle it. */
static void defer_doubt(TlPsfTimekeeper *self, const Step *step, int64_t start)
{
    if (self->is_booting || self->doubted_since != NEVER)
        return;
    self->doubted_since = start;
    self->doubted_offset = step->record->offset;
}

static void note_silence(TlPsfTimekeeper *self, const Step *step, int64_t start)
{
    TlPsfOsTicks *os_ticks = &self->os_ticks;
    double sleep_limit = self->sleep_limits[step->record->core];
    double first_due, last_due;
    tl_psf_os_ticks_get_due(os_ticks, &first_due, &last_due);
    if (sleep_limit > 0)
        first_due = MIN(first_due, (double)start + sleep_limit);
    /* No wrap hides here if a sleeping task would have been woken during it. */
    if (first_due + LEEWAY * os_ticks->length < (double)(step->ticks + self->clock.cycle) &&
        first_due + LEEWAY * os_ticks->length > (double)start)
        return;

    int64_t length = step->ticks - start;
    if (length >= self->doubtful_step || (sleep_limit > 0 && self->is_narrow))
        defer_doubt(self, step, start);
    if (os_ticks->base.is_known || os_ticks->n_sleepers > 0)
        add_site(self, start, length >= self->long_step ? length : 0);
}

/* With tick events, a silence shorter than an OS tick and a half is ordinary, and is checked at the next of them. */
static int64_t get_least_silence(const TlPsfTimekeeper *self)
{
    return self->os_ticks.is_ticking ? self->long_step : MIN(self->long_step, self->doubtful_step);
}

static void note_step(TlPsfTimekeeper *self, Step *step)
{
    const TlPsfRecord *record = step->record;
    bool is_long = step->ticks - step->before >= get_least_silence(self);
    bool is_lagging = self->lagging_cores >> record->core & 1;
    int64_t start = step->before;
    if (self->header->n_cores > 1 && can_compare_cores(self) && (is_long || is_lagging || record->follows_gap))
        start = catch_up(self, step);

    if (record->follows_gap) {
        tl_psf_os_ticks_break(&self->os_ticks);
        if (self->is_narrow)
            defer_doubt(self, step, step->before);
        /* Hold records for the next count only if one is likely to come, or if the timer wraps so often that it is
         * worth trying. A count in the header does not show that more will follow. */
        if (self->os_ticks.base.is_known && (self->is_narrow || !self->os_ticks.is_base_guessed))
            add_site(self, step->before, LOSS_WEIGHT);
    } else if (step->ticks - start >= get_least_silence(self) || self->sleep_limits[record->core] > 0) {
        note_silence(self, step, start);
    }
}

static void begin_recording(TlPsfTimekeeper *self, Step *step)
{
    if (self->os_ticks.base.is_known)
        add_site(self, step->before, LOSS_WEIGHT);
    bool is_current =
        self->is_fresh || (!self->header->is_dump && self->header->latest_timestamp == step->record->timestamp);
    TlPsfReading reading =
        is_current ? tl_psf_os_ticks_read_header(&self->os_ticks, step->record) : (TlPsfReading){ TL_PSF_NO_READING };
    if (reading.kind != TL_PSF_NO_READING)
        judge(self, step, &reading);
    if (self->is_fresh)
        self->clock.first_ticks = step->ticks;
    g_array_set_size(self->sites, 0);
}

G_GNUC_NO_INLINE static void examine(TlPsfTimekeeper *self, const TlPsfRecord *record, int64_t before, int64_t ticks)
{
    Step step = { record, before, ticks };
    if (has_held_enough(self, ticks)) {
        tl_psf_timekeeper_flush(self);
        self->os_ticks.base.is_known &= !self->os_ticks.is_base_guessed;
    }
    TlPsfTimeHint hint = record->n_words > 0 ? self->os_ticks.hints[record->code] : TL_PSF_NO_HINT;
    uint32_t word = hint >= TL_PSF_HINT_TICK ? tl_psf_record_get_first_word(record, self->header) : 0;
    if (hint == TL_PSF_HINT_TICK && self->os_ticks.latest.is_known && word == self->os_ticks.latest.count + 1 &&
        !record->follows_gap && tl_psf_clock_replay_os_tick(&self->clock, record, word)) {
        step.ticks = self->clock.cores[record->core].ticks;
        self->repaired_offset = record->offset;
    }
    if (self->begun_cores == 0)
        begin_recording(self, &step);
    else if (self->begun_cores >> record->core & 1)
        note_step(self, &step);
    self->begun_cores = self->clock.seen_cores;

    TlPsfReading reading = tl_psf_os_ticks_read(&self->os_ticks, record, step.ticks);
    if (reading.kind != TL_PSF_NO_READING)
        judge(self, &step, &reading);
    bool sleeps = hint == TL_PSF_HINT_LOW_POWER;
    self->sleep_limits[record->core] = sleeps ? word * self->os_ticks.length : 0;
    self->is_tickless |= sleeps;
    self->is_booting &= hint == TL_PSF_NO_HINT || hint == TL_PSF_HINT_READY;

    if (self->sites->len > 0) {
        hold(self, step.record, step.ticks);
    } else {
        if (self->held->len > 0)
            tl_psf_timekeeper_flush(self);
        self->func(step.ticks, step.record, self->data);
    }
    bool examines_all = self->sites->len > 0 || MIN(self->unchecked_since, self->doubted_since) != NEVER || sleeps ||
                        self->lagging_cores != 0 || self->is_booting;
    self->watched_step = examines_all ? -1 : get_least_silence(self);
}

__attribute__((flatten)) void tl_psf_timekeeper_push(const TlPsfRecord *record, void *timekeeper)
{
    TlPsfTimekeeper *self = timekeeper;
    int64_t before = self->clock.cores[record->core].ticks;
    int64_t ticks = tl_psf_clock_unfold(&self->clock, record->core, record->timestamp);
    if (G_LIKELY(ticks - before < self->watched_step && !record->follows_gap &&
                 tl_psf_os_ticks_pass(&self->os_ticks, record, ticks)))
        self->func(ticks, record, self->data);
    else
        examine(self, record, before, ticks);
}

void tl_psf_timekeeper_finish(TlPsfTimekeeper *self)
{
    TlPsfOsTicks *os_ticks = &self->os_ticks;
    if (tl_psf_rate_check_finish(&os_ticks->rate_check) && !os_ticks->is_frequency_wrong)
        tl_psf_doubt_frequency(self->builder, self->header, self->chosen_hz,
                               tl_psf_rate_check_get_frequency(&os_ticks->rate_check, self->header->tick_rate_hz));
    if (self->doubted_since != NEVER)
        doubt_silence(self, self->doubted_offset);
}

void tl_psf_timekeeper_set_task(TlPsfTimekeeper *self, unsigned core, uint64_t handle)
{
    TlPsfRecord record = { 0 };
    tl_psf_store(record.payload, self->header->word_size, handle, self->header->big_endian);
    self->os_ticks.tasks[core] = tl_psf_os_ticks_get_task(&self->os_ticks, &record);
}

bool tl_psf_timekeeper_get_count(const TlPsfTimekeeper *self, int64_t ticks, uint32_t *count)
{
    const TlPsfTickMark *base = &self->os_ticks.base;
    if (base->is_known)
        *count = base->count + (uint32_t)(int64_t)((double)(ticks - base->ticks) / self->os_ticks.length);
    return base->is_known;
}

bool tl_psf_timekeeper_is_tickless(const TlPsfTimekeeper *self)
{
    return self->is_tickless;
}

bool tl_psf_timekeeper_is_plain(const TlPsfTimekeeper *self, const TlPsfRecord *record)
{
    return self->held->len == 0 && record->offset != self->repaired_offset &&
           self->clock.cores[record->core].n_replayed == 0;
}

bool tl_psf_timekeeper_can_begin_at(const TlPsfTimekeeper *self, const TlPsfRecord *record)
{
    if (self->lagging_cores != 0)
        return false;
    if (self->os_ticks.is_ticking)
        return !self->is_narrow || self->os_ticks.hints[record->code] == TL_PSF_HINT_TICK;
    double first_due, last_due;
    tl_psf_os_ticks_get_due(&self->os_ticks, &first_due, &last_due);
    return last_due < (double)(self->clock.cores[record->core].ticks + self->doubtful_step);
}
