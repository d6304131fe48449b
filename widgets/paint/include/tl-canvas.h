/* Opaque rectangles on whole device pixels, on any cairo_t.
 *
 * A dense frame has some 100,000 of them, which cairo cannot fill in a frame's time. So on an image surface they are
 * written straight to its memory; any other surface gets real rectangles. */
#pragma once

#include "tl-palette.h"

#include <cairo.h>

/* The right and bottom edges are not part of it. */
typedef struct {
    int left, top, right, bottom;
} TlBox;

typedef struct {
    cairo_t *cr;
    uint32_t *pixels; /* NULL if the surface is no image */
    ptrdiff_t stride; /* in pixels */
    TlBox bounds, clip;
} TlCanvas;

/* One unit of @cr must be one device pixel, with the origin at the surface's corner. */
void tl_canvas_begin(TlCanvas *self, cairo_t *cr, int width, int height);
void tl_canvas_end(TlCanvas *self);

/* Replaces the clip, for cairo's own drawing too. */
void tl_canvas_clip(TlCanvas *self, TlBox box);

/* For many tiny rectangles within @box, which a vector file should hold as one image. Draw on @layer in between. */
void tl_canvas_begin_layer(const TlCanvas *self, TlCanvas *layer, TlBox box);
void tl_canvas_end_layer(const TlCanvas *self, TlCanvas *layer);

void tl_canvas_set_color(const TlCanvas *self, TlColor color, double alpha);

void tl_canvas_fill(const TlCanvas *self, TlBox box, TlColor color);
void tl_canvas_outline(const TlCanvas *self, TlBox box, int thickness, TlColor color);

/* Upright stripes @on wide, every @period. Like the hatch, they keep their phase from box to box. */
void tl_canvas_stripe(const TlCanvas *self, TlBox box, int on, int period, TlColor color);
void tl_canvas_hatch(const TlCanvas *self, TlBox box, int on, int period, TlColor color);

/* Lays @color over what is there. */
void tl_canvas_wash(const TlCanvas *self, TlBox box, TlColor color, double alpha);

#define TL_CANVAS_OPAQUE 0xff000000U

/* For a canvas of an image, within its bounds. */
static inline uint32_t *tl_canvas_get_pixel(const TlCanvas *self, int x, int y)
{
    return self->pixels + (y - self->bounds.top) * self->stride + (x - self->bounds.left);
}

static inline TlBox tl_box_intersect(TlBox a, TlBox b)
{
    return (TlBox){ MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right), MIN(a.bottom, b.bottom) };
}

static inline bool tl_box_is_empty(TlBox box)
{
    return box.left >= box.right || box.top >= box.bottom;
}

/* The band of that height around the middle of @box. */
static inline TlBox tl_box_center(TlBox box, int height)
{
    box.top += (box.bottom - box.top - height) / 2;
    box.bottom = box.top + height;
    return box;
}
