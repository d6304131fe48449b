#include "tl-psf-rate-check.h"

#include <glib.h>
#include <math.h>

#define JITTER 0.25 /* of an OS tick */

enum {
    LEAST_RUN = 8, /* samples */
    SURE_RUN = 256,
};

static double get_mean(const TlPsfRun *run)
{
    return run->sum.elapsed / run->sum.n_os_ticks;
}

static bool fits(TlPsfSample sample, double os_tick_length)
{
    double leeway = sample.n_os_ticks * TL_PSF_RATE_TOLERANCE + sample.error + JITTER;
    return fabs(sample.elapsed - sample.n_os_ticks * os_tick_length) <= leeway * os_tick_length;
}

static bool agrees(const TlPsfRateCheck *self)
{
    double ratio = get_mean(&self->run) / self->os_tick_length;
    return fits(self->run.sum, self->os_tick_length) || (self->allows_slow_ticks && ratio > 1 && ratio < 2);
}

bool tl_psf_rate_check_is_contradicted(const TlPsfRateCheck *self)
{
    return self->run.n_samples >= LEAST_RUN && self->run.is_convincing && self->run.sum.elapsed > 0 && !agrees(self);
}

bool tl_psf_rate_check_is_confirmed(const TlPsfRateCheck *self)
{
    return self->run.n_samples >= LEAST_RUN && agrees(self);
}

static void end_run(TlPsfRateCheck *self)
{
    if (tl_psf_rate_check_is_contradicted(self)) {
        self->n_contradicting += self->run.n_samples;
        if (self->run.n_samples > self->best.n_samples)
            self->best = self->run;
    } else if (self->run.n_samples > 0 && agrees(self)) {
        self->n_agreeing += self->run.n_samples;
    }
    self->run = (TlPsfRun){ 0 };
}

bool tl_psf_rate_check_add(TlPsfRateCheck *self, TlPsfSample sample, bool is_tick_event)
{
    TlPsfRun *run = &self->run;
    /* Twice the error, since the mean may come from a single sample that is as uncertain as this one. */
    if (run->n_samples > 0 &&
        !fits((TlPsfSample){ sample.elapsed, sample.n_os_ticks, 2 * sample.error }, get_mean(run)))
        end_run(self);
    if (run->n_samples++ == 0)
        run->first_n_os_ticks = sample.n_os_ticks;
    run->is_convincing |= is_tick_event || sample.n_os_ticks != run->first_n_os_ticks;
    run->sum.elapsed += sample.elapsed;
    run->sum.n_os_ticks += sample.n_os_ticks;
    run->sum.error += sample.error;
    if (run->n_samples % SURE_RUN != 0 || !tl_psf_rate_check_is_contradicted(self))
        return false;
    self->best = *run;
    return true;
}

bool tl_psf_rate_check_finish(TlPsfRateCheck *self)
{
    end_run(self);
    return self->n_contradicting > self->n_agreeing;
}

uint64_t tl_psf_rate_check_get_frequency(const TlPsfRateCheck *self, uint32_t tick_rate_hz)
{
    double measured_hz = CLAMP(get_mean(&self->best) * tick_rate_hz, 1, 1e15);
    double error_hz = measured_hz * (self->best.sum.error + JITTER) / self->best.sum.n_os_ticks;
    uint64_t exact_hz = (uint64_t)(measured_hz + 0.5), roundest_hz = exact_hz;
    for (uint64_t unit = 10; unit * 10 <= exact_hz; unit *= 10) {
        uint64_t round_hz = (exact_hz + unit / 2) / unit * unit;
        if (fabs((double)round_hz - measured_hz) <= error_hz)
            roundest_hz = round_hz;
    }
    return roundest_hz;
}
