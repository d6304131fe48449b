/* The memory of one trace. Nothing in it moves or is freed before the arena is, so snapshots can point into it
 * while the builder goes on appending. One thread allocates; any thread may hold a reference.
 *
 * Once all arenas together have reached the limit of tl-memory-limit.h, each goes on in a nameless file in the user's
 * cache folder, which the kernel keeps in memory as far as there is room. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TlArena TlArena;

TlArena *tl_arena_new(void);

/* This one goes to its file after the first few megabytes, and keeps only a few megabytes of that in the process's
 * memory. The file lies in @spare_folder if it cannot be in the cache. It takes at most half of the disk's free room.
 */
TlArena *tl_arena_new_lean(const char *spare_folder);
bool tl_arena_is_lean(const TlArena *self);

/* Reading brings pages back, so any thread that reads much of a lean arena calls this as it goes. */
void tl_arena_note_read(TlArena *self);

/* An empty one of the same sort. */
TlArena *tl_arena_new_like(const TlArena *other);

TlArena *tl_arena_ref(TlArena *self);
void tl_arena_unref(TlArena *self);

/* Returns zeroed memory, aligned to 8 bytes. */
void *tl_arena_alloc(TlArena *self, size_t size);

/* For the thread that allocates: how much it has. */
uint64_t tl_arena_get_size(const TlArena *self);

/* Maps a file for reading, for as long as the arena lasts. Returns NULL if that fails. */
const void *tl_arena_map(TlArena *self, int fd, uint64_t size);

/* Why the file could not grow, as an errno; or 0. The arena then goes on in memory, and its user should stop soon. */
int tl_arena_get_failure(const TlArena *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlArena, tl_arena_unref)
