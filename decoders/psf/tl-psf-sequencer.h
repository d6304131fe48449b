/* Takes records from its timekeeper, puts those of several cores in order, marks where events are missing, and passes
 * each record to the interpreter. */
#pragma once

#include "tl-psf-cutter.h"
#include "tl-psf-seam.h"

enum {
    TL_PSF_ALL_CORES = (1 << TL_PSF_MAX_CORES) - 1,
};

typedef struct TlPsfSequencer TlPsfSequencer;

/* @header, @interpreter and @cutter, which may be NULL, are borrowed. @chosen_hz is the user's frequency, or 0. */
TlPsfSequencer *tl_psf_sequencer_new(TlDecoding *decoding, const TlPsfHeader *header, uint64_t chosen_hz,
                                     TlPsfInterpreter *interpreter, TlPsfCutter *cutter);
void tl_psf_sequencer_free(TlPsfSequencer *self);

/* Goes on from the seam whose preamble is at @offset. If there have been records, the files in between are missing. */
void tl_psf_sequencer_resume(TlPsfSequencer *self, const TlPsfSeam *seam, uint64_t offset);

/* Records are pushed into this, in the order of the input. */
TlPsfTimekeeper *tl_psf_sequencer_get_timekeeper(TlPsfSequencer *self);

/* Lets all records go. Call it before the header changes. @damaged_cores has a bit for each that lost its last ones,
 * and @cut_cores for each that may have had more to send. */
void tl_psf_sequencer_flush(TlPsfSequencer *self, unsigned damaged_cores, unsigned cut_cores);

/* From now on, a record waits for every core. Call it when one core's file has ended and another's follows. */
void tl_psf_sequencer_hold(TlPsfSequencer *self);

/* Call it once the header has changed to the one at @offset. Nothing is known about the time between the two. */
void tl_psf_sequencer_restart(TlPsfSequencer *self, uint64_t offset);

void tl_psf_sequencer_finish(TlPsfSequencer *self);
