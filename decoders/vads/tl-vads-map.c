#include "tl-vads-map.h"

static int compare_keys(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const TlVadsKey *first = a, *second = b;
    if (first->major != second->major)
        return first->major < second->major ? -1 : 1;
    return (first->minor > second->minor) - (first->minor < second->minor);
}

GTree *tl_vads_map_new(GDestroyNotify free_item)
{
    return g_tree_new_full(compare_keys, NULL, NULL, free_item);
}

void *tl_vads_map_get(GTree *map, uint64_t major, uint64_t minor, size_t item_size)
{
    TlVadsKey key = { major, minor };
    TlVadsKey *item = g_tree_lookup(map, &key);
    if (item == NULL) {
        item = g_malloc0(item_size);
        *item = key;
        g_tree_insert(map, item, item);
    }
    return item;
}
