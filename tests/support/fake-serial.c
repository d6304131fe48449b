/* Preloaded by tests, so that libserialport takes pseudo-terminals for USB ports and never sees a real one.
 *
 * The ports' entries in /sys and /dev are looked up under $FAKE_SERIAL_ROOT instead. A pseudo-terminal has no modem
 * lines, so changes to those are written to the file "lines" there. With $FAKE_SERIAL_NO_LINES the ports have none
 * either, and with $FAKE_SERIAL_TOP_BAUD their driver lowers a rate that is set by number to that one. */
#include <asm/termbits.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static bool is_port(const char *path)
{
    return strncmp(path, "/dev/ttyACM", strlen("/dev/ttyACM")) == 0;
}

static const char *under_root(const char *path)
{
    static _Thread_local char mapped[PATH_MAX];
    snprintf(mapped, sizeof mapped, "%s%s", getenv("FAKE_SERIAL_ROOT"), path);
    return mapped;
}

static const char *map(const char *path)
{
    bool is_faked =
        is_port(path) || strcmp(path, "/dev") == 0 || strncmp(path, "/sys/class/tty", strlen("/sys/class/tty")) == 0;
    return is_faked ? under_root(path) : path;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */

#define MAP_OPEN(function)                                                                                             \
    int function(const char *path, int flags, ...)                                                                     \
    {                                                                                                                  \
        va_list arguments;                                                                                             \
        va_start(arguments, flags);                                                                                    \
        mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;             \
        va_end(arguments);                                                                                             \
        return NEXT(function)(map(path), flags, mode);                                                                 \
    }
MAP_OPEN(open)
MAP_OPEN(open64)

/* What a fortified program calls in place of open(). */
int __open_2(const char *path, int flags);
int __open_2(const char *path, int flags)
{
    return open(path, flags);
}

FILE *fopen(const char *path, const char *mode)
{
    return NEXT(fopen)(map(path), mode);
}

FILE *fopen64(const char *path, const char *mode)
{
    return NEXT(fopen64)(map(path), mode);
}

DIR *opendir(const char *path)
{
    return NEXT(opendir)(map(path));
}

int stat64(const char *path, struct stat64 *status)
{
    return NEXT(stat64)(map(path), status);
}

int lstat(const char *path, struct stat *status)
{
    return NEXT(lstat)(map(path), status);
}

int lstat64(const char *path, struct stat64 *status)
{
    return NEXT(lstat64)(map(path), status);
}

/* Debian 12's libserialport was built against an older C library. */
int __lxstat(int version, const char *path, struct stat *status);
int __lxstat(int version __attribute__((unused)), const char *path, struct stat *status)
{
    return lstat(path, status);
}

ssize_t readlink(const char *path, char *buffer, size_t size)
{
    return NEXT(readlink)(map(path), buffer, size);
}

/* A port's node is a link to its pseudo-terminal, which must not show. */
char *realpath(const char *path, char *resolved)
{
    if (!is_port(path))
        return NEXT(realpath)(path, resolved);
    if (resolved == NULL)
        return strdup(path);
    snprintf(resolved, PATH_MAX, "%s", path);
    return resolved;
}

/* What a fortified libserialport 0.1.2 calls in place of realpath(). */
char *__realpath_chk(const char *path, char *resolved, size_t size);
char *__realpath_chk(const char *path, char *resolved, size_t size __attribute__((unused)))
{
    return realpath(path, resolved);
}

int inotify_add_watch(int fd, const char *path, uint32_t mask)
{
    return NEXT(inotify_add_watch)(fd, map(path), mask);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    int *argument = va_arg(arguments, int *);
    va_end(arguments);
    const char *top_baud = getenv("FAKE_SERIAL_TOP_BAUD");
    if (request == TCSETS2 && top_baud != NULL) {
        struct termios2 mode = *(struct termios2 *)argument;
        speed_t top = strtoul(top_baud, NULL, 10);
        mode.c_ispeed = mode.c_ospeed = mode.c_ospeed < top ? mode.c_ospeed : top;
        return NEXT(ioctl)(fd, request, &mode);
    }
    if (getenv("FAKE_SERIAL_NO_LINES") != NULL)
        return NEXT(ioctl)(fd, request, argument);
    if (request == TIOCMGET) {
        *argument = TIOCM_DTR | TIOCM_RTS;
        return 0;
    }
    if (request != TIOCMBIS && request != TIOCMBIC)
        return NEXT(ioctl)(fd, request, argument);

    FILE *log = fopen(under_root("/lines"), "a");
    const char *level = request == TIOCMBIS ? "on" : "off";
    if (*argument & TIOCM_DTR)
        fprintf(log, "DTR=%s\n", level);
    if (*argument & TIOCM_RTS)
        fprintf(log, "RTS=%s\n", level);
    return fclose(log);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
