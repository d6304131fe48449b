/* The memory of one trace. Nothing in it moves or is freed before the arena is, so snapshots can point into it
 * while the builder goes on appending. One thread allocates; any thread may hold a reference.
 *
 * Once all arenas together have reached the limit of tl-memory-limit.h, each goes on in a nameless file in the user's
 * cache folder, which the kernel keeps in memory as far as there is room. */
#pragma once

#include <glib.h>

typedef struct TlArena TlArena;

TlArena *tl_arena_new(void);

/* For a writer that must not wait for the disk, as the main loop. It may pass the limit by a quarter. */
TlArena *tl_arena_new_urgent(void);

TlArena *tl_arena_ref(TlArena *self);
void tl_arena_unref(TlArena *self);

/* Returns zeroed memory, aligned to 8 bytes. */
void *tl_arena_alloc(TlArena *self, size_t size);

/* Why the file could not grow, as an errno; or 0. The arena then goes on in memory, and its user should stop soon. */
int tl_arena_get_failure(const TlArena *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlArena, tl_arena_unref)
