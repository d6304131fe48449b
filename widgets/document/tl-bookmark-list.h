/* Arrays of TlBookmark that own their notes. One holds either bookmarks, in order of time; or edits, in the order in
 * which they were made. An edit without a note is a removal. */
#pragma once

#include "tl-painter.h"

GArray *tl_bookmark_list_new(void);

/* Appends copies. */
void tl_bookmark_list_append(GArray *edits, const GArray *more);

void tl_bookmark_list_apply(GArray *bookmarks, const TlBookmark *edit);
void tl_bookmark_list_apply_all(GArray *bookmarks, const GArray *edits);

/* Returns whether @range has a bookmark. @index is its place, or where it would go. */
bool tl_bookmark_list_find(const GArray *bookmarks, TlRange range, guint *index);
