/* One attempt to read one input: what a decoder is given, and what it can tell the loader. */
#pragma once

#include "tl-builder.h"
#include "tl-inputs.h"
#include "tl-options.h"
#include "tl-seam.h"
#include "tl-sorter.h"

#include <gio/gio.h>

/* An error refuses the whole input. Damage that leaves anything to show is a warning instead. A message is whole
 * sentences that say what is wrong, where, and what to do; it does not name the file. */
#define TL_DECODE_ERROR (tl_decode_error_quark())
typedef enum {
    TL_DECODE_ERROR_UNRECOGNIZED,
    TL_DECODE_ERROR_UNSUPPORTED,
    TL_DECODE_ERROR_DAMAGED,
    TL_DECODE_ERROR_NEEDS_OPTION,
    TL_DECODE_ERROR_LIMIT,    /* the loader keeps what was read, if anything was, and makes this a doubt */
    TL_DECODE_ERROR_NO_ROOM,  /* the same */
    TL_DECODE_ERROR_DISORDER, /* never reaches a user: the loader reads again */
} TlDecodeError;

GQuark tl_decode_error_quark(void);

typedef struct TlSymbols TlSymbols;   /* see decoders/elf */
typedef struct TlUnpacked TlUnpacked; /* see decoders/input */

/* Sees what the decoder is fed, once that has been unpacked and its files joined. */
typedef struct {
    void (*take_bytes)(const uint8_t *data, size_t size, void *user_data);
    void (*take_gap)(void *user_data);
    void *user_data;
} TlTap;

typedef struct TlFormat TlFormat;
typedef struct TlDecoding TlDecoding;
struct TlDecoding {
    TlBuilder *builder;
    const TlOptions *options;
    GCancellable *cancellable;
    TlSymbols *symbols;            /* from the option "elf", or NULL */
    TlSorterBounds order;          /* for tl_sorter_new() */
    uint64_t first_offset;         /* of the first byte that is fed; detection may have passed over some */
    uint64_t dump_address;         /* of the input's first byte in the target, if a dump as text says so; or 0 */
    unsigned wrapper_depth;        /* how many wrappers, such as gzip, lie around the bytes */
    const TlFormat *content;       /* for a wrapper: decodes whatever it unpacks */
    uint64_t n_packed, n_unpacked; /* what went into the outermost, and what came out of them all */
    TlUnpacked *unpacked;          /* takes the members of an archive; with NULL, one is refused */

    bool is_capture; /* one board's output in the order that it came, so a second header means a restart */
    bool lacks_end;  /* the stream went on in a file that is not read */
    bool is_live;    /* the input is still growing */
    /* May be NULL. It becomes that once the stream shows that it cannot be cut. A decoder that has given a seam can
     * be fed on after it has refused some damage, and gives further ones. */
    TlSeamRequest *seams;
    const TlTap *tap; /* may be NULL */

    /* Set by decoders */
    const char *needed_option;      /* with TL_DECODE_ERROR_NEEDS_OPTION */
    uint64_t n_starts;              /* how often the stream has announced a start, by a header */
    bool is_archive;                /* so there are no events, and the trace is among its members */
    bool begins_at_seam;            /* so it is a later part of a capture */
    bool has_silence_mark;          /* see TlMark; any mark also sets `is_capture` */
    uint64_t next_recording_offset; /* where a recording begins that cannot join this one, or 0 */

    /* Set by the loader */
    void (*progress)(TlDecoding *self, double fraction);
    void *progress_data;
    const char *path; /* of the input; may be NULL */
    TlInputs *inputs; /* a format that opens further files notes them here; may be NULL */
    GByteArray *lead; /* gets what the decoder is fed up to its first event; may be NULL */
};

/* A decoder that reads by itself, or works long in one call, calls this every few thousand events. It lets the window
 * see what has been read. @fraction is from 0 to 1, or negative if it is not known.
 * Returns false if the decoder must stop and pass the error on: after a Cancel, or past a limit. */
bool tl_decoding_keep_going(TlDecoding *self, double fraction, GError **error);

/* Sets the error and returns false. */
bool tl_refuse(GError **error, TlDecodeError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Translated: the warning for a preamble that comes after events. */
const char *tl_decoding_get_missing_files_text(void);

/* For a file that says that the trace from which it was saved had that doubt. */
void tl_decoding_inherit_doubt(const TlDecoding *self, TlDoubt doubt);
