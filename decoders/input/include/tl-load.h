/* Reads a file, a folder or standard input into a snapshot. It blocks: the window calls it on a thread. */
#pragma once

#include "tl-format.h"

/* The next bytes of a file that is still being written. */
typedef struct {
    uint64_t end; /* the offset up to which the file may be read */
    bool ends_in_gap, is_last;
} TlStretch;

/* How far a load has come in such a file. */
typedef struct {
    TlDecoding *decoding;   /* NULL once a limit has ended the decoding */
    const TlFormat *format; /* NULL until it is known */
    uint64_t offset;
    size_t n_gaps;
} TlReading;

typedef struct {
    const char *path; /* "-" is standard input */
    const TlOptions *options;
    GCancellable *cancellable;

    /* Called now and then on the loading thread. @fraction is negative if it is not known. @snapshot is borrowed, and
     * NULL unless `wants_snapshots`. A later one may start afresh, if the input has to be read again. */
    void (*progress)(TlSnapshot *snapshot, double fraction, void *data);
    void *progress_data;
    bool wants_snapshots;

    /* For a file that is still growing: waits until there is more to read, or briefly. */
    TlStretch (*follow)(const TlReading *reading, void *data);
    void *follow_data;

    TlInputs *inputs; /* gets each file that belongs to the trace, and those that the options name; may be NULL */

    const char *needed_option;      /* set with TL_DECODE_ERROR_NEEDS_OPTION */
    uint64_t next_recording_offset; /* where a followed load ended because another recording begins, or 0 */
} TlLoad;

/* Returns: (transfer full): the trace, or NULL with @error set. After a Cancel, a failed read or a limit it is what
 * had been read, with a doubt. The error does not name the file. */
TlSnapshot *tl_load_run(TlLoad *self, GError **error);
