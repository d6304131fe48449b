/* Reads the files of a trace’s folder, where anything may lie. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Opens a regular file to read. For anything else, such as a pipe that would block, it gives -1. */
int tl_ctf_open_file(const char *path, uint64_t *size);

/* Returns how many bytes of a regular file’s start there are, up to @size. */
size_t tl_ctf_read_start(const char *path, void *buffer, size_t size);
