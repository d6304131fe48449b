/* Shows a table in a GtkColumnView.
 *
 * Its signal "chosen" (const TlTarget *target) comes when the user clicks a row or a link, or moves with the keys.
 * "activated" follows that for a double click or Enter. "sorted" asks for the table in another order. */
#pragma once

#include "tl-table.h"

#include <gtk/gtk.h>

#define TL_TYPE_TABLE_VIEW (tl_table_view_get_type())
G_DECLARE_FINAL_TYPE(TlTableView, tl_table_view, TL, TABLE_VIEW, GtkWidget)

typedef struct {
    const char *title; /* of the column that the user sorted by; or NULL */
    bool is_falling;
} TlSorting;

/* @table is borrowed and arranged, and may be NULL. Unless it @is_new, the place is kept, and the selection goes to
 * wherever its row now is. */
void tl_table_view_set_table(TlTableView *self, TlTable *table, bool is_new);

TlSorting tl_table_view_get_sorting(TlTableView *self);

/* -1 stands for none. Selecting a row scrolls to it; choosing also goes to where it leads. */
int64_t tl_table_view_get_selected(TlTableView *self);
void tl_table_view_select(TlTableView *self, int64_t row);
void tl_table_view_choose(TlTableView *self, int64_t row);
void tl_table_view_scroll_to(TlTableView *self, uint64_t row);
