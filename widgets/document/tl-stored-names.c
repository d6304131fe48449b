#include "tl-stored-names.h"

#include "tl-choices.h"
#include "tl-view-search.h"

TlSnapshot *tl_stored_names_apply(const TlSnapshot *snapshot, const char *path)
{
    g_autoptr(GArray) views = tl_view_search_run(snapshot, path, true);
    g_autoptr(GKeyFile) choices = g_key_file_new();
    for (guint i = 0; i < views->len; i++)
        tl_choices_merge(choices, g_array_index(views, TlFoundView, i).file, true);
    return tl_choices_dup_renamed(choices, snapshot, 1);
}
