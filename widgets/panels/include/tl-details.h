/* The panel that says what is selected. */
#pragma once

#include "tl-document.h"

#include <adwaita.h>

#define TL_TYPE_DETAILS (tl_details_get_type())
G_DECLARE_FINAL_TYPE(TlDetails, tl_details, TL, DETAILS, AdwBin)

/* Once, before the widget is shown. */
void tl_details_set_document(TlDetails *self, TlDocument *document);

/* Goes back to the summary, and there to "bookmarks" or "properties". */
void tl_details_show_section(TlDetails *self, const char *name);
