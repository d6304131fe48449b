/* Reads the bytes of a trace.dat at any offset, and unpacks the blocks of version 7. */
#pragma once

#include "tl-cursor.h"

#include <zstd.h>

typedef enum {
    TL_FTRACE_UNPACKED,
    TL_FTRACE_ZSTD,
    TL_FTRACE_ZLIB,
} TlFtracePacker;

typedef struct {
    int fd;
    uint64_t size;
    bool big_endian;
    TlFtracePacker packer;
    uint64_t n_unpacked;
    ZSTD_DCtx *zstd;
} TlFtraceFile;

/* Sets errno if it fails. */
bool tl_ftrace_file_open(TlFtraceFile *self, const char *path);
void tl_ftrace_file_close(TlFtraceFile *self);

/* Puts as many of those bytes into @out as can be read, and returns a cursor over them. */
TlCursor tl_ftrace_file_read(const TlFtraceFile *self, uint64_t offset, uint64_t size, GByteArray *out);

/* Reads a block, which begins with its packed and its unpacked size, and moves @offset past it. Returns false if it is
 * damaged or larger than @most_size; @offset is then UINT64_MAX unless a next block may still be found. */
bool tl_ftrace_file_unpack(TlFtraceFile *self, uint64_t *offset, size_t most_size, GByteArray *out);
