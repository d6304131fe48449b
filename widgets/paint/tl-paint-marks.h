/* The parts of what tl_paint_events() draws. */
#pragma once

#include "tl-api-calls.h"
#include "tl-paint.h"

/* tl-paint-captions.c: the one label of each run. Offer it the marked events in view, in time order. */
typedef struct TlCaptions TlCaptions;

TlCaptions *tl_captions_new(TlPaint *paint);
void tl_captions_offer(TlCaptions *self, const TlRow *row, const TlEventReader *reader, TlApiOutcome outcome);

/* Draws those that are left, and frees @self. */
void tl_captions_finish(TlCaptions *self);

/* tl-paint-tracepoints.c. Both do nothing for any other kind of row. */
void tl_paint_tracepoint(const TlPaint *self, const TlRow *row);
TlItem tl_paint_find_tracepoint(const TlPaint *self, const TlRow *row, double x);
