/* How much memory all traces together may take before they go on in files. */
#pragma once

#include <stdint.h>

/* A quarter of the machine's memory, and at most half of what the process or its control group is allowed. The
 * environment variable TRACELANE_MEMORY_MIB replaces that. */
uint64_t tl_memory_get_limit(void);
