/* Where the time of the selected job went, or of the job that the selection is part of: a sentence, a bar and a sum. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_WHY_VIEW (tl_why_view_get_type())
G_DECLARE_FINAL_TYPE(TlWhyView, tl_why_view, TL, WHY_VIEW, GtkBox)

/* Once. @document must outlive the view. */
void tl_why_view_set_document(TlWhyView *self, TlDocument *document);
