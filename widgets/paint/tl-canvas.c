#include "tl-canvas.h"

static void use_image(TlCanvas *self, cairo_surface_t *surface)
{
    cairo_surface_flush(surface);
    self->pixels = (uint32_t *)cairo_image_surface_get_data(surface);
    self->stride = cairo_image_surface_get_stride(surface) / 4;
}

void tl_canvas_begin(TlCanvas *self, cairo_t *cr, int width, int height)
{
    *self = (TlCanvas){ .cr = cr, .bounds = { 0, 0, width, height } };
    cairo_surface_t *surface = cairo_get_target(cr);
    if (cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE) {
        cairo_format_t format = cairo_image_surface_get_format(surface);
        if ((format == CAIRO_FORMAT_RGB24 || format == CAIRO_FORMAT_ARGB32) &&
            cairo_image_surface_get_width(surface) >= width && cairo_image_surface_get_height(surface) >= height) {
            use_image(self, surface);
            cairo_surface_mark_dirty(surface); /* or cairo takes a new surface for blank, and skips blending */
        }
    }
    cairo_save(cr);
    tl_canvas_clip(self, self->bounds);
}

void tl_canvas_end(TlCanvas *self)
{
    cairo_restore(self->cr);
    if (self->pixels != NULL)
        cairo_surface_mark_dirty(cairo_get_target(self->cr));
}

static void add_path(const TlCanvas *self, TlBox box)
{
    if (!tl_box_is_empty(box))
        cairo_rectangle(self->cr, box.left, box.top, box.right - box.left, box.bottom - box.top);
}

void tl_canvas_clip(TlCanvas *self, TlBox box)
{
    self->clip = tl_box_intersect(box, self->bounds);
    cairo_restore(self->cr);
    cairo_save(self->cr);
    add_path(self, self->clip);
    cairo_clip(self->cr);
}

void tl_canvas_begin_layer(const TlCanvas *self, TlCanvas *layer, TlBox box)
{
    *layer = *self;
    if (self->pixels != NULL)
        return;
    box = tl_box_intersect(box, self->clip);
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, MAX(box.right - box.left, 1), MAX(box.bottom - box.top, 1));
    layer->cr = cairo_create(image);
    layer->bounds = layer->clip = box;
    use_image(layer, image);
    cairo_surface_destroy(image);
}

void tl_canvas_end_layer(const TlCanvas *self, TlCanvas *layer)
{
    if (layer->cr == self->cr)
        return;
    cairo_surface_t *image = cairo_get_target(layer->cr);
    cairo_surface_mark_dirty(image);
    cairo_set_source_surface(self->cr, image, layer->bounds.left, layer->bounds.top);
    cairo_pattern_set_filter(cairo_get_source(self->cr), CAIRO_FILTER_NEAREST);
    cairo_paint(self->cr);
    cairo_destroy(layer->cr);
}

void tl_canvas_set_color(const TlCanvas *self, TlColor color, double alpha)
{
    cairo_set_source_rgba(self->cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0,
                          alpha);
}

void tl_canvas_wash(const TlCanvas *self, TlBox box, TlColor color, double alpha)
{
    tl_canvas_set_color(self, color, alpha);
    add_path(self, tl_box_intersect(box, self->clip));
    cairo_fill(self->cr);
}

void tl_canvas_fill(const TlCanvas *self, TlBox box, TlColor color)
{
    enum {
        WIDE = 256
    }; /* from here on, cairo's vector instructions make up for the cost of a call */
    box = tl_box_intersect(box, self->clip);
    int width = box.right - box.left;
    if (tl_box_is_empty(box))
        return;
    if (self->pixels == NULL || width >= WIDE) {
        tl_canvas_wash(self, box, color, 1);
        return;
    }
    uint32_t *row = tl_canvas_get_pixel(self, box.left, box.top);
    for (int y = box.top; y < box.bottom; y++, row += self->stride) {
        row[0] = TL_CANVAS_OPAQUE | color;
        for (int x = 1; x < width; x++)
            row[x] = TL_CANVAS_OPAQUE | color;
    }
}

void tl_canvas_outline(const TlCanvas *self, TlBox box, int thickness, TlColor color)
{
    tl_canvas_fill(self, (TlBox){ box.left, box.top, box.right, box.top + thickness }, color);
    tl_canvas_fill(self, (TlBox){ box.left, box.bottom - thickness, box.right, box.bottom }, color);
    tl_canvas_fill(self, (TlBox){ box.left, box.top, MIN(box.left + thickness, box.right), box.bottom }, color);
    tl_canvas_fill(self, (TlBox){ MAX(box.right - thickness, box.left), box.top, box.right, box.bottom }, color);
}

/* Stripes that lean right by @slant pixels for each pixel upwards. */
static void fill_pattern(const TlCanvas *self, TlBox box, int on, int period, int slant, TlColor color)
{
    box = tl_box_intersect(box, self->clip);
    if (tl_box_is_empty(box))
        return;
    if (self->pixels != NULL) {
        for (int y = box.top; y < box.bottom; y++)
            for (int x = box.left - (box.left + slant * y) % period; x < box.right; x += period)
                for (int i = MAX(x, box.left); i < MIN(x + on, box.right); i++)
                    *tl_canvas_get_pixel(self, i, y) = TL_CANVAS_OPAQUE | color;
        return;
    }

    int lean = slant * (box.bottom - box.top);
    cairo_save(self->cr);
    add_path(self, box);
    cairo_clip(self->cr);
    for (int x = box.left - (box.left + slant * box.top) % period; x < box.right + lean; x += period) {
        cairo_move_to(self->cr, x + on / 2.0, box.top);
        cairo_rel_line_to(self->cr, -lean, box.bottom - box.top);
    }
    tl_canvas_set_color(self, color, 1);
    cairo_set_line_width(self->cr, slant != 0 ? on / G_SQRT2 : on);
    cairo_stroke(self->cr);
    cairo_restore(self->cr);
}

void tl_canvas_stripe(const TlCanvas *self, TlBox box, int on, int period, TlColor color)
{
    fill_pattern(self, box, on, period, 0, color);
}

void tl_canvas_hatch(const TlCanvas *self, TlBox box, int on, int period, TlColor color)
{
    fill_pattern(self, box, on, period, 1, color);
}
