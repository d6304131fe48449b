/* The files that are one trace: those into which a capture was cut, or those that a recorder wrote for each core.
 * Fed in order to one decoder, they give the stream as it was before it was divided. */
#pragma once

#include "tl-options.h"
#include "tl-part-list.h"

/* Returns: (transfer full): the trace that @path belongs to. That is @path by itself for anything that is no part of
 * one, and with the option "alone". It looks into the neighbouring files, so call it off the main thread. */
TlParts *tl_parts_find(const char *path, const TlOptions *options);
void tl_parts_free(TlParts *self);

/* Whether @path leads to one of the parts, or to a file that belongs beside one. */
bool tl_parts_has(TlParts *self, const char *path);

/* Whether a file has a name that a capture to @path would give to a later one, and a preamble. */
bool tl_parts_has_later_names(const char *path);

/* What is appended to a part's name for the files that belong beside it. The list ends with NULL. */
const char *const *tl_parts_get_side_suffixes(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlParts, tl_parts_free)
