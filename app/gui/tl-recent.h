/* The traces that were opened lately, kept in the desktop's own list. */
#pragma once

#include <gtk/gtk.h>

void tl_recent_add(GFile *file);

/* Returns: (transfer full): the GFile of each, newest first. */
GPtrArray *tl_recent_list(void);

/* Returns: (transfer full): the first few of @files that still exist. It waits for their drives. */
GPtrArray *tl_recent_dup_existing(const GPtrArray *files);

/* Returns: (transfer full): a file's name, or its folder with ~ for home, safe to show on one line. */
char *tl_file_dup_title(GFile *file);
char *tl_file_dup_folder_title(GFile *file);
