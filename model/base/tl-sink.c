/* g_file_replace() will not do: it overwrites in place when the file has links or its folder is not writable, and it
 * creates a new file under its final name at once. */
#include "tl-sink.h"

#include "tl-inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    NEW_FILE_MODE = 0666,
};

struct TlSink {
    GString *buffer;
    int fd;
    int failure;                /* the first errno */
    char *final_path, *staging; /* NULL unless the output is a file */
    bool is_staging_named;
};

static bool refuse(GError **error, int code)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "%s.", g_strerror(code));
    return false;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Where the file system allows it, the file has no name until it is whole, so not even a kill leaves it behind. */
static int open_staging(TlSink *self, const char *path)
{
    self->final_path = tl_path_dup_link_target(path);
    g_autofree char *folder = g_path_get_dirname(self->final_path);
    g_autofree char *unique = g_uuid_string_random();
    self->staging = g_strdup_printf("%s/.tracelane-%s", folder, unique);
    int fd = access("/proc/self/fd", X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE) : -1;
    if (fd < 0) {
        fd = open(self->staging, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
        self->is_staging_named = fd >= 0;
    }
    return fd;
}

/* @old is what the path names now, if anything. Returns -1 with errno set. */
static int open_output(TlSink *self, const char *path, const struct stat *old)
{
    struct stat standard;
    if (strcmp(path, "-") == 0 || (old != NULL && fstat(STDOUT_FILENO, &standard) == 0 && is_same(old, &standard)))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (old == NULL)
        return open_staging(self, path);
    if (!S_ISREG(old->st_mode))
        return open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    int fd = access(path, W_OK) == 0 ? open_staging(self, path) : -1;
    if (fd >= 0)
        fchmod(fd, old->st_mode & ACCESSPERMS); /* some file systems have no modes */
    return fd;
}

static TlSink *open_unchecked(const char *path, GError **error)
{
    struct stat old;
    bool exists = (strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) == 0;
    if (!exists && errno != ENOENT) {
        refuse(error, errno);
        return NULL;
    }
    g_autoptr(TlSink) self = g_new0(TlSink, 1);
    self->buffer = g_string_new(NULL);
    self->fd = open_output(self, path, exists ? &old : NULL);
    return self->fd >= 0 || refuse(error, errno) ? g_steal_pointer(&self) : NULL;
}

TlSink *tl_sink_open(const char *path, GError **error)
{
    if (path == NULL) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, _("Choose a folder on this computer."));
        return NULL;
    }
    return tl_inputs_check_output(path, error) ? open_unchecked(path, error) : NULL;
}

void tl_sink_free(TlSink *self)
{
    if (self->fd >= 0)
        close(self->fd);
    if (self->is_staging_named)
        unlink(self->staging);
    g_free(self->staging);
    g_free(self->final_path);
    g_string_free(self->buffer, TRUE);
    g_free(self);
}

GString *tl_sink_get_buffer(TlSink *self)
{
    return self->buffer;
}

static void flush(TlSink *self)
{
    for (size_t done = 0; done < self->buffer->len && self->failure == 0;) {
        ssize_t size = write(self->fd, self->buffer->str + done, self->buffer->len - done);
        if (size >= 0)
            done += size;
        else if (errno != EINTR)
            self->failure = errno;
    }
    g_string_truncate(self->buffer, 0);
}

bool tl_sink_drain(TlSink *self)
{
    if (self->buffer->len >= CHUNK_SIZE)
        flush(self);
    return self->failure == 0;
}

/* Returns false with errno set. */
static bool put_in_place(TlSink *self)
{
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", self->fd);
    if (fsync(self->fd) != 0 ||
        (!self->is_staging_named && linkat(AT_FDCWD, handle, AT_FDCWD, self->staging, AT_SYMLINK_FOLLOW) != 0))
        return false;
    self->is_staging_named = rename(self->staging, self->final_path) != 0;
    return !self->is_staging_named;
}

bool tl_sink_commit(TlSink *self, GError **error)
{
    flush(self);
    if (self->failure != 0)
        return refuse(error, self->failure);
    return self->final_path == NULL || put_in_place(self) || refuse(error, errno);
}

static bool save(TlSink *self, const void *data, size_t size, GError **error)
{
    g_string_append_len(self->buffer, data, (gssize)size);
    return tl_sink_commit(self, error);
}

bool tl_sink_save(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(TlSink) self = tl_sink_open(path, error);
    return self != NULL && save(self, data, size, error);
}

bool tl_sink_save_own(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(TlSink) self = open_unchecked(path, error);
    return self != NULL && save(self, data, size, error);
}
