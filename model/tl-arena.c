#include "tl-arena.h"

#include <sys/mman.h>

enum {
    FIRST_CHUNK_SIZE = 16 << 10,
    LARGEST_CHUNK_SIZE = 32 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
};

struct TlArena {
    GPtrArray *chunks;
    char *next;
    size_t room;
    size_t chunk_size;
};

TlArena *tl_arena_new(void)
{
    TlArena *self = g_atomic_rc_box_new0(TlArena);
    self->chunks = g_ptr_array_new_with_free_func(g_free);
    self->chunk_size = FIRST_CHUNK_SIZE;
    return self;
}

TlArena *tl_arena_ref(TlArena *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlArena *self = data;
    g_ptr_array_unref(self->chunks);
}

void tl_arena_unref(TlArena *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

/* Huge pages spare a load its page faults, and a frame the TLB misses of its scattered look-ups. */
static void ask_for_huge_pages(char *chunk, size_t size)
{
    size_t unaligned = -(guintptr)chunk % HUGE_PAGE_SIZE;
    if (size >= unaligned + HUGE_PAGE_SIZE)
        madvise(chunk + unaligned, (size - unaligned) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}

void *tl_arena_alloc(TlArena *self, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > self->room) {
        self->room = MAX(size, self->chunk_size);
        self->next = g_malloc0(self->room);
        ask_for_huge_pages(self->next, self->room);
        self->chunk_size = MIN(self->chunk_size * 2, LARGEST_CHUNK_SIZE);
        g_ptr_array_add(self->chunks, self->next);
    }
    void *memory = self->next;
    self->next += size;
    self->room -= size;
    return memory;
}
