/* Reads from the records how much time the kernel has counted, as a check on the timer.
 *
 * FreeRTOS gives its count of OS ticks in the header and in tick events. Where there are no tick events, a task that
 * sleeps says for how long or until when, and its wake-up shows that this time has passed. Here an "OS tick" is the
 * kernel's period, such as 1 ms, and a plain "tick" is one step of the timestamp timer. */
#pragma once

#include "tl-psf-clock.h"
#include "tl-psf-rate-check.h"
#include "tl-psf-record.h"

enum {
    TL_PSF_MAX_SLEEPERS = 16,
};

/* What an event code says about time. */
typedef enum {
    TL_PSF_NO_HINT,
    TL_PSF_HINT_SWITCH,
    TL_PSF_HINT_READY,
    TL_PSF_HINT_EARLY_WAKE, /* a sleep ends before its time */
    TL_PSF_HINT_SLEEP_FOR,
    TL_PSF_HINT_SLEEP_UNTIL,
    TL_PSF_HINT_TICK,
    TL_PSF_HINT_LOW_POWER,
} TlPsfTimeHint;

/* How much time the kernel has seen pass from `since` to a record. */
typedef struct {
    enum {
        TL_PSF_NO_READING,
        TL_PSF_UNEVEN_TICK, /* a tick event at an odd time; the next regular one is compared instead */
        TL_PSF_FIRST_COUNT, /* there is nothing to compare it with */
        TL_PSF_COUNTED,
        TL_PSF_WOKEN, /* unless the sleep was cut short by a call that sends no event */
        TL_PSF_AT_MOST,
    } kind;
    int64_t since;
    double n_os_ticks;
    bool is_reliable; /* the count was not behind at `since`, and no events were lost after it */
    bool is_header, has_count;
    uint32_t count;
} TlPsfReading;

typedef struct {
    bool is_known, is_reliable;
    uint32_t count;
    int64_t ticks;
} TlPsfTickMark;

typedef struct {
    uint64_t task;
    int64_t since;
    uint32_t argument; /* the count at which it wakes, or else how long it sleeps */
    bool is_until;
} TlPsfSleeper;

typedef struct {
    const TlPsfHeader *header;
    uint8_t hints[TL_PSF_N_CODES];
    uint64_t tasks[TL_PSF_MAX_CORES]; /* each core's handle, read as little-endian; or 0 */
    double length, cycle;             /* of an OS tick and of the timer, in ticks */
    double least_sleep;               /* in ticks; a shorter one is followed only for the rate check */

    bool is_ticking;        /* tick events are recorded, so sleeps need no following */
    bool has_regular_ticks; /* two of them have come an OS tick apart */
    bool is_base_guessed;   /* it is the header's */
    TlPsfTickMark base;     /* what readings count from */
    TlPsfTickMark latest;   /* tick event or timed wake-up */
    double owed;            /* ticks by which the kernel's count lags, until a burst of tick events */

    /* A tick event is regular if it follows the latest by at least this, and by less than the range more. The range
     * is 0 if the latest was not regular itself. */
    int64_t least_tick_step;
    uint64_t tick_step_range;

    unsigned n_sleepers, n_sleeps_to_sample;
    TlPsfSleeper sleepers[TL_PSF_MAX_SLEEPERS];
    TlPsfRateCheck rate_check;
    bool is_frequency_wrong;
} TlPsfOsTicks;

/* Call it for every header, which is borrowed; before the first, @self is zeroed. @length is the OS tick's. */
void tl_psf_os_ticks_start(TlPsfOsTicks *self, const TlPsfHeader *header, double length, double cycle);

/* For the first record after a header that the target itself wrote just before it. */
TlPsfReading tl_psf_os_ticks_read_header(TlPsfOsTicks *self, const TlPsfRecord *record);

TlPsfReading tl_psf_os_ticks_read(TlPsfOsTicks *self, const TlPsfRecord *record, int64_t ticks);

/* Follows each reading, with its record's time after any repair. @fits if the timer and the reading agree by now. */
void tl_psf_os_ticks_conclude(TlPsfOsTicks *self, const TlPsfRecord *record, const TlPsfReading *reading, int64_t ticks,
                              bool fits);

/* Says that all that was timed after @since was really @shift later. */
void tl_psf_os_ticks_shift(TlPsfOsTicks *self, int64_t since, int64_t shift);

/* Says that events are missing. */
void tl_psf_os_ticks_break(TlPsfOsTicks *self);

/* When the first and the last of the sleepers are due; without any, infinitely late and early. */
void tl_psf_os_ticks_get_due(const TlPsfOsTicks *self, double *first, double *last);

static inline uint64_t tl_psf_os_ticks_get_task(const TlPsfOsTicks *self, const TlPsfRecord *record)
{
    return self->header->word_size == 4 ? tl_cursor_read_uint(&(TlCursor){ record->payload, 4 }, 4)
                                        : tl_cursor_read_uint(&(TlCursor){ record->payload, 8 }, 8);
}

/* Takes a tick event that is one OS tick after the latest, in both count and time. */
static inline bool tl_psf_os_ticks_take_regular_tick(TlPsfOsTicks *self, uint32_t count, int64_t ticks)
{
    if (count != self->latest.count + 1 ||
        (uint64_t)(ticks - self->latest.ticks - self->least_tick_step) >= self->tick_step_range)
        return false;
    self->base.count = self->latest.count = count;
    self->base.ticks = self->latest.ticks = ticks;
    self->rate_check.n_agreeing++;
    return true;
}

/* Whether a sleep until @count is too short to hide a wrap, and its end agrees with the timer. */
static inline bool tl_psf_os_ticks_is_near(const TlPsfOsTicks *self, uint32_t count, int64_t ticks)
{
    double ahead = (int32_t)(count - self->base.count) * self->length - (double)(ticks - self->base.ticks);
    return ahead > -self->length && ahead < self->least_sleep && self->base.is_known;
}

/* The fast path. Returns false if the record needs tl_psf_os_ticks_read(). */
static inline bool tl_psf_os_ticks_pass(TlPsfOsTicks *self, const TlPsfRecord *record, int64_t ticks)
{
    TlPsfTimeHint hint = self->hints[record->code];
    if (hint == TL_PSF_NO_HINT || record->n_words == 0)
        return true;
    if (hint <= TL_PSF_HINT_EARLY_WAKE) {
        uint64_t task = tl_psf_os_ticks_get_task(self, record);
        if (hint == TL_PSF_HINT_SWITCH)
            self->tasks[record->core] = task;
        for (unsigned i = 0; i < self->n_sleepers; i++)
            if (self->sleepers[i].task == task)
                return false;
        return true;
    }
    uint32_t argument = tl_psf_record_get_first_word(record, self->header);
    if (hint == TL_PSF_HINT_TICK)
        return tl_psf_os_ticks_take_regular_tick(self, argument, ticks);
    if (hint == TL_PSF_HINT_LOW_POWER || self->n_sleeps_to_sample > 0)
        return false;
    return hint == TL_PSF_HINT_SLEEP_FOR ? argument * self->length < self->least_sleep
                                         : tl_psf_os_ticks_is_near(self, argument, ticks);
}
