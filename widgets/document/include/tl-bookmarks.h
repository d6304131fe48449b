/* A document's bookmarks. A range has at most one. */
#pragma once

#include "tl-painter.h"

#include <glib-object.h>

#define TL_TYPE_BOOKMARKS (tl_bookmarks_get_type())
G_DECLARE_FINAL_TYPE(TlBookmarks, tl_bookmarks, TL, BOOKMARKS, GObject)

/* In order of time. */
const TlBookmark *tl_bookmarks_get_all(TlBookmarks *self, size_t *n_bookmarks);

/* A note of NULL means no bookmark. */
const char *tl_bookmarks_get_note(TlBookmarks *self, TlRange range);
void tl_bookmarks_set_note(TlBookmarks *self, TlRange range, const char *note);

/* For the store. Returns: (transfer full): the edits since it last asked, each a TlBookmark as it was set. */
GArray *tl_bookmarks_take_edits(TlBookmarks *self);

/* For the store. Shows the TlBookmark of @stored, which may be NULL, with the edits that it has not taken on top. */
void tl_bookmarks_restore(TlBookmarks *self, const GArray *stored);
