/* One file of a capture: the board's bytes, unchanged, after a preamble if it begins at a seam. It is locked for as
 * long as it is being written. */
#pragma once

#include "tl-part-label.h"

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *path;
    GPtrArray *former_paths; /* from before each rescue; others may still point to them */
    int fd;                  /* -1 once it is closed */
    uint64_t size;
    GArray *gaps;     /* the uint64_t sizes at which the connection went down */
    GArray *silences; /* TlSilence */
    unsigned number;  /* in its name; 1 for none */
    uint64_t device, inode;

    size_t recording;
    uint64_t stream_offset; /* how many of the board's bytes came before it */
    size_t preamble_size;
    TlPartLabel label;
    GBytes *preamble;  /* NULL for the first file of a recording, and once it is closed */
    int64_t start_ns;  /* TL_TIME_MIN for the first of a recording */
    bool is_kept;      /* by a trigger */
    const char *doubt; /* why it is kept though none fired: an interned sentence, or NULL */
    bool is_discarded;
} TlCaptureFile;

typedef enum {
    TL_IF_EXISTS_FAIL,
    TL_IF_EXISTS_REPLACE,
    TL_IF_EXISTS_NUMBER, /* "NAME-2.SUFFIX", "NAME-3.SUFFIX" and so on. A capture also takes its format's suffix */
} TlIfExists;

TlCaptureFile *tl_capture_file_new(const char *path, TlIfExists if_exists, GError **error);
void tl_capture_file_close(TlCaptureFile *self);
void tl_capture_file_free(TlCaptureFile *self);

/* Returns how many bytes were written; if not all, @error is set. Leaves `size` to the caller, who may need a lock. */
size_t tl_capture_file_write(TlCaptureFile *self, const uint8_t *data, size_t size, GError **error);

/* Writes the mark if the file's format has such marks, and returns its size, as writing does. From then on it counts
 * as the board's bytes. */
size_t tl_capture_file_mark(TlCaptureFile *self, TlMark mark, GError **error);

/* Returns how many bytes were read. The file may be closed. */
size_t tl_capture_file_read(const TlCaptureFile *self, uint64_t offset, uint8_t *buffer, size_t size);

/* For bytes that have been written to an open file. On failure @buffer is zeroes. */
bool tl_capture_file_read_all(const TlCaptureFile *self, uint64_t offset, uint8_t *buffer, size_t size, GError **error);

/* The place in the file of an offset among all the board's bytes. */
static inline uint64_t tl_capture_file_locate(const TlCaptureFile *self, uint64_t stream_offset)
{
    return stream_offset - self->stream_offset + self->preamble_size;
}

/* Moves the bytes from @offset on to a new file, after @preamble, which may be NULL. Its name is @base_path with the
 * next free number. Both files are labelled. On failure the bytes stay where they are. */
TlCaptureFile *tl_capture_file_split(const TlCaptureFile *self, uint64_t offset, GBytes *preamble,
                                     const char *base_path, GError **error);

/* The rest of a split, for which the caller may need a lock: brings sizes and gaps up to date. Then close the file. */
void tl_capture_file_hand_over(TlCaptureFile *self, uint64_t offset, TlCaptureFile *next);

/* Whether its name still leads to it. */
bool tl_capture_file_is_in_place(const TlCaptureFile *self);

/* Fails with G_IO_ERROR_WRONG_ETAG if another program has written into the open file. */
bool tl_capture_file_check(const TlCaptureFile *self, GError **error);

/* Appends to @copy what it lacks of the first @size bytes. */
bool tl_capture_file_update_copy(const TlCaptureFile *self, uint64_t size, TlCaptureFile *copy, GError **error);

/* Goes on in @copy, which must be up to date. That is left with the old descriptor, and is good only for freeing. */
void tl_capture_file_move_to_copy(TlCaptureFile *self, TlCaptureFile *copy);

/* Deletes a closed file, unless its name has since been given to something else. */
void tl_capture_file_discard(TlCaptureFile *self);

bool tl_capture_file_is_being_written(const char *path);

/* The first deletes the files that belong beside a capture's, and the second that one too. */
void tl_capture_file_delete_side_files(const char *path);
void tl_capture_file_delete(const char *path);
