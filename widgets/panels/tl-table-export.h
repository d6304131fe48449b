/* Copies or saves a table as CSV, a slice between two frames, so that the window goes on whatever its length. */
#pragma once

#include "tl-table.h"

#include <gtk/gtk.h>

/* Lets an export finish with the table that it began with, while newer ones are shown. */
typedef struct {
    TlTable *table;     /* owned; may be NULL */
    unsigned n_changes; /* whoever reorders the table or takes it away adds one, which ends its exports */
} TlSharedTable;

TlSharedTable *tl_shared_table_new(TlTable *table);
void tl_shared_table_unref(TlSharedTable *self);

/* Both tell the user how it went, in the window of @owner. */
void tl_shared_table_copy(TlSharedTable *self, GtkWidget *owner);
void tl_shared_table_save(TlSharedTable *self, GtkWidget *owner, GFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSharedTable, tl_shared_table_unref)
