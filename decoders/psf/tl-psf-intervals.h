/* Pairs the starts and stops of the firmware's own intervals by channel and instance, oldest first. */
#pragma once

#include "tl-builder.h"

typedef struct TlPsfIntervals TlPsfIntervals;

TlPsfIntervals *tl_psf_intervals_new(TlBuilder *builder);
void tl_psf_intervals_free(TlPsfIntervals *self);

/* The channel is the event's object. A stop adds a span to it, with @value as its value and @instance as its detail.
 * A stop without a start does nothing. */
void tl_psf_intervals_start(TlPsfIntervals *self, const TlEvent *event, uint64_t instance, int64_t value);
void tl_psf_intervals_stop(TlPsfIntervals *self, const TlEvent *event, uint64_t instance);

/* Forgets those that are open. */
void tl_psf_intervals_drop(TlPsfIntervals *self);
