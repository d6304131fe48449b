/* The list of a trace's bookmarks. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_BOOKMARKS_PANEL (tl_bookmarks_panel_get_type())
G_DECLARE_FINAL_TYPE(TlBookmarksPanel, tl_bookmarks_panel, TL, BOOKMARKS_PANEL, TlPanel)

GtkWidget *tl_bookmarks_panel_new(TlDocument *document, const char *title);
