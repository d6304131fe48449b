/* Runs a load on a thread of its own, and brings what it has read to the main loop.
 *
 * "progress" (TlSnapshot *snapshot, double fraction) comes now and then; the snapshot may be NULL, and the fraction
 * negative. "finished" (TlSnapshot *snapshot, GError *error) comes once, with one of the two. */
#pragma once

#include "tl-capture.h"

#define TL_TYPE_LOADER (tl_loader_get_type())
G_DECLARE_FINAL_TYPE(TlLoader, tl_loader, TL, LOADER, GObject)

TlLoader *tl_loader_start(const char *path, const TlOptions *options);
TlLoader *tl_loader_start_following(TlCapture *capture, size_t recording_index, const TlOptions *options);

/* "finished" follows, with what had been read. */
void tl_loader_cancel(TlLoader *self);
bool tl_loader_is_cancelled(TlLoader *self);

/* After a refusal: the option that would let the file be read, or NULL. */
const char *tl_loader_get_needed_option(TlLoader *self);

/* Once it has finished: the names of the traces in the archive, if the file is one. */
GPtrArray *tl_loader_get_members(TlLoader *self);

/* Once a file has been read: the TlMoment that are stored with it. Otherwise NULL. */
GArray *tl_loader_get_moments(TlLoader *self);

/* The files that it reads, which no output replaces while the loader or another reference lasts. */
TlInputs *tl_loader_get_inputs(TlLoader *self);

/* The file that the latest signal's snapshot is of. A capture may be in a later one by now. */
const char *tl_loader_get_path(TlLoader *self);
