/* One open trace and how it is being looked at. Widgets observe the document and its parts, and never each other.
 *
 * Each part has a signal "changed". A new snapshot may change every part, and only the document tells of that, once all
 * parts agree with it: first "replaced", if it is not the same trace grown, so that ids and rows mean something else;
 * and then "changed". */
#pragma once

#include "tl-bookmarks.h"
#include "tl-highlights.h"
#include "tl-lanes.h"
#include "tl-navigator.h"
#include "tl-results.h"
#include "tl-selection.h"
#include "tl-view-store.h"

#define TL_TYPE_DOCUMENT (tl_document_get_type())
G_DECLARE_FINAL_TYPE(TlDocument, tl_document, TL, DOCUMENT, GObject)

/* The fields are read-only. The parts borrow the snapshot, so whoever uses them holds the document. */
struct _TlDocument {
    GObject parent_instance;
    TlSnapshot *snapshot; /* NULL before the first */
    TlNavigator *navigator;
    TlSelection *selection;
    TlLanes *lanes;
    TlBookmarks *bookmarks;
    TlHighlights *highlights;
    TlResults *results;
    TlViewStore *store;
};

TlDocument *tl_document_new(void);

void tl_document_set_snapshot(TlDocument *self, TlSnapshot *snapshot);

/* All but the size and the scrolling, which are the widget's. It is valid until the next change. */
TlScene tl_document_get_scene(TlDocument *self);

/* Calls @func with @observer, for as long as that lives, whenever the document or one of its parts has changed. */
void tl_document_observe_scene(TlDocument *self, GCallback func, void *observer);
