/* Finds a recorder's buffer in a halted target, and copies it. All that is particular to a recorder is in its format's
 * TlBufferFormat. */
#pragma once

#include "tl-target-reader.h"

#include "tl-format.h"
#include "tl-symbols.h"

/* Where to look: at the program's symbols, or without those in a range. */
typedef struct {
    TlSymbols *symbols;
    uint64_t address, size;
} TlBufferClues;

typedef struct {
    const TlFormat *format;
    uint64_t address, size; /* as the format's `copy` takes them */
    GByteArray *file;       /* made by the caller */
} TlBufferCopy;

/* Fails unless the program has the symbol of any recorder. @path is for the message. */
bool tl_buffer_check_symbols(const TlSymbols *symbols, const char *path, GError **error);

/* Reads the buffer that is whole, and then reads it again to prove that it did not change meanwhile. */
bool tl_buffer_search(TlTargetReader *reader, const TlBufferClues *clues, TlBufferCopy *copy, GError **error);
