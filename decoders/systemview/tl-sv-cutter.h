/* Finds the seams of a stream with one core, and keeps the packets that a preamble must repeat.
 *
 * A seam lies between two packets with nothing missing between them. It waits until no interrupt runs and the task is
 * not about to leave, since a preamble cannot say so. */
#pragma once

#include "tl-sv-clock.h"
#include "tl-sv-interpreter.h"

typedef struct TlSvCutter TlSvCutter;

/* Both are borrowed. */
TlSvCutter *tl_sv_cutter_new(const TlDecoding *decoding, TlSvInterpreter *interpreter);
void tl_sv_cutter_free(TlSvCutter *self);

/* Call it before the interpreter gets the record. @clock is as it was before the record. */
void tl_sv_cutter_take(TlSvCutter *self, const TlSvRecord *record, const TlSvClock *clock);
