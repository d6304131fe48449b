/* Upright strokes, for a run of neighbouring columns. They are gathered and then drawn row by row,
 * which takes a fraction of the time of drawing each alone. */
#pragma once

#include "tl-canvas.h"

enum {
    TL_BANDS_WIDTH = 64,
    TL_BANDS_DEPTH = 10, /* strokes in one column */
};

typedef struct {
    int32_t tops[TL_BANDS_WIDTH], bottoms[TL_BANDS_WIDTH], colors[TL_BANDS_WIDTH];
} TlBandLayer;

/* A zeroed one is empty. */
typedef struct {
    int left;
    int depth; /* of the deepest column */
    TlBandLayer layers[TL_BANDS_DEPTH];
} TlBands;

/* Layer 0 lies on top. @column is one or two pixels wide. */
static inline void tl_bands_add(TlBands *self, int layer, TlBox column, TlColor color)
{
    TlBandLayer *strokes = &self->layers[layer];
    int first = column.left - self->left;
    int last = column.right - 1 - self->left;
    self->depth = MAX(self->depth, layer + 1);
    strokes->tops[first] = strokes->tops[last] = column.top;
    strokes->bottoms[first] = strokes->bottoms[last] = column.bottom;
    strokes->colors[first] = strokes->colors[last] = (int32_t)color;
}

/* Draws them and leaves none. @canvas must be of an image. */
void tl_bands_flush(TlBands *self, const TlCanvas *canvas);
