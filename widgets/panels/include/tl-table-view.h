/* Shows rows of any number. It scrolls by rows, where GTK's lists scroll by pixels and fail beyond 67 million rows.
 *
 * Its signal "chosen" (const TlItem *target) comes when the user clicks a row or a link, or moves with the keys. */
#pragma once

#include "tl-sheet.h"

#include <gtk/gtk.h>

#define TL_TYPE_TABLE_VIEW (tl_table_view_get_type())
G_DECLARE_FINAL_TYPE(TlTableView, tl_table_view, TL, TABLE_VIEW, GtkWidget)

/* @rows is borrowed, and may be NULL. Call it again when they have grown. Sorting and place are kept if the columns are
 * the same. */
void tl_table_view_set_rows(TlTableView *self, TlRows *rows);
TlRows *tl_table_view_get_rows(TlTableView *self);

/* Selecting a row, or -1 for none, scrolls to it; choosing also goes to where it leads. */
void tl_table_view_select(TlTableView *self, int64_t row);
void tl_table_view_choose(TlTableView *self, int64_t row);
void tl_table_view_scroll_to(TlTableView *self, uint64_t row);

GtkAdjustment *tl_table_view_get_adjustment(TlTableView *self);
