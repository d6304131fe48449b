/* Keeps a GtkColumnView's columns and cells in step with a table. Here a column's number is its place on screen. */
#pragma once

#include "tl-table-cell.h"
#include "tl-table-view.h"

typedef struct TlTableColumns TlTableColumns;

/* @on_sorted is called with @owner when the user has asked for another order. */
TlTableColumns *tl_table_columns_new(GtkColumnView *view, void (*on_sorted)(void *owner), void *owner);
void tl_table_columns_free(TlTableColumns *self);

/* Whether they can show @table without being made anew, which is quickest while the view has no rows. */
bool tl_table_columns_suit(const TlTableColumns *self, const TlTable *table);
void tl_table_columns_make(TlTableColumns *self, const TlTable *table);

/* Shows @table, which may be NULL, with @first_row as the list's first item. */
void tl_table_columns_fill(TlTableColumns *self, TlTable *table, uint64_t first_row);

TlSorting tl_table_columns_get_sorting(const TlTableColumns *self);

/* As a click on its title does. */
void tl_table_columns_sort_by(TlTableColumns *self, size_t column);

/* Underlines the title of the column that the keys act on. */
void tl_table_columns_mark(TlTableColumns *self, size_t column);
void tl_table_columns_widen(TlTableColumns *self, size_t column, int by_px);

/* The list in the view; and a cell of it, or NULL while GTK has no widgets for that item. */
GtkWidget *tl_table_columns_get_list(const TlTableColumns *self);
GtkWidget *tl_table_columns_find_cell(const TlTableColumns *self, guint position, size_t column);

/* The widget of the row that @cell is in. */
GtkWidget *tl_table_columns_get_row(GtkWidget *cell);
