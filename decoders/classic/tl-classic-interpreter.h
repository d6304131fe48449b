/* Gives a snapshot's records their meaning: names, neutral kinds, and their roles in the states of tasks. */
#pragma once

#include "tl-classic-slots.h"
#include "tl-decoding.h"

/* Changes @records, which are from tl_classic_read_slots(). */
bool tl_classic_interpret(TlDecoding *decoding, const TlClassicImage *image, GArray *records, uint64_t frequency_hz,
                          GError **error);
