#include "tl-pulse.h"

#include <glib.h>

enum {
    LEAST_SILENCE_US = 1000000,
    SETTLING_US = 3000000, /* of sending, in which a board's backlog and the events held for sorting come through */
};

int64_t tl_pulse_get_patience_us(const TlPulse *self)
{
    return MAX(LEAST_SILENCE_US, 2 * self->longest_us);
}

/* Only what was seen to be quiet counts as a pause: between two steps, bytes may have come all the time. */
static void end_pause(TlPulse *self, int64_t last_byte_us)
{
    if (self->is_silent)
        self->silent_us += self->quiet_us;
    else if (self->quiet_us < LEAST_SILENCE_US)
        self->talk_us += last_byte_us - self->last_byte_us;
    self->longest_us = MAX(self->longest_us, self->quiet_us);
    self->last_byte_us = last_byte_us;
    self->is_silent = false;
}

static TlPulseNews fall_silent(TlPulse *self, int64_t end_ns)
{
    if (!self->is_unsettled) {
        self->from_ns = end_ns;
        self->silent_us = self->talk_us = 0;
    }
    self->is_silent = self->is_unsettled = true;
    return TL_PULSE_FELL_SILENT;
}

/* Half is enough, since an emulator's clock may be slow, and a connection's delay varies. */
static TlPulseNews settle(TlPulse *self, int64_t end_ns)
{
    bool is_covered = (end_ns - self->from_ns) / 1000 - self->talk_us >= self->silent_us / 2;
    if (!is_covered && self->talk_us < SETTLING_US)
        return TL_PULSE_NO_NEWS;
    self->is_unsettled = false;
    return is_covered ? TL_PULSE_WAS_RECORDED : TL_PULSE_WAS_UNSEEN;
}

TlPulseNews tl_pulse_step(TlPulse *self, const TlPulseInput *input)
{
    if (input->last_byte_us != self->last_byte_us)
        end_pause(self, input->last_byte_us);
    if (!self->is_silent)
        self->since_us = MAX(input->last_byte_us, input->awake_us);
    self->quiet_us = MAX(input->now_us - self->since_us, 0);
    if (self->is_silent)
        return TL_PULSE_NO_NEWS;
    if (self->quiet_us > tl_pulse_get_patience_us(self))
        return fall_silent(self, input->end_ns);
    return self->is_unsettled ? settle(self, input->end_ns) : TL_PULSE_NO_NEWS;
}
