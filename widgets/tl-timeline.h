/* The Gantt view of a document. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_TIMELINE (tl_timeline_get_type())
G_DECLARE_FINAL_TYPE(TlTimeline, tl_timeline, TL, TIMELINE, GtkWidget)

/* Once, before the widget is shown. */
void tl_timeline_set_document(TlTimeline *self, TlDocument *document);

/* For a scrollbar: which rows are in view, in the layout's units. */
GtkAdjustment *tl_timeline_get_rows_adjustment(TlTimeline *self);
