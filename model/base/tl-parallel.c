#include "tl-parallel.h"

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 16,
};

typedef struct {
    size_t n_jobs;
    void (*func)(size_t index, void *data);
    void *data;
    atomic_size_t n_taken;
} Jobs;

unsigned tl_parallel_count_cores(void)
{
    const char *given = g_getenv("TRACELANE_THREADS");
    guint64 count;
    cpu_set_t cores;
    if (given == NULL || !g_ascii_string_to_unsigned(given, 10, 1, G_MAXUINT, &count, NULL))
        count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : MOST_THREADS;
    return MIN(count, MOST_THREADS);
}

static void *work(void *data)
{
    Jobs *jobs = data;
    for (size_t index; (index = jobs->n_taken++) < jobs->n_jobs;)
        jobs->func(index, jobs->data);
    return NULL;
}

void tl_parallel_run(size_t n_jobs, unsigned n_threads, void (*func)(size_t index, void *data), void *data)
{
    Jobs jobs = { n_jobs, func, data };
    GThread *helpers[MOST_THREADS];
    size_t n_helpers = 0, n_wanted = MIN(n_jobs, MIN(n_threads, MOST_THREADS));
    while (n_helpers + 1 < n_wanted && (helpers[n_helpers] = g_thread_try_new("helper", work, &jobs, NULL)) != NULL)
        n_helpers++;
    work(&jobs);
    while (n_helpers > 0)
        g_thread_join(helpers[--n_helpers]);
}
