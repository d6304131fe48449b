/* A binary heap of times with the earliest first, as needed to merge sources that are each in time order.
 * A heap of all zeros is empty. The functions are inline because they run for every event. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t time_ns;
    uint64_t id; /* says what the item stands for. Among equal times the lower id comes first */
} TlHeapItem;

typedef struct {
    TlHeapItem *items; /* items[0] is the first */
    size_t length, capacity;
} TlHeap;

static inline bool tl_heap_item_precedes(TlHeapItem a, TlHeapItem b)
{
    return a.time_ns < b.time_ns || (a.time_ns == b.time_ns && a.id < b.id);
}

static inline void tl_heap_clear(TlHeap *self)
{
    g_free(self->items);
    *self = (TlHeap){ 0 };
}

static inline void tl_heap_add(TlHeap *self, TlHeapItem item)
{
    if (self->length == self->capacity) {
        self->capacity = MAX(64, 2 * self->capacity);
        self->items = g_renew(TlHeapItem, self->items, self->capacity);
    }
    size_t at = self->length++;
    for (; at > 0 && tl_heap_item_precedes(item, self->items[(at - 1) / 2]); at = (at - 1) / 2)
        self->items[at] = self->items[(at - 1) / 2];
    self->items[at] = item;
}

/* The same as removing the first item and adding @item, but quicker. */
static inline void tl_heap_replace_first(TlHeap *self, TlHeapItem item)
{
    TlHeapItem *items = self->items;
    size_t length = self->length;
    size_t at = 0;
    for (size_t child = 1; child < length; child = 2 * at + 1) {
        child += child + 1 < length && tl_heap_item_precedes(items[child + 1], items[child]);
        if (!tl_heap_item_precedes(items[child], item))
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = item;
}

static inline void tl_heap_remove_first(TlHeap *self)
{
    self->length--;
    tl_heap_replace_first(self, self->items[self->length]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlHeap, tl_heap_clear)
