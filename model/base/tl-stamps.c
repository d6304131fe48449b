#include "tl-stamps.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)
#define COARSEST_TICK_NS (2 * SECOND_NS) /* that of FAT */

enum {
    MOST_FILES = 200000,
};

typedef struct {
    GChecksum *sum;
    int64_t since_ns;
    bool is_unsettled;
    GQueue waiting; /* paths */
    unsigned n_files;
} Stamps;

static int64_t to_ns(struct timespec time)
{
    return CLAMP(time.tv_sec, -INT64_MAX / SECOND_NS / 2, INT64_MAX / SECOND_NS / 2) * SECOND_NS + time.tv_nsec;
}

int64_t tl_stamps_get_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return to_ns(now);
}

static void check_age(Stamps *self, const struct stat *status)
{
    self->is_unsettled |= to_ns(status->st_ctim) +
                              (status->st_mtim.tv_nsec == 0 && status->st_ctim.tv_nsec == 0 ? COARSEST_TICK_NS : 0) >=
                          self->since_ns;
}

/* A folder's own times are no part of the digest, since files that have nothing to do with the trace move them. */
static void add_folder(Stamps *self, const char *path, const char *pattern)
{
    struct dirent **files;
    int n_files = scandir(path, &files, NULL, versionsort);
    for (int i = 0; i < n_files; i++) {
        const char *name = files[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && fnmatch(pattern, name, 0) == 0) {
            g_checksum_update(self->sum, (const guchar *)name, (gssize)strlen(name) + 1);
            g_queue_push_tail(&self->waiting, g_build_filename(path, name, NULL));
            self->n_files++;
        }
        free(files[i]);
    }
    if (n_files >= 0)
        free(files);
    struct stat status;
    if (stat(path, &status) == 0)
        check_age(self, &status);
}

/* A write through a mapping may move no time. The kernel refuses a lease while any program could write, but says so
 * only to the file's owner. File systems of the network refuse it for reasons of their own. */
static bool is_open_for_writing(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct statfs disk = { 0 };
    fstatfs(fd, &disk);
    uint32_t type = disk.f_type;
    bool is_remote = type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
    /* A writer that comes just now breaks the lease by a signal, and this one is ignored. */
    bool is_open =
        !is_remote && fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(fd);
    return is_open;
}

static void add_file(Stamps *self, const char *path, bool enters_folder)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int64_t stamp[5] = { exists ? status.st_mode : 0 };
    if (exists && !S_ISDIR(status.st_mode)) {
        check_age(self, &status);
        self->is_unsettled |= S_ISREG(status.st_mode) && is_open_for_writing(path);
        stamp[1] = (int64_t)status.st_ino;
        stamp[2] = status.st_size;
        stamp[3] = to_ns(status.st_mtim);
        stamp[4] = to_ns(status.st_ctim);
    }
    g_checksum_update(self->sum, (const guchar *)stamp, sizeof stamp);
    if (exists && S_ISDIR(status.st_mode) && enters_folder)
        add_folder(self, path, "*");
}

char *tl_stamps_dup_digest(GVariant *places, int64_t since_ns)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    Stamps self = { sum, since_ns };
    GVariantIter each;
    g_variant_iter_init(&each, places);
    for (const char *path, *pattern; g_variant_iter_next(&each, "(u^&ay^&ay)", NULL, &path, &pattern);) {
        if (pattern[0] != '\0')
            add_folder(&self, path, pattern);
        else
            add_file(&self, path, true);
        while (self.waiting.length > 0 && self.n_files <= MOST_FILES) {
            g_autofree char *member = g_queue_pop_head(&self.waiting);
            add_file(&self, member, pattern[0] == '\0');
        }
    }
    g_queue_clear_full(&self.waiting, g_free);
    return self.is_unsettled || self.n_files > MOST_FILES ? NULL : g_strdup(g_checksum_get_string(sum));
}
