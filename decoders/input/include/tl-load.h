/* Reads a file, a folder or standard input into a snapshot. A file that is one of several stands for them all: see
 * tl-parts.h. It blocks: the window calls it on a thread. */
#pragma once

#include "tl-format.h"

typedef struct {
    const char *path; /* "-" is standard input */
    const TlOptions *options;
    GCancellable *cancellable;

    /* Called now and then on the loading thread. @fraction is negative if it is not known. @snapshot is borrowed, and
     * NULL unless `wants_snapshots`. A later one may start afresh, if the input has to be read again. */
    void (*progress)(TlSnapshot *snapshot, double fraction, void *data);
    void *progress_data;
    bool wants_snapshots;

    TlInputs *inputs; /* gets each file that belongs to the trace, and those that the options name; may be NULL */

    const char *needed_option; /* set with TL_DECODE_ERROR_NEEDS_OPTION */
} TlLoad;

/* Returns: (transfer full): the trace, or NULL with @error set. After a Cancel, a failed read or a limit it is what
 * had been read, with a doubt. The error does not name the file. */
TlSnapshot *tl_load_run(TlLoad *self, GError **error);
