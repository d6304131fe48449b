/* Looks for the files of a trace in a folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns: (transfer full): the paths of the entries of @folder for which @is_wanted holds, in no set order. It is
 * empty if the folder cannot be read. */
GPtrArray *tl_ez_folder_list(const char *folder, bool (*is_wanted)(const char *path, const void *data),
                             const void *data);

/* Whether that list would have an entry. */
bool tl_ez_folder_holds(const char *folder, bool (*is_wanted)(const char *path, const void *data), const void *data);
