/* Lets a widget draw with a TlPainter in the desktop's font and style, on an image that GTK then shows. */
#pragma once

#include "tl-document.h"
#include "tl-painter.h"

#include <gtk/gtk.h>

typedef struct {
    GtkWidget *widget;
    TlPainter *painter;
    TlLook look;
    cairo_surface_t *images[2]; /* GTK still holds the last frame while the next is drawn */
} TlEasel;

typedef void (*TlEaselFunc)(TlPainter *painter, cairo_t *cr, const TlScene *scene);

void tl_easel_init(TlEasel *self, GtkWidget *widget);
void tl_easel_clear(TlEasel *self);

/* Valid until the next call. */
TlPainter *tl_easel_get_painter(TlEasel *self);

/* What the document shows, at the widget's size. It must have a snapshot. */
TlScene tl_easel_get_scene(const TlEasel *self, TlDocument *document);

/* The steps of tl_easel_draw(), for other pictures. The size is in device pixels. Beginning may return NULL. */
cairo_t *tl_easel_begin(TlEasel *self, int width, int height);
void tl_easel_end(TlEasel *self, cairo_t *cr, GtkSnapshot *snapshot);

void tl_easel_draw(TlEasel *self, GtkSnapshot *snapshot, TlEaselFunc func, const TlScene *scene);
