/* Which bytes of which files make up one trace. tl-parts.h finds them. */
#pragma once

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
    bool are_listed;        /* by their format; otherwise they are pieces of one stream */
    TlPartEnding ending;    /* of the last */
    bool goes_on_unread;    /* the one file is read alone, and is not known to be its capture's last */
    char *unproven_path;    /* a file that may be a later part, though its bytes do not prove that; or NULL */
    GHashTable *real_paths; /* private */
} TlParts;

static inline TlPart *tl_parts_get(const TlParts *self, size_t index)
{
    return &g_array_index(self->files, TlPart, index);
}
