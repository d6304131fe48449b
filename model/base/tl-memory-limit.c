#include "tl-memory-limit.h"

#include <glib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static uint64_t read_number(const char *path)
{
    g_autofree char *text = NULL;
    uint64_t number;
    if (!g_file_get_contents(path, &text, NULL, NULL) ||
        !g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, UINT64_MAX, &number, NULL))
        return UINT64_MAX;
    return number;
}

/* A limit on any group above the process's own holds too. */
static uint64_t get_group_limit(void)
{
    uint64_t limit = read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes"); /* in a container, with version 1 */
    g_autofree char *text = NULL;
    char *group = g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ? strstr(text, "0::/") : NULL;
    if (group == NULL)
        return limit;
    group += strlen("0::");
    for (char *end = group + strcspn(group, "\n"); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_build_filename("/sys/fs/cgroup", group, "memory.max", NULL);
        uint64_t own = read_number(path);
        limit = MIN(limit, own);
    }
    return limit;
}

uint64_t tl_memory_get_limit(void)
{
    const char *given = g_getenv("TRACELANE_MEMORY_MIB");
    uint64_t mebibytes;
    if (given != NULL && g_ascii_string_to_unsigned(given, 10, 0, UINT32_MAX, &mebibytes, NULL))
        return mebibytes << 20;

    uint64_t allowed = get_group_limit();
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0)
        allowed = MIN(allowed, data.rlim_cur);
    return MIN(allowed / 2, (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 4);
}
