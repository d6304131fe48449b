/* What a header says about the trace as a whole, in words for people. */
#pragma once

#include "tl-decoding.h"
#include "tl-psf-header.h"

TlUrgency tl_psf_get_task_urgency(TlPsfKernel kernel);

/* Says that by the OS ticks the timer runs at @measured_hz. A frequency that the user has chosen is not doubted. */
void tl_psf_doubt_frequency(TlBuilder *builder, const TlPsfHeader *header, uint64_t chosen_hz, uint64_t measured_hz);

/* Sets the system, the facts, the urgency and the properties. @chosen_hz is the user's frequency, or 0. */
void tl_psf_add_notes(TlBuilder *builder, const TlPsfHeader *header, bool is_dump, uint64_t chosen_hz);
