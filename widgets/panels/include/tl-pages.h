/* The five pages below the timeline, each with a few tables to choose from.
 *
 * Its signal "left" comes when the user follows a row to the timeline. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_PAGES (tl_pages_get_type())
G_DECLARE_FINAL_TYPE(TlPages, tl_pages, TL, PAGES, GtkBox)

/* Once. */
void tl_pages_set_document(TlPages *self, TlDocument *document);

/* Turns to a table, by a name from tl-page-list.c. Returns its panel, or NULL if there is no such name. */
TlPanel *tl_pages_show(TlPages *self, const char *name);

/* The same without turning to it. */
TlPanel *tl_pages_get_panel(TlPages *self, const char *name);

/* The name of the table that is shown. */
const char *tl_pages_get_shown(TlPages *self);

/* Whether the button for it offers to give the timeline its room back. */
void tl_pages_set_enlarged(TlPages *self, bool is_enlarged);
