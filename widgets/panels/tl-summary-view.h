/* What the sidebar shows while nothing is selected: the summary, the bookmarks and the trace's properties. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_SUMMARY_VIEW (tl_summary_view_get_type())
G_DECLARE_FINAL_TYPE(TlSummaryView, tl_summary_view, TL, SUMMARY_VIEW, GtkBox)

void tl_summary_view_set_document(TlSummaryView *self, TlDocument *document);

/* Opens and focuses "bookmarks" or "properties". Returns its widget. */
GtkWidget *tl_summary_view_open_section(TlSummaryView *self, const char *name);
