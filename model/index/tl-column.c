#include "tl-column.h"

#include <string.h>

static void add_block(TlColumn *self, size_t block, size_t size, TlArena *arena)
{
    if ((block & (block - 1)) == 0) { /* the directory is full at every power of two */
        char **larger = tl_arena_alloc(arena, MAX(1, 2 * block) * sizeof *larger);
        if (block > 0)
            memcpy(larger, self->blocks, block * sizeof *larger);
        self->blocks = larger;
    }
    self->blocks[block] = tl_arena_alloc(arena, size);
}

void *tl_column_add_item(TlColumn *self, size_t item_size, TlArena *arena)
{
    TlColumnSlot slot = tl_column_locate(self->length++);
    if (slot.offset == 0)
        add_block(self, slot.block, slot.capacity * item_size, arena);
    return self->blocks[slot.block] + slot.offset * item_size;
}

void tl_column_store(TlColumn *self, size_t item_size, TlStore *store, TlColumnPutFunc put, const void *data)
{
    bool is_saving = tl_store_is_saving(store);
    size_t n_blocks = self->length > 0 ? tl_column_locate(self->length - 1).block + 1 : 0;
    if (!is_saving)
        self->blocks = n_blocks > 0 ? tl_arena_alloc(tl_store_get_arena(store), n_blocks * sizeof *self->blocks) : NULL;
    for (size_t block = 0, first = 0; block < n_blocks; block++) {
        size_t n_items = MIN(tl_column_locate(first).capacity, self->length - first);
        uint64_t offset = is_saving ? tl_store_align(store) : 0;
        if (is_saving && put != NULL)
            offset = put(store, self->blocks[block], first, n_items, data);
        else if (is_saving)
            tl_store_put(store, self->blocks[block], n_items * item_size);
        tl_store_bytes(store, &offset, sizeof offset);
        if (!is_saving)
            self->blocks[block] = (char *)tl_store_get(store, offset);
        first += n_items;
    }
}

static inline int64_t key_at(const TlColumn *self, size_t item_size, size_t index)
{
    return *(const int64_t *)tl_column_get_item(self, item_size, index);
}

size_t tl_column_count_until(const TlColumn *self, size_t item_size, size_t known, int64_t key)
{
    size_t low = known;
    size_t stride = 1;
    while (low + stride <= self->length && key_at(self, item_size, low + stride - 1) <= key) {
        low += stride;
        stride *= 4;
    }
    size_t high = MIN(low + stride - 1, self->length);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_at(self, item_size, middle) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void tl_column_count_until_each(const TlColumn *self, size_t item_size, size_t known, const int64_t *keys,
                                size_t n_keys, double slack, size_t *counts)
{
    size_t most = tl_column_count_until(self, item_size, known, keys[n_keys - 1]);
    size_t spared = (size_t)(slack * (double)(most - known) / (double)n_keys);
    for (size_t first = 0, end; first < n_keys; first = end) {
        /* The keys whose answers lie in the block of `known`, which is a plain array. */
        TlColumnSlot slot = tl_column_locate(known);
        size_t width = MIN(most - known, slot.capacity - slot.offset);
        for (end = first; end < n_keys && (known + width == most || keys[end] < key_at(self, item_size, known + width));
             end++)
            counts[end] = known;
        for (size_t rest = width; rest > spared; rest /= 2) {
            const char *items = self->blocks[slot.block];
            size_t step = (rest + 1) / 2;
            size_t shift = slot.offset + step - 1 - known;
            for (size_t i = first; i < end; i++)
                counts[i] += step & -(size_t)(*(const int64_t *)(items + (counts[i] + shift) * item_size) <= keys[i]);
        }
        known = end < n_keys ? tl_column_count_until(self, item_size, known + width, keys[end]) : most;
    }
}
