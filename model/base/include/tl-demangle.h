/* The names of C++ functions, as people write them. */
#pragma once

#include <stddef.h>

/* Returns: (transfer full): the readable name, cut after @most_bytes; or NULL if @name is not a mangled one. */
char *tl_demangle(const char *name, size_t most_bytes);
