/* For a selected wait, who was really running or waiting meanwhile. It hides while there is nothing to tell. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_PATH_VIEW (tl_path_view_get_type())
G_DECLARE_FINAL_TYPE(TlPathView, tl_path_view, TL, PATH_VIEW, GtkBox)

/* Once. The document must outlast the view. */
void tl_path_view_set_document(TlPathView *self, TlDocument *document);
