/* The graph of flows. A click selects a node, or goes to the slowest flow of an arrow. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_GRAPH_VIEW (tl_graph_view_get_type())
G_DECLARE_FINAL_TYPE(TlGraphView, tl_graph_view, TL, GRAPH_VIEW, GtkWidget)

/* Its signal "shown" (const char *caption) says that a new graph is there. */
TlGraphView *tl_graph_view_new(TlDocument *document);

/* Lays out the flows of @range on a thread. */
void tl_graph_view_show(TlGraphView *self, TlRange range);
