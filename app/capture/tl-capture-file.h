/* One file of a capture: the board's bytes, unchanged. It is locked for as long as it is being written. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *path;
    int fd; /* -1 once it is closed */
    uint64_t size;
    GArray *gaps;                     /* the uint64_t sizes at which the link went down */
    uint64_t n_events, n_lost_events; /* the most that any reading has found, since a file may be read again */
} TlCaptureFile;

typedef enum {
    TL_IF_EXISTS_FAIL,
    TL_IF_EXISTS_REPLACE,
    TL_IF_EXISTS_NUMBER, /* "name-2.psf", "name-3.psf" and so on */
} TlIfExists;

TlCaptureFile *tl_capture_file_new(const char *path, TlIfExists if_exists, GError **error);
void tl_capture_file_close(TlCaptureFile *self);
void tl_capture_file_free(TlCaptureFile *self);

/* Returns how many bytes were written; if not all, @error is set. Leaves `size` to the caller, who may need a lock. */
size_t tl_capture_file_write(TlCaptureFile *self, const uint8_t *data, size_t size, GError **error);

/* Returns how many bytes were read. The file may be closed. */
size_t tl_capture_file_read(const TlCaptureFile *self, uint64_t offset, uint8_t *buffer, size_t size);

/* Moves the bytes from @offset on to a new file named after @base_path. On failure they stay where they are.
 * Leaves `size` to the caller. */
TlCaptureFile *tl_capture_file_split(TlCaptureFile *self, uint64_t offset, const char *base_path, GError **error);

bool tl_capture_file_is_being_written(const char *path);

/* Both take the list of gaps along. Copying never leaves a part of the file under the new name. */
void tl_capture_file_delete(const char *path);
bool tl_capture_file_copy(const char *path, const char *new_path, GError **error);
