/* The Gantt view of a document. */
#pragma once

#include "tl-document.h"
#include "tl-picture.h"

#include <gtk/gtk.h>

#define TL_TYPE_TIMELINE (tl_timeline_get_type())
G_DECLARE_FINAL_TYPE(TlTimeline, tl_timeline, TL, TIMELINE, GtkWidget)

/* Once, before the widget is shown. */
void tl_timeline_set_document(TlTimeline *self, TlDocument *document);
TlDocument *tl_timeline_get_document(TlTimeline *self);

/* For a scrollbar: which rows are in view, in the layout's units. */
GtkAdjustment *tl_timeline_get_rows_adjustment(TlTimeline *self);

/* The menu for the right button and the Menu key. */
void tl_timeline_set_menu(TlTimeline *self, GMenuModel *menu);

/* What it shows now, as a picture file. */
GBytes *tl_timeline_encode(TlTimeline *self, TlPictureFormat format, GError **error);
