#include "tl-stored-bookmarks.h"

#include "tl-bookmark-list.h"
#include "tl-stored-view.h"
#include "tl-view-files.h"
#include "tl-view-search.h"

GArray *tl_stored_bookmarks_read(const TlSnapshot *snapshot, const char *path)
{
    GArray *bookmarks = tl_bookmark_list_new();
    g_autoptr(GArray) views = tl_view_search_run(snapshot, path, true);
    for (guint i = 0; i < views->len; i++) {
        g_autoptr(GArray) edits = tl_stored_view_list_edits(g_array_index(views, TlFoundView, i).file);
        tl_bookmark_list_apply_all(bookmarks, edits);
    }
    return bookmarks;
}

bool tl_stored_bookmarks_add(const TlSnapshot *snapshot, const GArray *bookmarks, GError **error)
{
    TlViewFiles *files = tl_view_files_new();
    g_autoptr(GKeyFile) view = NULL;
    g_array_unref(tl_view_files_open_whole(files, snapshot, &view));
    tl_view_files_add_edits(files, bookmarks);
    GError *failure = NULL;
    tl_view_files_close(files, snapshot, NULL, &failure);
    tl_view_files_free(files);
    if (failure != NULL)
        g_propagate_error(error, failure);
    return failure == NULL;
}
