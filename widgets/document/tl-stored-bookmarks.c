#include "tl-stored-bookmarks.h"

#include "tl-view-files.h"
#include "tl-view-search.h"

GArray *tl_stored_bookmarks_read(const TlSnapshot *snapshot, const char *path)
{
    g_autoptr(GArray) views = tl_view_search_run(snapshot, path, true);
    return tl_view_files_list_bookmarks(snapshot, views);
}
