#include "tl-bands.h"

#include <string.h>

typedef int32_t Quad __attribute__((vector_size(16)));

enum {
    QUAD = 4,
};

static inline Quad load(const void *data)
{
    Quad quad;
    memcpy(&quad, data, sizeof quad);
    return quad;
}

static inline TlBox get_extent(const TlBandLayer *layer, int left)
{
    TlBox extent = { left, INT_MAX, left + TL_BANDS_WIDTH, INT_MIN };
    for (int i = 0; i < TL_BANDS_WIDTH; i++) {
        int32_t is_empty = -(layer->tops[i] >= layer->bottoms[i]);
        int32_t top = (layer->tops[i] & ~is_empty) | (INT_MAX & is_empty);
        extent.top = MIN(extent.top, top);
        extent.bottom = MAX(extent.bottom, layer->bottoms[i]);
    }
    return extent;
}

/* Four columns at once, and one by one at the edges of the clip. */
static void draw_layer(const TlBandLayer *layer, int left, const TlCanvas *canvas)
{
    TlBox box = tl_box_intersect(get_extent(layer, left), canvas->clip);
    if (tl_box_is_empty(box))
        return;
    ptrdiff_t stride = canvas->stride;
    int i = box.left - left;
    for (; left + i + QUAD <= box.right; i += QUAD) {
        Quad tops = load(layer->tops + i);
        Quad bottoms = load(layer->bottoms + i);
        Quad colors = load(layer->colors + i) | (int32_t)TL_CANVAS_OPAQUE;
        Quad used = tops < bottoms;
        if ((used[0] | used[1] | used[2] | used[3]) == 0)
            continue;
        uint32_t *pixels = tl_canvas_get_pixel(canvas, left + i, box.top);
        Quad rows = (Quad){ 0 } + box.top;
        for (int y = box.top; y < box.bottom; y++, rows += 1, pixels += stride) {
            Quad is_covered = ~(tops > rows) & (bottoms > rows);
            Quad mixed = (colors & is_covered) | (load(pixels) & ~is_covered);
            memcpy(pixels, &mixed, sizeof mixed);
        }
    }
    for (; left + i < box.right; i++)
        tl_canvas_fill(canvas, (TlBox){ left + i, layer->tops[i], left + i + 1, layer->bottoms[i] }, layer->colors[i]);
}

void tl_bands_flush(TlBands *self, const TlCanvas *canvas)
{
    while (self->depth-- > 0) {
        TlBandLayer *layer = &self->layers[self->depth];
        draw_layer(layer, self->left, canvas);
        memset(layer->tops, 0, sizeof layer->tops);
        memset(layer->bottoms, 0, sizeof layer->bottoms);
    }
    self->depth = 0;
}
