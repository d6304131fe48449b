/* What is marked on a document's timeline without being stored: one range, the matches of a search, and the trail of
 * the selection. */
#pragma once

#include "tl-painter.h"
#include "tl-selection.h"

#include <glib-object.h>

#define TL_TYPE_HIGHLIGHTS (tl_highlights_get_type())
G_DECLARE_FINAL_TYPE(TlHighlights, tl_highlights, TL, HIGHLIGHTS, GObject)

TlHighlights *tl_highlights_new(TlSelection *selection);

/* For the document. */
void tl_highlights_set_snapshot(TlHighlights *self, TlSnapshot *snapshot, bool is_new_trace);

/* It is found off the main loop, and is NULL until then. If a range is marked after a stage of a chain was selected,
 * and an item of that chain has just that range, the trail is that item's. */
const TlTrail *tl_highlights_get_trail(TlHighlights *self);

/* The mark's note is its length, or NULL while there is no mark. A @range of NULL removes it. */
TlBookmark tl_highlights_get_mark(TlHighlights *self);
void tl_highlights_set_mark(TlHighlights *self, const TlRange *range);

/* Sets a mark that goes when something else is selected. */
void tl_highlights_mark_selection(TlHighlights *self, TlRange range);

/* TlEventMatch, or NULL. They are borrowed until they are set again. */
const TlColumn *tl_highlights_get_matches(TlHighlights *self);
void tl_highlights_set_matches(TlHighlights *self, const TlColumn *matches);
