/* One cell of a table on screen: a line of plain text, and for a share its bar. */
#pragma once

#include "tl-table.h"

#include <gtk/gtk.h>

#define TL_TYPE_TABLE_CELL (tl_table_cell_get_type())
G_DECLARE_FINAL_TYPE(TlTableCell, tl_table_cell, TL, TABLE_CELL, GtkWidget)

/* What a cell shows. */
typedef struct {
    char *text;
    TlTimeText exact; /* every digit of a duration; or "" */
    double share;     /* from 0 to 1; negative for no bar */
    bool is_link, is_alarming;
} TlCellLook;

/* Free its text with g_free(). */
TlCellLook tl_cell_look_make(const TlTable *table, const TlCell *cell, bool may_be_link);

/* @item is the list item whose child it will be. */
TlTableCell *tl_table_cell_new(GtkListItem *item, size_t column, const TlCell *heading);

void tl_table_cell_show(TlTableCell *self, const TlCellLook *look, int least_chars, int natural_chars);

guint tl_table_cell_get_position(TlTableCell *self);
size_t tl_table_cell_get_column(TlTableCell *self);
