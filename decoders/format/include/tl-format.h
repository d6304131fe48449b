/* What a decoder is: a table of functions. */
#pragma once

#include "tl-buffer-format.h"
#include "tl-decoding.h"
#include "tl-live-format.h"
#include "tl-part-format.h"

/* Any value between these will do; the greatest wins, and then the first in the registry. */
enum {
    TL_MATCH_NONE = 0,
    TL_MATCH_WEAK = 25,   /* counts only when the input has ended, or megabytes have shown nothing better */
    TL_MATCH_LIKELY = 50, /* the same */
    TL_MATCH_SURE = 100,  /* decides at once, so more bytes must never take it back */
};

/* The bytes that have come so far. A probe is asked again as they grow. */
typedef struct {
    const uint8_t *data;
    size_t size;
    bool at_start; /* false after megabytes that no format claimed */
    bool at_end;
} TlHead;

struct TlFormat {
    const char *name;  /* as --input-format and reports give it; NULL for a wrapper around other formats */
    const char *title; /* for people; untranslated */

    /* By content alone. "Mine, but damaged" is a match, so that the decoder can say what is wrong. */
    int (*probe)(const TlHead *head);

    /* For a byte stream. Any division into pieces must give the same trace. */
    void *(*create)(TlDecoding *decoding);
    bool (*feed)(void *decoder, const uint8_t *data, size_t size, GError **error);
    bool (*finish)(void *decoder, GError **error);
    void (*destroy)(void *decoder);
    /* Optional, for a stream whose bytes cannot show that some are missing: the link was down after those fed so far.
     */
    void (*mark_gap)(void *decoder);
    const TlLiveFormat *live;     /* NULL unless boards stream it */
    const TlPartFormat *parts;    /* NULL unless its captures can be cut into several files */
    const TlBufferFormat *buffer; /* NULL unless its recorder can keep a trace in the target's memory */
    /* Optional, for a recorder that writes several files. Returns: (transfer full): all files of the recording that
     * @path is a file or the folder of, in the order in which they make one stream; or NULL. */
    GStrv (*list_files)(const char *path);
    bool (*end_file)(void *decoder, GError **error); /* called between those, since no record spans two */

    /* Or, for folders and for files that need seeking. `probe_path` is asked about a folder, and about a file that no
     * `probe` is sure of, since it may be part of a trace's folder. A stream is opened from a temporary copy. */
    int (*probe_path)(const char *path);
    bool (*open)(TlDecoding *decoding, const char *path, GError **error);
};
