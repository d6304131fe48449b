#include "tl-sorter.h"

#include "tl-heap.h"

#include <string.h>

/* Records lie in one buffer in order of arrival, so an offset is also the tie-breaker. Those that arrive in time order
 * form a queue that is simply the buffer; only the others, the stragglers, pay for a heap. */
typedef struct {
    int64_t time_ns;
    uint32_t size; /* with this header, and padded */
    enum {
        QUEUED,
        STRAGGLER,
        GONE,
    } place;
} Header;

enum {
    RECORDS_UNTIL_TRUST = 1 << 16,
    FIRST_CAPACITY = 4 << 10, /* records cycle through all of it, and through the cache */
};

struct TlSorter {
    TlSorterBounds *bounds;
    TlSorterFunc func;
    void *data;

    char *buffer;
    size_t used, capacity;
    size_t queue_head; /* the first QUEUED record, or `used` */
    TlHeap stragglers; /* an id is the offset of a record */
    size_t n_held;

    uint64_t n_until_trust; /* UINT64_MAX for never */
    int64_t newest_ns, released_ns;
    int64_t safe_ns; /* the least of the sources' times */
    unsigned n_sources;
    int64_t source_ns[];
};

static void reset_times(TlSorter *self)
{
    self->newest_ns = self->released_ns = self->safe_ns = INT64_MIN;
    for (unsigned i = 0; i < self->n_sources; i++)
        self->source_ns[i] = INT64_MIN;
}

TlSorter *tl_sorter_new(TlSorterBounds *bounds, unsigned n_sources, TlSorterFunc func, void *data)
{
    TlSorter *self = g_malloc0(sizeof *self + n_sources * sizeof *self->source_ns);
    self->bounds = bounds;
    self->func = func;
    self->data = data;
    self->n_sources = n_sources;
    self->n_until_trust = bounds->trusts_order ? RECORDS_UNTIL_TRUST : UINT64_MAX;
    reset_times(self);
    return self;
}

void tl_sorter_free(TlSorter *self)
{
    g_free(self->buffer);
    tl_heap_clear(&self->stragglers);
    g_free(self);
}

static inline Header *header_at(const TlSorter *self, size_t offset)
{
    return (Header *)(self->buffer + offset);
}

static inline void find_queue_head(TlSorter *self)
{
    while (self->queue_head < self->used && header_at(self, self->queue_head)->place != QUEUED)
        self->queue_head += header_at(self, self->queue_head)->size;
}

/* Closes the holes that released records left, and grows the buffer until it is at most half full. */
static void make_room(TlSorter *self, size_t needed)
{
    size_t kept = 0;
    size_t offset = self->stragglers.length > 0 ? 0 : self->queue_head;
    self->stragglers.length = 0;
    while (offset < self->used) {
        Header header = *header_at(self, offset);
        if (header.place == STRAGGLER)
            tl_heap_add(&self->stragglers, (TlHeapItem){ header.time_ns, kept });
        if (header.place != GONE) {
            memmove(self->buffer + kept, self->buffer + offset, header.size);
            kept += header.size;
        }
        offset += header.size;
    }
    self->used = kept;
    self->queue_head = 0;
    find_queue_head(self);

    if (self->capacity < 2 * (kept + needed)) {
        self->capacity = MAX(FIRST_CAPACITY, 3 * (kept + needed));
        self->buffer = g_realloc(self->buffer, self->capacity);
    }
}

static inline void hold(TlSorter *self, int64_t time_ns, const void *record, size_t size)
{
    size_t padded = sizeof(Header) + ((size + 7) & ~(size_t)7);
    if (padded > self->capacity - self->used)
        make_room(self, padded);

    Header *header = header_at(self, self->used);
    *header = (Header){ time_ns, padded, time_ns < self->newest_ns ? STRAGGLER : QUEUED };
    memcpy(header + 1, record, size);
    if (header->place == STRAGGLER)
        tl_heap_add(&self->stragglers, (TlHeapItem){ time_ns, self->used });
    self->used += padded;
    self->n_held++;
    find_queue_head(self);
}

static inline void deliver(TlSorter *self, int64_t time_ns, const void *record)
{
    if (G_UNLIKELY(time_ns < self->released_ns))
        self->bounds->lateness_ns = MAX(self->bounds->lateness_ns, (uint64_t)self->newest_ns - (uint64_t)time_ns);
    else
        self->released_ns = time_ns;
    self->func(self->released_ns, record, self->data);
}

static inline void release(TlSorter *self, int64_t until_ns)
{
    while (self->n_held > 0) {
        TlHeapItem first = { INT64_MAX, SIZE_MAX };
        if (self->queue_head < self->used)
            first = (TlHeapItem){ header_at(self, self->queue_head)->time_ns, self->queue_head };
        bool straggles = self->stragglers.length > 0 && tl_heap_item_precedes(self->stragglers.items[0], first);
        if (straggles)
            first = self->stragglers.items[0];
        if (first.time_ns > until_ns && self->n_held <= self->bounds->max_held)
            return;

        Header *header = header_at(self, first.id);
        header->place = GONE;
        self->n_held--;
        if (straggles)
            tl_heap_remove_first(&self->stragglers);
        else
            find_queue_head(self);
        deliver(self, first.time_ns, header + 1);
    }
}

static inline void advance_source(TlSorter *self, unsigned source, int64_t time_ns)
{
    self->source_ns[source] = time_ns;
    int64_t safe_ns = time_ns;
    for (unsigned i = 0; i < self->n_sources; i++)
        safe_ns = MIN(safe_ns, self->source_ns[i]);
    self->safe_ns = safe_ns;
}

G_GNUC_NO_INLINE static void push_slowly(TlSorter *self, unsigned source, int64_t time_ns, const void *record,
                                         size_t size)
{
    if (source < self->n_sources)
        advance_source(self, source, time_ns);
    int64_t newest_ns = MAX(self->newest_ns, time_ns);
    int64_t until_ns = self->safe_ns;
    int64_t stale_ns;
    if (self->bounds->slack_ns != INT64_MAX && !__builtin_sub_overflow(newest_ns, self->bounds->slack_ns, &stale_ns))
        until_ns = MAX(until_ns, stale_ns);
    if (time_ns < newest_ns) {
        self->n_until_trust = UINT64_MAX;
        self->bounds->disorder_ns = MAX(self->bounds->disorder_ns, (uint64_t)newest_ns - (uint64_t)time_ns);
    } else if (self->n_until_trust <= 1) {
        until_ns = newest_ns;
    }
    self->n_until_trust -= self->n_until_trust > 0;

    bool goes_at_once = self->n_held == 0 && time_ns <= until_ns && (uintptr_t)record % 8 == 0;
    if (!goes_at_once)
        hold(self, time_ns, record, size);
    self->newest_ns = newest_ns;
    if (goes_at_once)
        deliver(self, time_ns, record);
    else
        release(self, until_ns);
}

void tl_sorter_push(TlSorter *self, unsigned source, int64_t time_ns, const void *record, size_t size)
{
    if (self->n_until_trust == 0 && time_ns >= self->newest_ns && (uintptr_t)record % 8 == 0)
        self->func(self->released_ns = self->newest_ns = time_ns, record, self->data);
    else
        push_slowly(self, source, time_ns, record, size);
}

void tl_sorter_look_ahead(TlSorter *self)
{
    self->n_until_trust = MAX(self->n_until_trust, RECORDS_UNTIL_TRUST);
}

void tl_sorter_flush(TlSorter *self)
{
    release(self, INT64_MAX);
    reset_times(self);
}
