/* Reads a file, a folder, an archive or standard input into a snapshot. A file that is one of several stands for them
 * all: see tl-parts.h. It blocks: the window calls it on a thread. */
#pragma once

#include "tl-format.h"

typedef enum {
    TL_CACHING_NONE,
    TL_CACHING_IN_HASTE,   /* for a program that will wait for tl_load_wait_for_cache() */
    TL_CACHING_AT_LEISURE, /* this waits for the disk, which spares a check after the next boot */
} TlCaching;

typedef struct {
    const char *path; /* "-" is standard input */
    const TlOptions *options;
    GCancellable *cancellable;

    /* Called now and then, on the loading thread or one that it waits for. @fraction is negative if it is not known.
     * @snapshot is borrowed, and NULL unless `wants_snapshots`. A later one may start afresh, if the input has to be
     * read again. */
    void (*progress)(TlSnapshot *snapshot, double fraction, void *data);
    void *progress_data;
    bool wants_snapshots;

    TlCaching caching;

    TlInputs *inputs; /* gets each file that belongs to the trace, and those that the options name; may be NULL */

    const char *needed_option; /* set with TL_DECODE_ERROR_NEEDS_OPTION */

    /* Gets the names of an archive's traces, in order and in UTF-8, to be freed with g_free(); may be NULL. If there
     * are several and the option "member" names none of them, that is the needed option. */
    GPtrArray *members;
} TlLoad;

/* Returns: (transfer full): the trace, or NULL with @error set. After a Cancel, a failed read or a limit it is what
 * had been read, with a doubt. The error does not name the file. */
TlSnapshot *tl_load_run(TlLoad *self, GError **error);

/* A large trace is written to the cache after its load has returned. A program that ends before that only loses it. */
void tl_load_wait_for_cache(void);
