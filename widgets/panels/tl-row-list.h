/* A list of so many blank items. A table makes its cells when they are asked for, so GTK need only know their number.
 */
#pragma once

#include <gio/gio.h>

#define TL_TYPE_ROW_LIST (tl_row_list_get_type())
G_DECLARE_FINAL_TYPE(TlRowList, tl_row_list, TL, ROW_LIST, GObject)

/* Only the end changes, so that the view keeps its place and its widgets. */
void tl_row_list_set_length(TlRowList *self, guint length);
