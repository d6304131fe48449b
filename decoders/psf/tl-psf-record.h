/* One event as the target wrote it: a code and a length, a counter, a timestamp, and up to 15 words. */
#pragma once

#include "tl-psf-header.h"

#include <stddef.h>

enum {
    TL_PSF_N_CODES = 1 << 12,
    TL_PSF_MAX_WORDS = 15,
    TL_PSF_SHORT_PAYLOAD = 16,
};

typedef struct {
    uint64_t offset; /* in the input, for warnings */
    uint32_t timestamp;
    uint16_t code, counter;
    uint8_t core, n_words;
    bool follows_gap;    /* it is its core's first, is out of sequence, or follows damage */
    bool follows_damage; /* on its core; or overwritten records, or a time that is not known */
    uint8_t payload[TL_PSF_MAX_WORDS * 8];
} TlPsfRecord;

typedef void (*TlPsfRecordFunc)(const TlPsfRecord *record, void *data);

/* Counters wrap to 0 after this. With several cores, the high four bits are the core instead. */
static inline unsigned tl_psf_get_counter_mask(const TlPsfHeader *header)
{
    return header->n_cores > 1 ? 0xFFF : 0xFFFF;
}

/* Returns whether the record is whole: its core exists, and the cursor has not overrun. Leaves `offset` alone. */
static inline bool tl_psf_record_read(TlPsfRecord *self, const TlPsfHeader *header, TlCursor *cursor)
{
    unsigned id = tl_cursor_read_uint(cursor, 2);
    unsigned counter = tl_cursor_read_uint(cursor, 2);
    self->code = id % TL_PSF_N_CODES;
    self->n_words = id / TL_PSF_N_CODES;
    self->counter = counter & tl_psf_get_counter_mask(header);
    self->core = (counter - self->counter) >> 12;
    self->timestamp = tl_cursor_read_uint(cursor, 4);
    self->follows_gap = self->follows_damage = false;
    if (self->core >= header->n_cores)
        return false;

    size_t size = self->n_words * header->word_size;
    const uint8_t *payload = tl_cursor_take(cursor, size);
    if (payload != NULL && size <= TL_PSF_SHORT_PAYLOAD && tl_cursor_get_remaining(cursor) >= TL_PSF_SHORT_PAYLOAD)
        memcpy(self->payload, payload, TL_PSF_SHORT_PAYLOAD); /* which needs no call */
    else if (payload != NULL)
        memcpy(self->payload, payload, size);
    return payload != NULL;
}

/* How much of the struct is in use. */
static inline size_t tl_psf_record_get_used_size(const TlPsfRecord *self, const TlPsfHeader *header)
{
    return offsetof(TlPsfRecord, payload) + self->n_words * header->word_size;
}

/* Its low 32 bits. The record must have one. */
static inline uint32_t tl_psf_record_get_first_word(const TlPsfRecord *self, const TlPsfHeader *header)
{
    size_t offset = header->big_endian ? header->word_size - 4 : 0;
    return tl_cursor_read_uint(&(TlCursor){ self->payload + offset, 4, .big_endian = header->big_endian }, 4);
}

static inline void tl_psf_record_get_words(const TlPsfRecord *self, const TlPsfHeader *header, uint64_t *words)
{
    size_t n_words = self->n_words;
    if (header->word_size == 4 && !header->big_endian) {
        for (size_t i = 0; i < n_words; i++)
            words[i] = tl_cursor_read_uint(&(TlCursor){ .data = self->payload + 4 * i, .size = 4 }, 4);
        return;
    }
    TlCursor cursor = { .data = self->payload, .size = sizeof self->payload, .big_endian = header->big_endian };
    for (size_t i = 0; i < n_words; i++)
        words[i] = header->word_size == 4 ? tl_cursor_read_uint(&cursor, 4) : tl_cursor_read_uint(&cursor, 8);
}

/* Returns the place after the number. */
static inline uint8_t *tl_psf_store(uint8_t *bytes, size_t width, uint64_t value, bool big_endian)
{
    for (size_t i = 0; i < width; i++)
        bytes[big_endian ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
    return bytes + width;
}
