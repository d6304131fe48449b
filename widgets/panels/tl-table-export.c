#include "tl-table-export.h"

#include "tl-dialogs.h"
#include "tl-saving.h"

#include <glib/gi18n.h>

enum {
    SLICE_ROWS = 4000,
    MOST_COPIED_BYTES = 128 << 20, /* a clipboard is in memory, and the event log may not fit there */
};

typedef struct {
    TlSharedTable *shared;
    unsigned n_changes;
    int64_t next_row; /* -1 is the header */
    GtkWidget *owner; /* this and the next: only for a copy */
    GString *text;
} Export;

TlSharedTable *tl_shared_table_new(TlTable *table)
{
    return g_rc_box_dup(sizeof(TlSharedTable), &(TlSharedTable){ table });
}

static void clear_shared(void *self)
{
    g_clear_pointer(&((TlSharedTable *)self)->table, tl_table_free);
}

void tl_shared_table_unref(TlSharedTable *self)
{
    g_rc_box_release_full(self, clear_shared);
}

static Export *export_new(TlSharedTable *shared)
{
    return g_memdup2(&(Export){ g_rc_box_acquire(shared), shared->n_changes, -1 }, sizeof(Export));
}

static bool append_rows(GtkWidget *owner G_GNUC_UNUSED, void *data, GString *out, GError **error)
{
    Export *self = data;
    if (self->n_changes != self->shared->n_changes) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("The table changed meanwhile."));
        return false;
    }
    TlTable *table = self->shared->table;
    for (int64_t end = MIN(self->next_row + SLICE_ROWS, (int64_t)table->length); self->next_row < end; self->next_row++)
        tl_table_append_csv(table, self->next_row >= 0 ? tl_table_get_row(table, self->next_row) : NULL, out);
    return self->next_row < (int64_t)table->length;
}

/* The saving holds its file to the end, however that comes, so the file is what holds the table. */
void tl_shared_table_save(TlSharedTable *self, GtkWidget *owner, GFile *file)
{
    g_autoptr(GFile) own = g_file_dup(file);
    g_object_set_data_full(G_OBJECT(own), "table", self, (GDestroyNotify)tl_shared_table_unref);
    tl_save_pieces(owner, own, append_rows, export_new(self));
}

static void finish_copy(const Export *self, bool has_more)
{
    unsigned long count = self->next_row;
    gdk_clipboard_set_text(gtk_widget_get_clipboard(self->owner), self->text->str);
    if (has_more)
        tl_tell(self->owner,
                ngettext("Copied the first %'lu row. Save the table to get all.",
                         "Copied the first %'lu rows. Save the table to get all.", count),
                count);
    else
        tl_tell(self->owner, ngettext("Copied %'lu row", "Copied %'lu rows", count), count);
}

static gboolean copy_slice(void *data)
{
    Export *self = data;
    if (gtk_widget_get_root(self->owner) == NULL) /* its tab has been closed */
        return G_SOURCE_REMOVE;
    g_autoptr(GError) error = NULL;
    bool has_more = append_rows(self->owner, self, self->text, &error);
    if (has_more && (self->text->len < MOST_COPIED_BYTES || tl_table_can_sort(self->shared->table)))
        return G_SOURCE_CONTINUE;
    if (error != NULL)
        tl_tell(self->owner, "%s", error->message);
    else
        finish_copy(self, has_more);
    return G_SOURCE_REMOVE;
}

static void free_copy(void *data)
{
    Export *self = data;
    tl_shared_table_unref(self->shared);
    g_object_unref(self->owner);
    g_string_free(self->text, TRUE);
    g_free(self);
}

void tl_shared_table_copy(TlSharedTable *self, GtkWidget *owner)
{
    Export *export = export_new(self);
    export->owner = g_object_ref(owner);
    export->text = g_string_new(NULL);
    if (self->table->length > (uint64_t)10 * SLICE_ROWS)
        tl_tell(owner, _("Copying…"));
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, copy_slice, export, free_copy);
}
