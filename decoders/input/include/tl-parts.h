/* The files that are one trace: those into which a capture was cut, or those that a recorder wrote for each core.
 * Fed in order to one decoder, they give the stream as it was before it was divided. */
#pragma once

#include "tl-options.h"
#include "tl-part-label.h"

typedef struct {
    char *path;
    uint64_t preamble_size; /* it is fed only if the part follows missing ones */
    uint64_t end;           /* the offset up to which the file is fed, or UINT64_MAX for all that it has */
    bool follows_missing;
} TlPart;

typedef struct {
    GArray *files;       /* TlPart; at least one */
    uint64_t capture_id; /* from the labels, or 0 */
    bool has_preambles;
    TlPartEnding ending;    /* of the last */
    char *unproven_path;    /* a file that may be a later part, though its bytes do not prove that; or NULL */
    GHashTable *real_paths; /* private */
} TlParts;

/* Returns: (transfer full): the trace that @path belongs to. That is @path by itself for anything that is no part of
 * one, and with the option "alone". It looks into the neighbouring files, so call it off the main thread. */
TlParts *tl_parts_find(const char *path, const TlOptions *options);
void tl_parts_free(TlParts *self);

static inline TlPart *tl_parts_get(const TlParts *self, size_t index)
{
    return &g_array_index(self->files, TlPart, index);
}

/* Whether @path leads to one of the parts, or to a file that belongs beside one. */
bool tl_parts_has(TlParts *self, const char *path);

/* Whether a file has a name that a capture to @path would give to a later one, and a preamble. */
bool tl_parts_has_later_names(const char *path);

/* What is appended to a part's name for the files that belong beside it. The list ends with NULL. */
const char *const *tl_parts_get_side_suffixes(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlParts, tl_parts_free)
