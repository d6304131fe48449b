#include "tl-entity.h"

void tl_tally_note_peak(TlTally *self, int64_t value, int64_t time_ns, TlEntityId task)
{
    if (value <= self->peak)
        return;
    self->peak = value;
    self->peak_ns = time_ns;
    self->peak_task = task;
}

void tl_tally_add_wait(TlTally *self, int64_t ns, int64_t time_ns, TlEntityId task)
{
    self->count++;
    self->total += CLAMP(ns, 0, INT64_MAX - self->total);
    tl_tally_note_peak(self, ns, time_ns, task);
}
