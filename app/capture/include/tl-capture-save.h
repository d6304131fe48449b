/* Copies a capture to one file, whatever it was cut into. It blocks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* @path is any of its files. The copy gives the same trace as they do, and appears whole or not at all.
 * @is_whole becomes false if some of the files were missing; the copy then shows where. */
bool tl_capture_save(const char *path, const char *new_path, bool *is_whole, GError **error);

/* Returns: (transfer full): @path with "-2" before its extension, or the next number that no file has. */
char *tl_capture_dup_free_path(const char *path);
