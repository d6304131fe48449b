/* Walks the pages of one CPU's ring buffer, as the kernel wrote them. A page is a time, a word with the number of bytes
 * that are used, and records. Each of those begins with 5 bits of type or length, and 27 of time since the one before.
 */
#pragma once

#include "tl-ftrace-container.h"

typedef struct {
    /* The record at hand */
    uint64_t time; /* in the clock's own units */
    const uint8_t *data;
    size_t size;

    /* What has happened since the caller last cleared these */
    bool has_lost, is_damaged;
    uint64_t n_lost;
    bool is_cut; /* the file ends before the pages do */

    TlFtraceFile *file;
    const TlFtraceExtent *extent;
    unsigned word_size;
    size_t most_chunk_size;
    uint64_t offset, n_chunks_left;
    GByteArray *chunk; /* some pages */
    size_t page_offset;
    TlCursor page;
} TlFtracePages;

/* @word_size is that of the kernel's long. */
void tl_ftrace_pages_init(TlFtracePages *self, TlFtraceFile *file, const TlFtraceExtent *extent, unsigned word_size,
                          size_t most_chunk_size);
void tl_ftrace_pages_clear(TlFtracePages *self);

/* Moves on to the next record, or returns false at the end. */
bool tl_ftrace_pages_next(TlFtracePages *self);
