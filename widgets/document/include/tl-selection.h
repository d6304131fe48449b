/* A document's selected item, and the range that the user has measured by dragging. */
#pragma once

#include "tl-flows.h"
#include "tl-item.h"
#include "tl-waits.h"

#include <glib-object.h>

#define TL_TYPE_SELECTION (tl_selection_get_type())
G_DECLARE_FINAL_TYPE(TlSelection, tl_selection, TL, SELECTION, GObject)

/* For the document. A new trace clears the selection. */
void tl_selection_set_snapshot(TlSelection *self, const TlSnapshot *snapshot, bool is_new_trace);

TlItem tl_selection_get_item(TlSelection *self);

/* The first drops the measured range, and the second keeps it. */
void tl_selection_set_item(TlSelection *self, TlItem item);
void tl_selection_set_item_within_measure(TlSelection *self, TlItem item);

/* The task, interrupt or object that the item is about, if any. */
TlEntityId tl_selection_get_subject(TlSelection *self);

bool tl_selection_get_measure(TlSelection *self, TlRange *range);
void tl_selection_set_measure(TlSelection *self, TlRange range);

/* The measured range, else that of the item. */
bool tl_selection_get_range(TlSelection *self, TlRange *range);
