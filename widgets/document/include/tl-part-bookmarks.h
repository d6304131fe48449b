/* Bookmarks that were set while each file of a capture opened as a trace of its own. */
#pragma once

#include "tl-snapshot.h"

/* Returns: (transfer full): the trace of that file alone, or NULL. */
typedef TlSnapshot *(*TlLoadAloneFunc)(const char *path, void *data);

/* Adds the bookmarks of the files at @paths to the stored view of @whole, which is all of them joined. A view is known
 * only by its trace's events, so each file must be read again; that is done once, and only if it could find any.
 * It blocks. */
void tl_part_bookmarks_adopt(const TlSnapshot *whole, const GPtrArray *paths, TlLoadAloneFunc load, void *data);
