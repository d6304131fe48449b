/* Reads one thread’s records, from chunk to chunk, through a small buffer of its own. */
#pragma once

#include "tl-litl-file.h"

typedef enum {
    TL_LITL_REGULAR, /* words; released versions of LiTL drop nearly all of them */
    TL_LITL_RAW,     /* text */
    TL_LITL_PACKED,  /* C arguments, back to back */
} TlLitlType;

typedef struct {
    uint64_t offset, size; /* in the file */
    uint64_t time;         /* as it is stored */
    uint32_t code;
    TlLitlType type;
    TlCursor payload; /* at most its first TL_EVENT_MAX_TEXT bytes; valid until the next record is read */
} TlLitlRecord;

typedef struct {
    TlLitlFile *file;
    uint64_t base;
    uint64_t position; /* of the next record, or of the damage */
    TlLitlRecord record;
    const char *damage; /* translated: why the records stopped early, or NULL */

    uint8_t *buffer;
    size_t capacity, n_buffered;
    uint64_t buffer_offset;
} TlLitlReader;

/* The buffer grows past @buffer_size only for a record that needs it. */
void tl_litl_reader_init(TlLitlReader *self, TlLitlFile *file, uint64_t base, uint64_t start, size_t buffer_size);
void tl_litl_reader_clear(TlLitlReader *self);

/* Reads `record`. After it has returned false, it must not be called again. */
bool tl_litl_reader_next(TlLitlReader *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlLitlReader, tl_litl_reader_clear)
