#include "tl-failing-writes.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static atomic_long n_left;
static atomic_bool is_lasting, has_failed, is_half_written;

void tl_fail_write(long number, bool stays_full)
{
    n_left = number;
    is_lasting = stays_full;
    has_failed = is_half_written = false;
}

bool tl_has_write_failed(void)
{
    return has_failed;
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *text = getenv("FAIL_WRITE");
    char *end = NULL;
    long number = text != NULL ? strtol(text, &end, 10) : 0;
    tl_fail_write(number, end != NULL && *end == '+');
}

static bool is_file(int fd)
{
    struct stat status;
    return fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

static bool fails(bool needs_room)
{
    bool is_due = --n_left == 0;
    if (is_due && getenv("FAIL_WRITE") != NULL)
        fputs("a write was made to fail\n", stderr);
    if (!is_due && !(has_failed && is_lasting && needs_room))
        return false;
    has_failed = true;
    errno = ENOSPC;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved */

ssize_t write(int fd, const void *data, size_t size)
{
    if (!is_file(fd))
        return NEXT(write)(fd, data, size);
    if (atomic_exchange(&is_half_written, false)) {
        errno = ENOSPC;
        return -1;
    }
    bool was_sound = !has_failed;
    if (!fails(true))
        return NEXT(write)(fd, data, size);
    is_half_written = was_sound && size > 1;
    return is_half_written ? NEXT(write)(fd, data, size / 2) : -1;
}

int fsync(int fd)
{
    return is_file(fd) && fails(false) ? -1 : 0;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int ftruncate64(int fd, off64_t size)
{
    return is_file(fd) && fails(false) ? -1 : NEXT(ftruncate64)(fd, size);
}

int rename(const char *from, const char *to)
{
    return fails(false) ? -1 : NEXT(rename)(from, to);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return fails(true) ? -1 : NEXT(linkat)(from_folder, from, to_folder, to, flags);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
