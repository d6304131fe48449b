/* A hash table of structs that begin with a uint64_t key, such as a thread’s id. It owns them, and they never move. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* g_int64_hash() makes too little of the upper half, where addresses differ. */
static inline guint tl_id_table_hash(const void *key)
{
    return (*(const uint64_t *)key * 0x9e3779b97f4a7c15U) >> 32;
}

static inline GHashTable *tl_id_table_new(GDestroyNotify free_item)
{
    return g_hash_table_new_full(tl_id_table_hash, g_int64_equal, free_item, NULL);
}

static inline void *tl_id_table_find(GHashTable *self, uint64_t key)
{
    return g_hash_table_lookup(self, &key);
}

/* An item that was not there is added, zeroed but for its key. */
static inline void *tl_id_table_get(GHashTable *self, uint64_t key, size_t item_size)
{
    uint64_t *item = tl_id_table_find(self, key);
    if (item == NULL) {
        item = g_malloc0(item_size);
        *item = key;
        g_hash_table_add(self, item);
    }
    return item;
}
