#include "tl-recent.h"

#include "tl-text.h"

#include <string.h>

#define APP_NAME "Tracelane"

enum {
    MOST_LISTED = 8,
};

void tl_recent_add(GFile *file)
{
    g_autofree char *uri = g_file_get_uri(file);
    GtkRecentData data = { .mime_type = (char *)"application/octet-stream",
                           .app_name = (char *)APP_NAME,
                           .app_exec = (char *)"tracelane %f" };
    g_mkdir_with_parents(g_get_user_data_dir(), 0700); /* GTK warns on a new account that lacks it */
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static int compare_newest_first(const void *a, const void *b)
{
    return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                               gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

GPtrArray *tl_recent_list(void)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_object_unref);
    GList *items = g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), compare_newest_first);
    for (GList *item = items; item != NULL; item = item->next)
        if (gtk_recent_info_has_application(item->data, APP_NAME))
            g_ptr_array_add(files, g_file_new_for_uri(gtk_recent_info_get_uri(item->data)));
    g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
    return files;
}

GPtrArray *tl_recent_dup_existing(const GPtrArray *files)
{
    GPtrArray *existing = g_ptr_array_new_with_free_func(g_object_unref);
    for (size_t i = 0; i < files->len && existing->len < MOST_LISTED; i++)
        if (g_file_is_native(files->pdata[i]) && g_file_query_exists(files->pdata[i], NULL))
            g_ptr_array_add(existing, g_object_ref(files->pdata[i]));
    return existing;
}

static char *dup_shown(const char *file_name)
{
    g_autofree char *valid = g_filename_display_name(file_name);
    return tl_text_dup_printable(valid);
}

char *tl_file_dup_title(GFile *file)
{
    g_autofree char *name = g_file_get_basename(file);
    return dup_shown(name != NULL ? name : "");
}

char *tl_file_dup_folder_title(GFile *file)
{
    g_autofree char *whole = g_file_get_parse_name(file);
    g_autofree char *folder = g_path_get_dirname(whole);
    const char *home = g_get_home_dir();
    const char *rest = g_str_has_prefix(folder, home) ? folder + strlen(home) : "x";
    g_autofree char *shortened = rest[0] == '/' || rest[0] == '\0' ? g_strconcat("~", rest, NULL) : g_strdup(folder);
    return dup_shown(shortened);
}
