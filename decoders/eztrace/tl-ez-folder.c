#include "tl-ez-folder.h"

static GPtrArray *list(const char *folder, bool (*is_wanted)(const char *path, const void *data), const void *data,
                       guint limit)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && paths->len < limit && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_wanted(path, data))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

GPtrArray *tl_ez_folder_list(const char *folder, bool (*is_wanted)(const char *path, const void *data),
                             const void *data)
{
    return list(folder, is_wanted, data, G_MAXUINT);
}

bool tl_ez_folder_holds(const char *folder, bool (*is_wanted)(const char *path, const void *data), const void *data)
{
    g_autoptr(GPtrArray) paths = list(folder, is_wanted, data, 1);
    return paths->len > 0;
}
