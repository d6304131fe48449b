/* Shows a table of any length. It scrolls by rows, where GTK's lists scroll by pixels and fail beyond 67 million rows.
 *
 * Its signal "chosen" (const TlTarget *target) comes when the user clicks a row or a link, or moves with the keys. */
#pragma once

#include "tl-table.h"

#include <gtk/gtk.h>

#define TL_TYPE_TABLE_VIEW (tl_table_view_get_type())
G_DECLARE_FINAL_TYPE(TlTableView, tl_table_view, TL, TABLE_VIEW, GtkWidget)

/* @table is borrowed and arranged, and may be NULL. The place is kept, and so is the sorting if its column is still
 * there.
 */
void tl_table_view_set_table(TlTableView *self, TlTable *table);

/* Selecting a row, or -1 for none, scrolls to it; choosing also goes to where it leads. */
void tl_table_view_select(TlTableView *self, int64_t row);
void tl_table_view_choose(TlTableView *self, int64_t row);
void tl_table_view_scroll_to(TlTableView *self, uint64_t row);

GtkAdjustment *tl_table_view_get_adjustment(TlTableView *self);
