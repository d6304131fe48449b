#include "tl-part-bookmarks.h"

#include "tl-bookmark-list.h"
#include "tl-stored-bookmarks.h"
#include "tl-stored-view.h"
#include "tl-view-search.h"

#define DONE_KEY "has-parts-bookmarks"

static bool is_any_bookmark_in(const char *folder, TlRange range)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GKeyFile) file = tl_stored_view_read(path);
        g_autoptr(GArray) edits = tl_stored_view_list_edits(file);
        for (guint i = 0; i < edits->len; i++) {
            TlRange place = g_array_index(edits, TlBookmark, i).range;
            if (place.end_ns >= range.start_ns && place.start_ns <= range.end_ns)
                return true;
        }
    }
    return false;
}

static void collect(GArray *bookmarks, const TlSnapshot *snapshot, const char *path)
{
    g_autoptr(GArray) own = tl_stored_bookmarks_read(snapshot, path);
    tl_bookmark_list_apply_all(bookmarks, own);
}

void tl_part_bookmarks_adopt(const TlSnapshot *whole, const GPtrArray *paths, TlLoadAloneFunc load, void *data)
{
    g_autofree char *view_path = tl_view_search_dup_path(whole);
    g_autofree char *folder = g_path_get_dirname(view_path);
    g_autoptr(GKeyFile) so_far = tl_stored_view_read(view_path);
    if (g_key_file_has_key(so_far, TL_STORED_VIEW_GROUP, DONE_KEY, NULL) || !is_any_bookmark_in(folder, whole->range))
        return;

    g_autoptr(GArray) bookmarks = tl_bookmark_list_new();
    bool has_read_all = true;
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(TlSnapshot) part = load(paths->pdata[i], data);
        has_read_all &= part != NULL;
        if (part != NULL)
            collect(bookmarks, part, paths->pdata[i]);
    }

    int lock = -1;
    if (!tl_stored_view_lock(view_path, &lock))
        return;
    g_autoptr(GKeyFile) file = tl_stored_view_read_for_update(view_path, NULL);
    if (file != NULL) {
        tl_view_search_describe(file, whole);
        tl_stored_view_put_edits(file, bookmarks, false);
        if (has_read_all)
            g_key_file_set_boolean(file, TL_STORED_VIEW_GROUP, DONE_KEY, TRUE);
        tl_stored_view_write(view_path, file, NULL);
    }
    tl_stored_view_unlock(lock);
}
