/* The captures that were begun and not ended, so that they can be offered after a crash.
 *
 * Each is a symbolic link in a folder. Several instances share that without a lock, which they could not do with one
 * list in the settings. All of these wait for the disk. */
#pragma once

#include <glib.h>

void tl_unfinished_add(const char *path);
void tl_unfinished_remove(const char *path);

/* Returns: (transfer full): the paths of those that nobody is writing any more. Each is given once. */
GStrv tl_unfinished_take_interrupted(void);
