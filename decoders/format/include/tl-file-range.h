/* A look into a file, for telling what it is. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Returns: (transfer full): as many of those bytes as can be read. Only a regular file has any, so it never waits. */
GBytes *tl_file_read_range(const char *path, uint64_t offset, size_t size);
