/* What is marked on a document's timeline without being stored: one range, and the matches of a search. */
#pragma once

#include "tl-painter.h"

#include <glib-object.h>

#define TL_TYPE_HIGHLIGHTS (tl_highlights_get_type())
G_DECLARE_FINAL_TYPE(TlHighlights, tl_highlights, TL, HIGHLIGHTS, GObject)

/* The mark's note is its length, or NULL while there is no mark. A @range of NULL removes it. */
TlBookmark tl_highlights_get_mark(TlHighlights *self);
void tl_highlights_set_mark(TlHighlights *self, const TlRange *range);

/* TlEventMatch, or NULL. They are borrowed until they are set again. */
const TlColumn *tl_highlights_get_matches(TlHighlights *self);
void tl_highlights_set_matches(TlHighlights *self, const TlColumn *matches);
