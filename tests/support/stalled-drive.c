/* Preloaded by tests, to play a network drive that has stopped answering.
 *
 * For as long as $STALLED_DRIVE is a symbolic link, whoever names a path that begins with its target waits. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static const char *wait_for_drive(const char *path)
{
    const char *link = getenv("STALLED_DRIVE");
    char folder[PATH_MAX];
    for (ssize_t size;
         link != NULL && (size = readlink(link, folder, sizeof folder)) > 0 && strncmp(path, folder, size) == 0;)
        usleep(10000);
    return path;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

int open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return NEXT(open64)(wait_for_drive(path), flags, mode);
}

int stat64(const char *path, struct stat64 *status)
{
    return NEXT(stat64)(wait_for_drive(path), status);
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *status)
{
    return NEXT(statx)(folder, wait_for_drive(path), flags, mask, status);
}

int access(const char *path, int mode)
{
    return NEXT(access)(wait_for_drive(path), mode);
}

int mkdir(const char *path, mode_t mode)
{
    return NEXT(mkdir)(wait_for_drive(path), mode);
}

DIR *opendir(const char *path)
{
    return NEXT(opendir)(wait_for_drive(path));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
