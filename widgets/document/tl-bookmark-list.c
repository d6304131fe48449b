#include "tl-bookmark-list.h"

static void clear_bookmark(void *bookmark)
{
    g_free(((TlBookmark *)bookmark)->note);
}

GArray *tl_bookmark_list_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(TlBookmark));
    g_array_set_clear_func(list, clear_bookmark);
    return list;
}

void tl_bookmark_list_append(GArray *edits, const GArray *more)
{
    for (guint i = 0; i < more->len; i++) {
        const TlBookmark *edit = &g_array_index(more, TlBookmark, i);
        g_array_append_vals(edits, &(TlBookmark){ edit->range, g_strdup(edit->note) }, 1);
    }
}

static bool is_before(TlRange a, TlRange b)
{
    return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : a.end_ns < b.end_ns;
}

bool tl_bookmark_list_find(const GArray *bookmarks, TlRange range, guint *index)
{
    *index = bookmarks->len; /* from the end, since lists are mostly filled in order */
    while (*index > 0 && !is_before(g_array_index(bookmarks, TlBookmark, *index - 1).range, range))
        --*index;
    return *index < bookmarks->len && !is_before(range, g_array_index(bookmarks, TlBookmark, *index).range);
}

void tl_bookmark_list_apply(GArray *bookmarks, const TlBookmark *edit)
{
    guint index;
    if (tl_bookmark_list_find(bookmarks, edit->range, &index))
        g_array_remove_index(bookmarks, index);
    if (edit->note != NULL)
        g_array_insert_vals(bookmarks, index, &(TlBookmark){ edit->range, g_strdup(edit->note) }, 1);
}

void tl_bookmark_list_apply_all(GArray *bookmarks, const GArray *edits)
{
    for (guint i = 0; i < edits->len; i++)
        tl_bookmark_list_apply(bookmarks, &g_array_index(edits, TlBookmark, i));
}
