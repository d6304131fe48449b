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
} TlWidgetPainter;

typedef void (*TlDrawFunc)(TlPainter *painter, cairo_t *cr, const TlScene *scene);

void tl_widget_painter_init(TlWidgetPainter *self, GtkWidget *widget);
void tl_widget_painter_clear(TlWidgetPainter *self);

/* Valid until the next call. */
TlPainter *tl_widget_painter_get_painter(TlWidgetPainter *self);

/* What the document shows, at the widget's size. It must have a snapshot. */
TlScene tl_widget_painter_get_scene(const TlWidgetPainter *self, TlDocument *document);

/* The steps of tl_widget_painter_draw(), for other pictures. The size is in device pixels. Beginning may return NULL.
 */
cairo_t *tl_widget_painter_begin(TlWidgetPainter *self, int width, int height);
void tl_widget_painter_end(TlWidgetPainter *self, cairo_t *cr, GtkSnapshot *snapshot);

void tl_widget_painter_draw(TlWidgetPainter *self, GtkSnapshot *snapshot, TlDrawFunc func, const TlScene *scene);
