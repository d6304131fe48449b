#include "tl-capture-file.h"

#include "tl-gaps.h"
#include "tl-inputs.h"
#include "tl-moments.h"
#include "tl-parts.h"
#include "tl-registry.h"
#include "tl-time.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 256 << 10, /* tells a file's format */
};

static char *dup_numbered(const char *path, unsigned number)
{
    g_autofree char *ending = g_strdup_printf("-%u", number);
    return tl_path_dup_with_ending(path, ending);
}

static void explain(const char *path, int number, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    if (number == EEXIST)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                    _("“%s” exists already. Choose another name, or give --force to replace it."), name);
    else if (number == EWOULDBLOCK)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_BUSY, _("Another capture is writing “%s”."), name);
    else if (number == ENOSPC || number == EDQUOT || number == EFBIG)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                    _("The disk is full, so recording has stopped. What was written is kept in “%s”."), name);
    else
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(number), _("Could not write “%s”: %s."), name,
                    g_strerror(number));
}

static TlCaptureFile *create(const char *path, unsigned number, TlIfExists if_exists, GError **error)
{
    int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | (if_exists != TL_IF_EXISTS_REPLACE ? O_EXCL : 0);
    g_autofree char *name = number > 1 ? dup_numbered(path, number) : g_strdup(path);
    int fd;
    while ((fd = open(name, flags, 0666)) < 0 && errno == EEXIST && if_exists == TL_IF_EXISTS_NUMBER) {
        g_free(name);
        name = dup_numbered(path, ++number);
    }
    struct stat status;
    if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) || ftruncate(fd, 0) < 0 ||
        fstat(fd, &status) < 0) {
        explain(name, errno, error);
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    tl_capture_file_delete_side_files(name);
    TlCaptureFile *self = g_new(TlCaptureFile, 1);
    *self = (TlCaptureFile){ .path = g_steal_pointer(&name),
                             .former_paths = g_ptr_array_new_with_free_func(g_free),
                             .fd = fd,
                             .gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                             .silences = g_array_new(FALSE, FALSE, sizeof(TlSilence)),
                             .number = number,
                             .device = status.st_dev,
                             .inode = status.st_ino,
                             .label = tl_part_label_make(),
                             .start_ns = TL_TIME_MIN };
    return self;
}

TlCaptureFile *tl_capture_file_new(const char *path, TlIfExists if_exists, GError **error)
{
    struct stat status;
    if (if_exists != TL_IF_EXISTS_NUMBER && stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        g_autofree char *shown = g_filename_display_name(path);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                    _("Could not write “%s”: the output must be a regular file, or “-” for standard output."), shown);
        return NULL;
    }
    TlCaptureFile *self = create(path, 1, if_exists, error);
    /* An earlier capture's later files may hold the very same stream. Only the label then keeps them apart. */
    if (self != NULL && tl_parts_has_later_names(self->path))
        tl_part_label_write(&self->label, self->path, NULL);
    return self;
}

void tl_capture_file_close(TlCaptureFile *self)
{
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
    g_clear_pointer(&self->preamble, g_bytes_unref);
}

void tl_capture_file_free(TlCaptureFile *self)
{
    tl_capture_file_close(self);
    g_array_unref(self->gaps);
    g_array_unref(self->silences);
    g_ptr_array_unref(self->former_paths);
    g_free(self->path);
    g_free(self);
}

size_t tl_capture_file_write(TlCaptureFile *self, const uint8_t *data, size_t size, GError **error)
{
    size_t done = 0;
    while (done < size) {
        ssize_t n_written = write(self->fd, data + done, size - done);
        if (n_written < 0 && errno != EINTR) {
            explain(self->path, errno, error);
            break;
        }
        done += MAX(n_written, 0);
    }
    return done;
}

size_t tl_capture_file_mark(TlCaptureFile *self, TlMark mark, GError **error)
{
    uint8_t *data = g_malloc(HEAD_SIZE);
    g_autoptr(GBytes) head = g_bytes_new_take(data, tl_capture_file_read(self, 0, data, HEAD_SIZE));
    const TlFormat *format = tl_registry_match_head(&(TlHead){ data, g_bytes_get_size(head), true, true }, NULL).format;
    uint8_t last_byte;
    if (self->size == 0 || format == NULL || format->parts == NULL || format->parts->dup_mark == NULL ||
        tl_capture_file_read(self, self->size - 1, &last_byte, 1) == 0)
        return 0;
    g_autoptr(GBytes) text = format->parts->dup_mark(mark, head, self->size, last_byte);
    return tl_capture_file_write(self, g_bytes_get_data(text, NULL), g_bytes_get_size(text), error);
}

size_t tl_capture_file_read(const TlCaptureFile *self, uint64_t offset, uint8_t *buffer, size_t size)
{
    int fd = self->fd >= 0 ? self->fd : open(self->path, O_RDONLY | O_CLOEXEC);
    ssize_t n_read = fd >= 0 ? pread(fd, buffer, MIN(size, self->size - offset), (off_t)offset) : 0;
    if (fd != self->fd)
        close(fd);
    return MAX(n_read, 0);
}

bool tl_capture_file_read_all(const TlCaptureFile *self, uint64_t offset, uint8_t *buffer, size_t size, GError **error)
{
    if (pread(self->fd, buffer, size, (off_t)offset) == (ssize_t)size)
        return true;
    memset(buffer, 0, size);
    explain(self->path, EIO, error);
    return false;
}

static bool append(TlCaptureFile *self, const uint8_t *data, size_t size, GError **error)
{
    self->size += size;
    return tl_capture_file_write(self, data, size, error) == size;
}

static bool append_from(TlCaptureFile *self, const TlCaptureFile *source, uint64_t start, uint64_t end, GError **error)
{
    uint8_t buffer[32768];
    for (uint64_t at = start; at < end; at += sizeof buffer) {
        size_t size = MIN(end - at, sizeof buffer);
        if (!tl_capture_file_read_all(source, at, buffer, size, error) || !append(self, buffer, size, error))
            return false;
    }
    return true;
}

static bool store_ending(const TlCaptureFile *self, TlPartEnding ending, GError **error)
{
    TlPartLabel label = self->label;
    label.ending = ending;
    if (self->preamble == NULL)
        return tl_part_label_write(&label, self->path, error);
    g_autoptr(GBytes) preamble = tl_part_label_dup_preamble(&label, self->preamble);
    if (pwrite(self->fd, g_bytes_get_data(preamble, NULL), self->preamble_size, 0) == (ssize_t)self->preamble_size)
        return true;
    explain(self->path, errno, error);
    return false;
}

/* A new recording may be long under way when it is noticed, so it is synced first. What follows a seam is fresh, and a
 * sync at each would hold the reader up. */
static bool end_at(const TlCaptureFile *self, uint64_t offset, const TlCaptureFile *next, GError **error)
{
    if (!store_ending(self, next->preamble != NULL ? TL_PART_GOES_ON : TL_PART_FIRMWARE_CHANGED, error))
        return false;
    if ((next->preamble != NULL || fdatasync(next->fd) == 0) && ftruncate(self->fd, (off_t)offset) == 0)
        return true;
    explain(self->path, errno, error);
    store_ending(self, TL_PART_IS_LAST, NULL);
    return false;
}

static bool begin_at_seam(TlCaptureFile *next, const TlCaptureFile *self, uint64_t offset, GBytes *preamble,
                          GError **error)
{
    next->label = self->label;
    next->label.offset += offset - self->preamble_size;
    if (self->preamble == NULL)
        next->label.first_digest = tl_part_digest(self->path, offset);
    next->preamble = tl_part_label_dup_preamble(&next->label, preamble);
    const uint8_t *data = g_bytes_get_data(next->preamble, &next->preamble_size);
    return append(next, data, next->preamble_size, error);
}

TlCaptureFile *tl_capture_file_split(const TlCaptureFile *self, uint64_t offset, GBytes *preamble,
                                     const char *base_path, GError **error)
{
    TlCaptureFile *next = create(base_path, self->number + 1, TL_IF_EXISTS_NUMBER, error);
    if (next == NULL)
        return NULL;
    next->stream_offset = self->stream_offset + offset - self->preamble_size;
    if ((preamble == NULL || begin_at_seam(next, self, offset, preamble, error)) &&
        append_from(next, self, offset, self->size, error) && end_at(self, offset, next, error))
        return next;
    if (error != NULL && (g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_NO_SPACE) ||
                          g_error_matches(*error, G_FILE_ERROR, G_FILE_ERROR_NOSPC))) {
        g_clear_error(error);
        explain(self->path, ENOSPC, error);
    }
    unlink(next->path);
    tl_capture_file_free(next);
    return NULL;
}

void tl_capture_file_hand_over(TlCaptureFile *self, uint64_t offset, TlCaptureFile *next)
{
    guint n_staying = 0;
    for (guint i = 0; i < self->gaps->len; i++) {
        uint64_t gap = g_array_index(self->gaps, uint64_t, i);
        if (gap <= offset)
            n_staying++;
        else
            g_array_append_vals(next->gaps, &(uint64_t){ gap - offset + next->preamble_size }, 1);
    }
    g_array_set_size(self->gaps, n_staying);
    for (guint i = 0; i < self->silences->len; i++) {
        TlSilence *silence = &g_array_index(self->silences, TlSilence, i);
        silence->offset = MIN(silence->offset, offset);
    }
    self->size = offset;
}

bool tl_capture_file_is_in_place(const TlCaptureFile *self)
{
    struct stat status;
    return stat(self->path, &status) == 0 && status.st_dev == self->device && status.st_ino == self->inode;
}

bool tl_capture_file_check(const TlCaptureFile *self, GError **error)
{
    struct stat status;
    if (fstat(self->fd, &status) < 0 || (uint64_t)status.st_size == self->size)
        return true;
    g_autofree char *name = g_filename_display_name(self->path);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                _("Another program has written into “%s”, so it no longer holds what the board sent. Recording has "
                  "stopped."),
                name);
    return false;
}

bool tl_capture_file_update_copy(const TlCaptureFile *self, uint64_t size, TlCaptureFile *copy, GError **error)
{
    return append_from(copy, self, copy->size, size, error);
}

void tl_capture_file_move_to_copy(TlCaptureFile *self, TlCaptureFile *copy)
{
    g_ptr_array_add(self->former_paths, self->path);
    self->path = g_steal_pointer(&copy->path);
    self->device = copy->device;
    self->inode = copy->inode;
    int old_fd = self->fd;
    self->fd = copy->fd;
    copy->fd = old_fd;
}

void tl_capture_file_discard(TlCaptureFile *self)
{
    struct stat status;
    self->is_discarded = true;
    if (lstat(self->path, &status) == 0 && status.st_dev == self->device && status.st_ino == self->inode &&
        (uint64_t)status.st_size == self->size)
        tl_capture_file_delete(self->path);
}

bool tl_capture_file_is_being_written(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    close(fd);
    return is_locked;
}

void tl_capture_file_delete_side_files(const char *path)
{
    tl_gaps_remove(path);
    tl_moments_remove(path);
    tl_part_label_remove(path);
}

void tl_capture_file_delete(const char *path)
{
    tl_capture_file_delete_side_files(path);
    unlink(path);
}
