/* A stretch of a stream as a file of its own: the preamble of a seam, and the recorder's bytes up to a later seam. */
#pragma once

#include "tl-format.h"

typedef struct {
    const char *source_path;
    const TlOptions *options;
    const TlSnapshot *snapshot; /* what that loaded as, with those options */
    TlRange range;              /* the excerpt goes from the last seam before it to the first after it */

    /* The rest is optional. */
    const GArray *bookmarks;  /* TlBookmark, for the excerpt to carry */
    GError **bookmarks_error; /* says why it is saved without some of them */
    GCancellable *cancellable;
    void (*progress)(double fraction, void *data);
    void *progress_data;
} TlExcerpt;

/* The usual extension of such a file; or NULL if that trace is no stream that can be cut. */
const char *tl_excerpt_get_suffix(const TlSnapshot *snapshot, const char *source_path);

/* Blocks, and decodes the source again. A @path of "-" is standard output. The excerpt is first read back, and it is
 * written only if that gives every event of the range at its own time. Returns: (transfer full): its trace, or NULL. */
TlSnapshot *tl_excerpt_save(const TlExcerpt *self, const char *path, GError **error);
