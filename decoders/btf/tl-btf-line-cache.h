/* Remembers what recent lines meant. Most lines of a long trace differ from an earlier one only in their time, and
 * those then need no splitting and no look-up of names. A zeroed struct is empty. */
#pragma once

#include "tl-btf-system.h"

enum {
    TL_BTF_CACHE_BITS = 11,
    TL_BTF_MAX_CACHED_SIZE = 72,
};

typedef struct {
    uint64_t generation;
    size_t size;
    char text[TL_BTF_MAX_CACHED_SIZE]; /* the line after its time */
    TlBtfBody body;
} TlBtfCachedLine;

typedef struct {
    uint64_t generation;
    TlBtfCachedLine slots[1 << TL_BTF_CACHE_BITS];
} TlBtfLineCache;

/* The one slot that can hold @text, or NULL for a text that none can. A collision costs only the short cut. */
static inline TlBtfCachedLine *tl_btf_line_cache_get_slot(TlBtfLineCache *self, TlSlice text)
{
    const uint64_t factor = 0x9e3779b97f4a7c15;
    if (text.size < 8 || text.size > TL_BTF_MAX_CACHED_SIZE)
        return NULL;
    uint64_t hash = tl_load_word(text.data + text.size - 8);
    for (size_t i = 0; i + 8 < text.size; i += 8)
        hash = (hash << 21 | hash >> 43) + tl_load_word(text.data + i);
    return &self->slots[(hash ^ hash >> 32) * factor >> (64 - TL_BTF_CACHE_BITS)];
}

static inline bool tl_btf_line_cache_match(const TlBtfLineCache *self, const TlBtfCachedLine *slot, TlSlice text)
{
    return slot->size == text.size && slot->generation == self->generation &&
           memcmp(slot->text, text.data, text.size) == 0;
}

static inline void tl_btf_line_cache_store(const TlBtfLineCache *self, TlBtfCachedLine *slot, TlSlice text,
                                           const TlBtfBody *body)
{
    slot->generation = self->generation;
    slot->size = text.size;
    memcpy(slot->text, text.data, text.size);
    slot->body = *body;
}

static inline void tl_btf_line_cache_forget(TlBtfLineCache *self)
{
    self->generation++;
}
