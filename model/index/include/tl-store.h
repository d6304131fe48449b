/* Something that is kept in the cache, on its way there or back. One function for each structure serves both ways, so
 * the two cannot disagree: it hands over the struct's bytes, and then each pointer in it. Saving changes nothing.
 *
 * NAME.head has what is small, and is read and checked whole. NAME.index has the columns, which are mapped and never
 * read whole: the head has that file's stamp, and only if the stamp differs is its checksum worked out again.
 *
 * The files are of this build's structs, so a name must change with the program. */
#pragma once

#include "tl-arena.h"

#include <stdint.h>

typedef struct TlStore TlStore;

/* @index_size is about how much tl_store_put() will get, or 0 for no index. Returns NULL if the cache has no room. */
TlStore *tl_store_new_for_saving(const char *name, uint64_t index_size);

/* Until then nobody finds it. Unless it @waits_for_disk, its index is checked whole once after the next boot. */
bool tl_store_commit(TlStore *self, bool waits_for_disk);

/* Returns NULL if it is not there, or is damaged. */
TlStore *tl_store_new_for_restoring(const char *name);

/* Call it before the first column. Returns false if the index is damaged. */
bool tl_store_map_index(TlStore *self, bool (*keep_going)(void *data, double fraction), void *data);

/* Deletes an index that was not committed. */
void tl_store_free(TlStore *self);

bool tl_store_is_saving(const TlStore *self);

/* Of one that is being restored: it holds the index and the texts. */
TlArena *tl_store_get_arena(const TlStore *self);

/* The head */

void tl_store_bytes(TlStore *self, void *data, size_t size);

/* Equal texts come back as one pointer, and NULL as NULL. */
void tl_store_text(TlStore *self, const char **text);

/* Only the items' bytes, which come back in the arena. Returns them, for their own pointers. */
void *tl_store_items(TlStore *self, const void *pointer_to_items, size_t size);

/* The same for an array, which comes back as a new one. */
void tl_store_array(TlStore *self, GArray **array, size_t item_size, GDestroyNotify clear_item);

/* The index */

/* Returns the offset in the file. */
uint64_t tl_store_put(TlStore *self, const void *data, size_t size);

/* Goes on to the next multiple of 8, and returns that. */
uint64_t tl_store_align(TlStore *self);

const void *tl_store_get(const TlStore *self, uint64_t offset);

/* Within the arena, an address is kept as the distance to it from where it is kept. So it holds wherever the index is
 * mapped. */
typedef uintptr_t TlOffset;

static inline void tl_offset_set(TlOffset *self, const void *target)
{
    *self = (uintptr_t)target - (uintptr_t)self;
}

static inline const void *tl_offset_get(const TlOffset *self)
{
    return (const void *)((uintptr_t)self + *self); // NOLINT(performance-no-int-to-ptr)
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlStore, tl_store_free)
