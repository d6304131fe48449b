/* One open trace and how it is being looked at. Widgets observe the document, and never each other.
 *
 * Its one signal, "changed", carries the TlChanges that say what. */
#pragma once

#include "tl-item.h"
#include "tl-viewport.h"

#include <glib-object.h>

typedef enum {
    TL_CHANGED_TRACE = 1 << 0,
    TL_CHANGED_LAYOUT = 1 << 1,
    TL_CHANGED_VIEW = 1 << 2,
    TL_CHANGED_SELECTION = 1 << 3, /* or the measured range */
} TlChanges;

#define TL_TYPE_DOCUMENT (tl_document_get_type())
G_DECLARE_FINAL_TYPE(TlDocument, tl_document, TL, DOCUMENT, GObject)

TlDocument *tl_document_new(void);

/* A view of the whole trace stays one as the trace grows. A snapshot of another reading clears the selection. */
void tl_document_set_snapshot(TlDocument *self, TlSnapshot *snapshot);

/* Both are NULL before the first snapshot, and valid until the next change. */
TlSnapshot *tl_document_get_snapshot(TlDocument *self);
const TlLayout *tl_document_get_layout(TlDocument *self);

TlViewport tl_document_get_viewport(TlDocument *self);
void tl_document_set_viewport(TlDocument *self, TlViewport viewport);

/* A @factor above 1 zooms in about @place; while following, about the live edge. */
void tl_document_zoom(TlDocument *self, double factor, double place);

/* The view follows the end of a live trace until it is set to anything else, and again after going to the end. */
void tl_document_set_live(TlDocument *self, bool is_live);
bool tl_document_is_following(TlDocument *self);
void tl_document_go_to_end(TlDocument *self);

/* Goes back to the view before the last move. Moves in quick succession count as one. */
void tl_document_undo_view(TlDocument *self);

/* Where in the view the pointer is, from 0 to 1, or negative if it is elsewhere. Keys zoom about it. */
double tl_document_get_pointer(TlDocument *self);
void tl_document_set_pointer(TlDocument *self, double place);

/* Selecting ends the measuring. */
TlItem tl_document_get_selection(TlDocument *self);
void tl_document_select(TlDocument *self, TlItem item);

bool tl_document_get_measure(TlDocument *self, TlRange *range);
void tl_document_set_measure(TlDocument *self, TlRange range);

void tl_document_set_folded(TlDocument *self, const uint32_t *fold_keys, size_t n_keys, bool folded);
void tl_document_set_filter(TlDocument *self, const char *text);
void tl_document_set_order(TlDocument *self, TlOrder order);
void tl_document_set_only_active(TlDocument *self, bool only_active);
