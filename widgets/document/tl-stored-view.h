/* The file that keeps one trace's view and bookmarks. Several windows may share it, so each writes only its changes. */
#pragma once

#include "tl-snapshot.h"

#define TL_STORED_VIEW_GROUP "view"

/* Returns: (transfer full): all that can be read of it, which may be nothing. */
GKeyFile *tl_stored_view_read(const char *path);

/* Keeps other processes from updating a view between its reading and its writing. Returns false if one of them holds
 * the lock for longer than an update should take. */
bool tl_stored_view_lock(const char *path, int *lock);
void tl_stored_view_unlock(int lock);

/* A damaged file is first set aside as PATH.damaged. One of a later version must be left alone, which is an error. */
GKeyFile *tl_stored_view_read_for_update(const char *path, GError **error);

bool tl_stored_view_write(const char *path, GKeyFile *file, GError **error);

/* The time under that key, within the bounds of all times. */
int64_t tl_stored_view_get_time(GKeyFile *file, const char *group, const char *key);

/* Returns: (transfer full): its bookmarks, as edits (see tl-bookmark-list.h). Removals are stored too, because the view
 * of a shorter trace may still have the bookmark. */
GArray *tl_stored_view_list_edits(GKeyFile *file);

/* Unless they @replace, a bookmark or a removal that the file has for the same range stays. */
void tl_stored_view_put_edits(GKeyFile *file, const GArray *edits, bool replace);

/* Returns: (transfer full): the TlEntityId of those lanes under @key that the trace has. */
GArray *tl_stored_view_list_lanes(GKeyFile *file, const char *key, const TlSnapshot *snapshot);
void tl_stored_view_put_lanes(GKeyFile *file, const char *key, const TlSnapshot *snapshot, const GList *ids);
