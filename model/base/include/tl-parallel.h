/* Shares out jobs that have nothing to do with each other among the cores. */
#pragma once

#include <stddef.h>

/* Those that the process may use. The environment variable TRACELANE_THREADS replaces that. */
unsigned tl_parallel_count_cores(void);

/* Calls @func once for each index below @n_jobs, on up to @n_threads threads of which this is one. Returns when all
 * are done. */
void tl_parallel_run(size_t n_jobs, unsigned n_threads, void (*func)(size_t index, void *data), void *data);
