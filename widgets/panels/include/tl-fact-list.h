/* A card with the facts of a description. A click on a fact's link goes to its moment. */
#pragma once

#include "tl-description.h"
#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_FACT_LIST (tl_fact_list_get_type())
G_DECLARE_FINAL_TYPE(TlFactList, tl_fact_list, TL, FACT_LIST, GtkBox)

/* @document must outlive the list. Without facts the list hides. */
void tl_fact_list_show(TlFactList *self, TlDocument *document, const GArray *facts);

/* Sets a label's text unless it has that: text that is set again loses its selection, and a growing trace updates
 * its panels many times a second. */
void tl_label_update(GtkLabel *label, const char *text);
