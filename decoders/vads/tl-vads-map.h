/* Items by two numbers from a log. It is a tree, since a file could choose its numbers to make hashes collide. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The first member of every item. */
typedef struct {
    uint64_t major, minor;
} TlVadsKey;

/* Free it with g_tree_unref(). Each item is both the key and the value of its node. */
GTree *tl_vads_map_new(GDestroyNotify free_item);

/* The item with that key. A new one is zeroes apart from the key. */
void *tl_vads_map_get(GTree *map, uint64_t major, uint64_t minor, size_t item_size);
