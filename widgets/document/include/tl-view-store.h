/* Keeps a document's viewport, lanes and bookmarks on disk, and brings them back. Files are read and written on a
 * thread, so what is restored arrives a moment later. The signal "failed" (const char *reason) says that bookmarks
 * could not be kept, and "restored" that all of a whole trace's view has arrived.
 *
 * It also keeps the user's names for tasks and objects, and the trace's ELF file. After the signal "renamed", whoever
 * gives the document its snapshots gives it one from tl_view_store_dup_renamed(). */
#pragma once

#include "tl-bookmarks.h"
#include "tl-lanes.h"
#include "tl-navigator.h"

#define TL_TYPE_VIEW_STORE (tl_view_store_get_type())
G_DECLARE_FINAL_TYPE(TlViewStore, tl_view_store, TL, VIEW_STORE, GObject)

TlViewStore *tl_view_store_new(TlNavigator *navigator, TlLanes *lanes, TlBookmarks *bookmarks);

/* For the document. It closes a store that is open on a whole trace, unless only the names differ. */
void tl_view_store_set_snapshot(TlViewStore *self, TlSnapshot *snapshot);

/* For the first snapshot of the file at @path. Restores what was bookmarked before that trace was whole, and keeps more
 * such. Later snapshots count as the same trace's until the store is closed. */
void tl_view_store_open_draft(TlViewStore *self, const char *path);

/* Once the trace is whole: restores its view and bookmarks, and keeps them from then on. */
void tl_view_store_open(TlViewStore *self);

/* A blank @name brings the old one back. */
void tl_view_store_rename(TlViewStore *self, TlEntityId id, const char *name);

/* Returns: (transfer full): @snapshot with the user's names. */
TlSnapshot *tl_view_store_dup_renamed(TlViewStore *self, const TlSnapshot *snapshot);

/* The ELF file's absolute path, or NULL for none, and a digest of its bytes. The getter gives both to the caller. */
void tl_view_store_set_symbols(TlViewStore *self, const char *path, const char *digest);
char *tl_view_store_dup_symbols(TlViewStore *self, char **digest);

/* Has what is due written. */
void tl_view_store_close(TlViewStore *self);

/* Runs the main loop until no store is reading or writing. A program calls this before it exits. */
void tl_view_store_wait_for_all(void);
