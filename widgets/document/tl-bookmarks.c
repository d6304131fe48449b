#include "tl-bookmarks.h"

#include "tl-bookmark-list.h"

struct _TlBookmarks {
    GObject parent_instance;
    GArray *all, *edits;
};

G_DEFINE_FINAL_TYPE(TlBookmarks, tl_bookmarks, G_TYPE_OBJECT)

static void tl_bookmarks_finalize(GObject *object)
{
    g_array_unref(TL_BOOKMARKS(object)->all);
    g_array_unref(TL_BOOKMARKS(object)->edits);
    G_OBJECT_CLASS(tl_bookmarks_parent_class)->finalize(object);
}

static void tl_bookmarks_class_init(TlBookmarksClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_bookmarks_finalize;
    g_signal_new("changed", TL_TYPE_BOOKMARKS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_bookmarks_init(TlBookmarks *self)
{
    self->all = tl_bookmark_list_new();
    self->edits = tl_bookmark_list_new();
}

const TlBookmark *tl_bookmarks_get_all(TlBookmarks *self, size_t *n_bookmarks)
{
    *n_bookmarks = self->all->len;
    return (const TlBookmark *)self->all->data;
}

const char *tl_bookmarks_get_note(TlBookmarks *self, TlRange range)
{
    guint index;
    return tl_bookmark_list_find(self->all, range, &index) ? g_array_index(self->all, TlBookmark, index).note : NULL;
}

void tl_bookmarks_set_note(TlBookmarks *self, TlRange range, const char *note)
{
    TlBookmark edit = { range, g_strdup(note) };
    g_array_append_val(self->edits, edit);
    tl_bookmark_list_apply(self->all, &edit);
    g_signal_emit_by_name(self, "changed");
}

GArray *tl_bookmarks_take_edits(TlBookmarks *self)
{
    GArray *edits = self->edits;
    self->edits = tl_bookmark_list_new();
    return edits;
}

void tl_bookmarks_restore(TlBookmarks *self, const GArray *stored)
{
    g_array_set_size(self->all, 0);
    if (stored != NULL)
        tl_bookmark_list_append(self->all, stored);
    tl_bookmark_list_apply_all(self->all, self->edits);
    g_signal_emit_by_name(self, "changed");
}
