/* Finds the seams of one recording as its bytes come. It keeps names and the clock, but no events. */
#pragma once

#include "tl-options.h"
#include "tl-seam.h"

typedef struct TlCutter TlCutter;

/* Both are borrowed. @options may be NULL. */
TlCutter *tl_cutter_new(const TlOptions *options, TlSeamRequest *request);
void tl_cutter_free(TlCutter *self);

/* A seam is reported once the event after it is certain, so it may lie before these bytes. */
void tl_cutter_feed(TlCutter *self, const uint8_t *data, size_t size);

/* The link was down after the bytes so far. */
void tl_cutter_mark_gap(TlCutter *self);

/* Whether the stream has shown that it cannot be cut. */
bool tl_cutter_has_given_up(const TlCutter *self);

/* Where a recording begins that cannot join this one, or 0. */
uint64_t tl_cutter_get_end(const TlCutter *self);
