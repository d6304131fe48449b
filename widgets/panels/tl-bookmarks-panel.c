#include "tl-bookmarks-panel.h"

#include <glib/gi18n.h>

struct _TlBookmarksPanel {
    TlPanel parent_instance;
    GtkWidget *edit_button, *remove_button;
};

G_DEFINE_FINAL_TYPE(TlBookmarksPanel, tl_bookmarks_panel, TL_TYPE_PANEL)

static void fill_bookmark(TlTable *table, const void *item)
{
    const TlBookmark *bookmark = item;
    tl_table_add_time(table, "start_ns", "offset_ns", _("Time"), bookmark->range.start_ns)->target =
        (TlTarget){ TL_TARGET_RANGE, .range = bookmark->range };
    tl_table_add(table, "duration_ns", _("Duration"), TL_CELL_DURATION, tl_range_length(bookmark->range));
    tl_table_add_text(table, "note", C_("of a bookmark", "Note"), bookmark->note);
}

/* The notes are copied, since they may change while the panel is hidden. */
static TlTable *make_table(TlDocument *document)
{
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_bookmarks_get_all(document->bookmarks, &n_bookmarks);
    GArray *rows = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(TlBookmark)), bookmarks, n_bookmarks);
    GStringChunk *notes = g_string_chunk_new(256);
    for (size_t i = 0; i < n_bookmarks; i++)
        g_array_index(rows, TlBookmark, i).note = g_string_chunk_insert(notes, bookmarks[i].note);
    g_autoptr(TlQuery) query = tl_query_new(document->snapshot, document->snapshot->range);
    TlTable *table = tl_table_new(query, fill_bookmark, NULL, rows);
    table->empty_text = _("Select a bar or drag a range, then press Shift+M to keep it with a note.");
    return tl_table_keep(table, notes, (GDestroyNotify)g_string_chunk_free);
}

static void update_buttons(TlPanel *panel)
{
    TlBookmarksPanel *self = TL_BOOKMARKS_PANEL(panel);
    TlDocument *document = tl_panel_get_document(panel);
    TlRange range;
    bool is_chosen = tl_selection_get_range(document->selection, &range) &&
                     tl_bookmarks_get_note(document->bookmarks, range) != NULL;
    gtk_widget_set_sensitive(self->edit_button, is_chosen);
    gtk_widget_set_sensitive(self->remove_button, is_chosen);
}

static void update(TlPanel *panel)
{
    tl_panel_take_table(panel, make_table(tl_panel_get_document(panel)), true);
    update_buttons(panel);
}

static void tl_bookmarks_panel_choose(TlPanel *panel, const TlTarget *target)
{
    tl_selection_set_measure(tl_panel_get_document(panel)->selection, target->range);
    tl_navigator_reveal(tl_panel_get_document(panel)->navigator, target->range);
}

static void on_edit(GtkWidget *self)
{
    gtk_widget_activate_action(self, "view.bookmark", NULL);
}

static void on_remove(TlPanel *self)
{
    TlRange range;
    if (tl_selection_get_range(tl_panel_get_document(self)->selection, &range))
        tl_bookmarks_set_note(tl_panel_get_document(self)->bookmarks, range, NULL);
}

static void tl_bookmarks_panel_class_init(TlBookmarksPanelClass *klass)
{
    TL_PANEL_CLASS(klass)->choose = tl_bookmarks_panel_choose;
}

static void tl_bookmarks_panel_init(TlBookmarksPanel *self G_GNUC_UNUSED)
{
}

GtkWidget *tl_bookmarks_panel_new(TlDocument *document, const char *title)
{
    TlBookmarksPanel *self = g_object_new(TL_TYPE_BOOKMARKS_PANEL, NULL);
    TlPanel *panel = TL_PANEL(self);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->bookmarks, update);
    tl_panel_observe(panel, document->selection, update_buttons);
    self->edit_button =
        tl_panel_add_control(panel, gtk_button_new_with_label(_("Edit Note…")), NULL, "clicked", G_CALLBACK(on_edit));
    self->remove_button =
        tl_panel_add_control(panel, gtk_button_new_with_label(_("Remove")), NULL, "clicked", G_CALLBACK(on_remove));
    return GTK_WIDGET(self);
}
