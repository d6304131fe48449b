/* The bookmarks that are kept for a trace, for code that has no document open on it. Both functions block. */
#pragma once

#include "tl-painter.h"

/* Returns: (transfer full): TlBookmark, in order of time. @path is the trace's. */
GArray *tl_stored_bookmarks_read(const TlSnapshot *snapshot, const char *path);

/* Adds @bookmarks, which are TlBookmark, to those of that trace. */
bool tl_stored_bookmarks_add(const TlSnapshot *snapshot, const GArray *bookmarks, GError **error);
