/* Which files hold one document's view and bookmarks, and what is still to be written to them. Everything here blocks.
 *
 * A whole trace has a stored view, which all windows on that trace share. Until the trace is whole, or while another
 * process holds the lock on the views, edits go to a draft, which is this document's alone. Whoever next writes the
 * trace's view merges the drafts into it and deletes them. A draft never changes once it is written, so deleting it
 * cannot lose a later edit. */
#pragma once

#include "tl-snapshot.h"

typedef struct TlViewFiles TlViewFiles;

TlViewFiles *tl_view_files_new(void);
void tl_view_files_free(TlViewFiles *self);

/* See tl-bookmark-list.h and tl-choices.h. */
void tl_view_files_add_edits(TlViewFiles *self, const GArray *edits, GKeyFile *choices);

/* Both return: (transfer full): the trace's bookmarks. @view gets its stored view, if it has one. */
GArray *tl_view_files_open_draft(TlViewFiles *self, const TlSnapshot *snapshot, const char *path, bool is_recorded);
GArray *tl_view_files_open_whole(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile **view);

/* Returns: (transfer full): the trace's choices, as the last of those two found them. */
GKeyFile *tl_view_files_dup_choices(const TlViewFiles *self);

/* Whether there is a reason to save even if nothing changes. */
bool tl_view_files_is_due(const TlViewFiles *self);

/* A @view of NULL leaves the stored one as it is. @error is set once for each edit that could not be kept. */
void tl_view_files_save(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile *view, GError **error);

/* Saves a last time. Edits that could not be kept come back if the same trace is opened here again. */
void tl_view_files_close(TlViewFiles *self, const TlSnapshot *snapshot, GKeyFile *view, GError **error);

/* Returns: (transfer full): the bookmarks that the trace itself carries, after the edits of @views, which are
 * TlFoundView. */
GArray *tl_view_files_list_bookmarks(const TlSnapshot *snapshot, const GArray *views);
