#include "tl-bookmarks-panel.h"

#include <glib/gi18n.h>

struct _TlBookmarksPanel {
    TlPanel parent_instance;
    GtkWidget *edit_button, *remove_button;
};

G_DEFINE_FINAL_TYPE(TlBookmarksPanel, tl_bookmarks_panel, TL_TYPE_PANEL)

static TlSheet *make_sheet(TlDocument *document)
{
    const TlSnapshot *snapshot = tl_document_get_snapshot(document);
    TlSheet *sheet =
        tl_sheet_new(snapshot, _("Select a bar or drag a range, then press Shift+M to keep it with a note."));
    size_t n_bookmarks;
    const TlBookmark *bookmarks = tl_document_get_bookmarks(document, &n_bookmarks);
    for (size_t i = 0; i < n_bookmarks; i++) {
        tl_sheet_add(sheet, _("Time"), TL_CELL_TIME, bookmarks[i].range.start_ns - snapshot->range.start_ns)
            ->target.range = bookmarks[i].range;
        tl_sheet_add(sheet, _("Duration"), TL_CELL_DURATION, tl_range_length(bookmarks[i].range));
        tl_sheet_add_text(sheet, C_("of a bookmark", "Note"), bookmarks[i].note);
        tl_sheet_end_row(sheet);
    }
    return tl_sheet_finish(sheet);
}

static void tl_bookmarks_panel_update(TlPanel *panel, TlChanges changes)
{
    TlBookmarksPanel *self = TL_BOOKMARKS_PANEL(panel);
    TlDocument *document = tl_panel_get_document(panel);
    TlRange range;
    bool is_chosen = tl_document_get_chosen_range(document, &range) && tl_document_get_note(document, range) != NULL;
    gtk_widget_set_sensitive(self->edit_button, is_chosen);
    gtk_widget_set_sensitive(self->remove_button, is_chosen);
    if (changes & (TL_CHANGED_BOOKMARKS | TL_CHANGED_READING))
        tl_panel_take_sheet(panel, make_sheet(document), true);
}

static void tl_bookmarks_panel_choose(TlPanel *panel, const TlItem *target)
{
    tl_document_set_measure(tl_panel_get_document(panel), target->range);
    tl_document_reveal(tl_panel_get_document(panel), target->range);
}

static void on_edit(GtkWidget *self)
{
    gtk_widget_activate_action(self, "view.bookmark", NULL);
}

static void on_remove(TlPanel *self)
{
    TlRange range;
    if (tl_document_get_chosen_range(tl_panel_get_document(self), &range))
        tl_document_set_bookmark(tl_panel_get_document(self), range, NULL);
}

static void tl_bookmarks_panel_class_init(TlBookmarksPanelClass *klass)
{
    TL_PANEL_CLASS(klass)->update = tl_bookmarks_panel_update;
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
    self->edit_button =
        tl_panel_add_control(panel, gtk_button_new_with_label(_("Edit Note…")), NULL, "clicked", G_CALLBACK(on_edit));
    self->remove_button =
        tl_panel_add_control(panel, gtk_button_new_with_label(_("Remove")), NULL, "clicked", G_CALLBACK(on_remove));
    return GTK_WIDGET(self);
}
