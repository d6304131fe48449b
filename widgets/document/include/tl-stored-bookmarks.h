/* The bookmarks that are kept for a trace, for code that has no document open on it. It blocks. */
#pragma once

#include "tl-painter.h"

/* Returns: (transfer full): TlBookmark, in order of time. @path is the trace's. */
GArray *tl_stored_bookmarks_read(const TlSnapshot *snapshot, const char *path);
