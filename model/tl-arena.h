/* The memory of one trace. Nothing in it moves or is freed before the arena is, so snapshots can point into it
 * while the builder goes on appending. One thread allocates; any thread may hold a reference. */
#pragma once

#include <glib.h>

typedef struct TlArena TlArena;

TlArena *tl_arena_new(void);
TlArena *tl_arena_ref(TlArena *self);
void tl_arena_unref(TlArena *self);

/* Returns zeroed memory, aligned to 8 bytes. */
void *tl_arena_alloc(TlArena *self, size_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlArena, tl_arena_unref)
