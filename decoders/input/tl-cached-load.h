/* One load's dealings with the cache. Its key is of the path, the options, the program and the language. What is kept
 * under that is used only while every file that the load looked at, or looked for, is as it was. */
#pragma once

#include "tl-load.h"
#include "tl-parts.h"

typedef struct TlCachedLoad TlCachedLoad;

/* Call it before anything is decoded. @inputs must have only this load's, and so far those that @load and @parts name.
 * @opener is the format that will open the path by itself, if any. Returns NULL if the cache is off. */
TlCachedLoad *tl_cached_load_new(const TlLoad *load, TlInputs *inputs, const TlParts *parts, const TlFormat *opener);
void tl_cached_load_free(TlCachedLoad *self);

/* Returns: (transfer full): the trace, or NULL. Fills in the inputs and the members as reading would have. */
TlSnapshot *tl_cached_load_recall(TlCachedLoad *self);

/* For a @snapshot that no other thread has yet. If it is worth it, a thread goes on to write it. */
void tl_cached_load_keep(TlCachedLoad *self, TlSnapshot *snapshot, const GPtrArray *members);

void tl_cached_load_wait_for_all(void);

/* A digest of the sources, the translations and the libraries' versions, which the build works out. */
extern const char tl_edition[];

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCachedLoad, tl_cached_load_free)
