/* The file that keeps one trace's view and bookmarks. Several windows may share it, so each writes only its changes. */
#pragma once

#include "tl-painter.h"

#define TL_STORED_VIEW_GROUP "view"

/* In the user's data folder, under a name that comes from the trace's content. */
char *tl_stored_view_dup_path(const TlSnapshot *snapshot);

/* The same while the content is not all known: the name comes from where the trace lies and when it starts. */
char *tl_stored_view_dup_draft_path(const TlSnapshot *snapshot, const char *uri);

/* Returns: (transfer full): all that can be read of it, which may be nothing. */
GKeyFile *tl_stored_view_read(const char *path);

/* The time under that key, within the bounds of all times. */
int64_t tl_stored_view_get_time(GKeyFile *file, const char *group, const char *key);

/* Returns false unless @group is a bookmark. The caller frees its note. */
bool tl_stored_view_get_bookmark(GKeyFile *file, const char *group, TlBookmark *bookmark);

/* Applies @edits, which are TlBookmark with a note of NULL for a removal, and lets @put_view write the rest.
 * A damaged file is first set aside as PATH.damaged. One of a later version is left alone, which is an error. */
bool tl_stored_view_update(const char *path, const GArray *edits, void (*put_view)(GKeyFile *file, void *data),
                           void *data, GError **error);
