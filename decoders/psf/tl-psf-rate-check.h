/* Measures the OS tick with the timer, to find a header whose frequency is wrong.
 *
 * Single ticks come late, early or never, so only a run of samples that agree with each other counts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TL_PSF_RATE_TOLERANCE 0.03 /* a tick from a watch crystal is 2.4% off its nominal 1 kHz */

typedef struct {
    double elapsed, n_os_ticks; /* the same time by the timer, in its ticks, and by the kernel */
    double error;               /* the most that `n_os_ticks` can be off by, apart from jitter */
} TlPsfSample;

typedef struct {
    TlPsfSample sum;
    uint64_t n_samples;
    double first_n_os_ticks;
    bool is_convincing; /* it has a tick event, or sleeps of several lengths. Equal sleeps may all end early */
} TlPsfRun;

/* Set the first two fields, and zero the rest. */
typedef struct {
    double os_tick_length; /* in ticks of the timer, by the header */
    bool allows_slow_ticks;

    TlPsfRun run, best; /* `best` is the longest that contradicts the header */
    uint64_t n_agreeing, n_contradicting;
} TlPsfRateCheck;

/* Returns true once so many samples contradict the header that later ones cannot change the result. */
bool tl_psf_rate_check_add(TlPsfRateCheck *self, TlPsfSample sample, bool is_tick_event);

/* Whether the latest samples contradict the header. */
bool tl_psf_rate_check_is_contradicted(const TlPsfRateCheck *self);

/* Whether enough samples agree with the header. Further ones that agree then only need counting in `n_agreeing`. */
bool tl_psf_rate_check_is_confirmed(const TlPsfRateCheck *self);

/* Call it after the last sample. Returns whether most samples say that the header is wrong. */
bool tl_psf_rate_check_finish(TlPsfRateCheck *self);

/* Once the header is known to be wrong: the timer's frequency, as round a number as the samples allow. */
uint64_t tl_psf_rate_check_get_frequency(const TlPsfRateCheck *self, uint32_t tick_rate_hz);
