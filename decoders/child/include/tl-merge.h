/* Picks the source whose next record is earliest, among any number of sources: a binary heap in a GArray of
 * TlMergeItem, with the earliest first. Among equal times the lower source wins, so the order is always the same. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t time_ns;
    size_t source;
} TlMergeItem;

static inline bool tl_merge_is_before(TlMergeItem a, TlMergeItem b)
{
    return a.time_ns < b.time_ns || (a.time_ns == b.time_ns && a.source < b.source);
}

static inline GArray *tl_merge_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(TlMergeItem));
}

static inline TlMergeItem tl_merge_get_first(const GArray *heap)
{
    return g_array_index(heap, TlMergeItem, 0);
}

static inline void tl_merge_add(GArray *heap, TlMergeItem item)
{
    size_t at = heap->len;
    g_array_append_val(heap, item);
    TlMergeItem *items = &g_array_index(heap, TlMergeItem, 0);
    for (; at > 0 && tl_merge_is_before(item, items[(at - 1) / 2]); at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = item;
}

static inline void tl_merge_replace_first(GArray *heap, TlMergeItem item)
{
    TlMergeItem *items = &g_array_index(heap, TlMergeItem, 0);
    size_t at = 0;
    for (size_t child = 1; child < heap->len; child = 2 * at + 1) {
        child += child + 1 < heap->len && tl_merge_is_before(items[child + 1], items[child]);
        if (!tl_merge_is_before(items[child], item))
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = item;
}

static inline void tl_merge_remove_first(GArray *heap)
{
    TlMergeItem last = g_array_index(heap, TlMergeItem, heap->len - 1);
    g_array_set_size(heap, heap->len - 1);
    if (heap->len > 0)
        tl_merge_replace_first(heap, last);
}
