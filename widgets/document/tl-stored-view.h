/* The file that keeps one trace's view and bookmarks. Several windows may share it, so each writes only its changes. */
#pragma once

#include "tl-painter.h"

#define TL_STORED_VIEW_GROUP "view"

/* Returns: (transfer full): all that can be read of it, which may be nothing. */
GKeyFile *tl_stored_view_read(const char *path);

/* The time under that key, within the bounds of all times. */
int64_t tl_stored_view_get_time(GKeyFile *file, const char *group, const char *key);

/* Returns false unless @group is a bookmark. The caller frees its note. That is NULL for one that was removed, which is
 * remembered because the view of a shorter trace may still have it. */
bool tl_stored_view_get_bookmark(GKeyFile *file, const char *group, TlBookmark *bookmark);

/* Unless it @replaces, a bookmark or a removal that the file has for that range stays. */
void tl_stored_view_put_bookmark(GKeyFile *file, const TlBookmark *bookmark, bool replaces);

/* Lets @edit change the file under a lock. A damaged file is first set aside as PATH.damaged. One of a later version is
 * left alone, which is an error. */
bool tl_stored_view_update(const char *path, void (*edit)(GKeyFile *file, void *data), void *data, GError **error);
