/* What each handle, an address on the target, is called and which entities it stands for.
 *
 * Names come before or after the thing that they name, and do not say what it is. So a handle starts as a plain
 * object and takes its kind from the first event that shows one. After a deletion it stands for something new.
 * But firmware may create and delete an object for each transfer, so after a handle's first few they share one entity.
 */
#pragma once

#include "tl-builder.h"
#include "tl-symbols.h"

typedef struct TlPsfHandles TlPsfHandles;

/* @symbols names what the trace does not. It is borrowed, and may be NULL. */
TlPsfHandles *tl_psf_handles_new(TlBuilder *builder, TlSymbols *symbols);
void tl_psf_handles_free(TlPsfHandles *self);

/* @name ends at a NUL or after @size bytes. An empty one is ignored. Living entities of the handle follow it.
 * A dump's table tells how things stood at the end, so its names are @lasting: they come back after a deletion. */
void tl_psf_handles_set_name(TlPsfHandles *self, uint64_t handle, const char *name, size_t size, bool lasting);

/* Tasks that are given this name from now on are idle tasks. It may be NULL. */
void tl_psf_handles_set_idle_name(TlPsfHandles *self, const char *name);

/* Valid UTF-8, or NULL. */
const char *tl_psf_handles_get_name(TlPsfHandles *self, uint64_t handle);

/* For a handle that may be the address of a string in the firmware image: its name, or that string, or NULL. */
const char *tl_psf_handles_get_string(TlPsfHandles *self, uint64_t handle);

/* That string or, without one, what stands for the handle. It is valid until the next call of any function here. */
const char *tl_psf_handles_describe(TlPsfHandles *self, uint64_t handle);

/* Whether any task is known only by its address. */
bool tl_psf_handles_has_nameless_task(const TlPsfHandles *self);

/* A priority from a table, for a task or an interrupt whose events give none. */
void tl_psf_handles_set_priority(TlPsfHandles *self, uint64_t handle, int32_t priority);
bool tl_psf_handles_get_priority(TlPsfHandles *self, uint64_t handle, int32_t *priority);

/* The living entity of that kind, or none. */
TlEntityId tl_psf_handles_find(TlPsfHandles *self, uint64_t handle, TlEntityKind kind);

/* The same, made if there is none. For TL_ENTITY_OBJECT, any kind will do. */
TlEntityId tl_psf_handles_get(TlPsfHandles *self, uint64_t handle, TlEntityKind kind);

/* The task that was deleted last, until the handle has a new one; or none. */
TlEntityId tl_psf_handles_find_deleted_task(TlPsfHandles *self, uint64_t handle);

void tl_psf_handles_delete_task(TlPsfHandles *self, uint64_t handle);
void tl_psf_handles_delete_object(TlPsfHandles *self, uint64_t handle);
