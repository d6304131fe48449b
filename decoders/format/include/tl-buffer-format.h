/* How a recorder keeps its trace in the target's memory, so that a debug server can copy it from there. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    TL_MAX_BUFFER_SIZE = 64 << 20,
};

/* The memory of a halted target. */
typedef struct TlTargetMemory TlTargetMemory;
struct TlTargetMemory {
    /* Appends all of those bytes to @out, or fails. Whoever made the memory keeps the reason. */
    bool (*read)(TlTargetMemory *self, uint64_t address, size_t size, GByteArray *out);
    unsigned pointer_size; /* 0 without an ELF file */
    bool big_endian;       /* known with `pointer_size` */
};

/* Later values say more about where a recorder is. */
typedef enum {
    TL_BUFFER_ABSENT,     /* what lies there is something else */
    TL_BUFFER_UNREADABLE, /* a read has failed */
    TL_BUFFER_EMPTY,      /* the recorder has written no event */
    TL_BUFFER_TOO_LARGE,
    TL_BUFFER_UNENDED, /* its end marker is not where its header says */
    TL_BUFFER_COPIED,
} TlBufferResult;

typedef struct {
    const char *symbol;
    bool is_pointer;  /* the symbol holds the buffer's address, and NULL until the recorder starts */
    size_t most_lead; /* how many bytes may lie between that address and the signature */

    /* The recorder writes it as it starts. A buffer without one is known only by its symbol or its exact range. */
    const char *signature;
    size_t signature_size;

    /* Fills the empty @file with what the format's decoder reads. The same memory must give the same file. @address is
     * that of the signature, if there is one; otherwise @size is that of the symbol or the range. */
    TlBufferResult (*copy)(TlTargetMemory *memory, uint64_t address, uint64_t size, GByteArray *file);

    /* Optional, for a recorder that stops when its buffer is full. */
    bool (*is_full)(const GByteArray *file);
} TlBufferFormat;

static inline bool tl_bytes_are_zero(const uint8_t *data, size_t size)
{
    return size == 0 || (data[0] == 0 && memcmp(data, data + 1, size - 1) == 0);
}
