/* An append-only array whose items never move. Blocks start at 4 items and double up to 4096.
 *
 * A copy of the struct is a snapshot: later appends write only past its length, and an outgrown directory stays in
 * the arena. Every structure of the index is made of columns, and inherits this. A zeroed column is empty. */
#pragma once

#include "tl-store.h"

#include <stdint.h>

typedef struct {
    char **blocks;
    size_t length;
} TlColumn;

enum {
    TL_COLUMN_FIRST_BITS = 2,
    TL_COLUMN_LAST_BITS = 12,
};

typedef struct {
    size_t block, offset, capacity;
} TlColumnSlot;

static inline TlColumnSlot tl_column_locate(size_t index)
{
    size_t shifted = index + (1U << TL_COLUMN_FIRST_BITS);
    unsigned bits = shifted >> TL_COLUMN_LAST_BITS ? TL_COLUMN_LAST_BITS : 63 - __builtin_clzll(shifted);
    size_t capacity = (size_t)1 << bits;
    return (TlColumnSlot){ bits - TL_COLUMN_FIRST_BITS + (shifted >> bits) - 1, shifted & (capacity - 1), capacity };
}

static inline void *tl_column_get_item(const TlColumn *self, size_t item_size, size_t index)
{
    TlColumnSlot slot = tl_column_locate(index);
    return self->blocks[slot.block] + slot.offset * item_size;
}

/* Returns the new, zeroed item. */
void *tl_column_add_item(TlColumn *self, size_t item_size, TlArena *arena);

#define tl_column_get(self, Type, index) ((const Type *)tl_column_get_item(self, sizeof(Type), index))
#define tl_column_add(self, Type, arena) ((Type *)tl_column_add_item(self, sizeof(Type), arena))

/* Puts @n_items of a column, from the one at @first on, into the store's index; and returns their offset. */
typedef uint64_t (*TlColumnPutFunc)(TlStore *store, const void *items, size_t first, size_t n_items, const void *data);

/* For a column whose struct has been through the store; so are the other structures' functions of this name. It cannot
 * be added to when it comes back. @put is for items that hold a TlOffset, and else NULL. */
void tl_column_store(TlColumn *self, size_t item_size, TlStore *store, TlColumnPutFunc put, const void *data);

/* For items that begin with an int64_t in rising order: how many have one of at most @key. The first @known items
 * are taken to, and the search is quickest when the answer is near there. */
size_t tl_column_count_until(const TlColumn *self, size_t item_size, size_t known, int64_t key);

/* The same for @n_keys rising keys. The searches go in step, so that they wait for memory together.
 * They may fall short by up to @slack times the mean distance between two answers, which spares the steps that are
 * least likely to be in the cache. */
void tl_column_count_until_each(const TlColumn *self, size_t item_size, size_t known, const int64_t *keys,
                                size_t n_keys, double slack, size_t *counts);
