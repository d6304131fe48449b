/* Gives a snapshot's records their meaning: names, neutral kinds, and their roles in the states of tasks. */
#pragma once

#include "tl-decoding.h"
#include "tl-recorder-slots.h"

/* Changes @records, which are from tl_recorder_read_slots(). */
bool tl_recorder_interpret(TlDecoding *decoding, const TlRecorderImage *image, GArray *records, uint64_t frequency_hz,
                           GError **error);
