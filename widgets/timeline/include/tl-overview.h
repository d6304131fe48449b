/* The strip that shows the load over the whole trace, and the part in view, which can be dragged. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_OVERVIEW (tl_overview_get_type())
G_DECLARE_FINAL_TYPE(TlOverview, tl_overview, TL, OVERVIEW, GtkWidget)

/* Once, before the widget is shown. */
void tl_overview_set_document(TlOverview *self, TlDocument *document);
