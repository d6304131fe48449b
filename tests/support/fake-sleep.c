/* Preloaded by tests, so that the computer seems to have slept: CLOCK_BOOTTIME is ahead by a second for each byte of
 * the file $FAKE_SLEEP_FILE. A size changes at once, where a number in the file could be read half written. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = ((__typeof__(&clock_gettime))dlsym(RTLD_NEXT, "clock_gettime"))(clock, now);
    const char *path = clock == CLOCK_BOOTTIME ? getenv("FAKE_SLEEP_FILE") : NULL;
    struct stat status;
    if (result == 0 && path != NULL && stat(path, &status) == 0)
        now->tv_sec += status.st_size;
    return result;
}
