/* An entity has up to three names: the recorded one, a label, and one that the user gave it. A snapshot shows one of
 * them as `name`, so whatever draws or words it need not choose. These give the same trace under other names. */
#pragma once

#include "tl-snapshot.h"

typedef enum {
    TL_NAMING_FOR_PEOPLE,  /* the user's name, or else the label. The builder's snapshots are so */
    TL_NAMING_FOR_SCRIPTS, /* the recorded name, which stays the same from release to release */
} TlNaming;

/* Returns: (transfer full): @self itself if no name would change. */
TlSnapshot *tl_snapshot_dup_named(const TlSnapshot *self, TlNaming naming);

/* Returns: (transfer full): a snapshot for people. @own_names has a valid UTF-8 name or NULL for each entity. An
 * analysis goes on from an earlier snapshot only if that had the same @edition, so change it with the names. */
TlSnapshot *tl_snapshot_dup_renamed(const TlSnapshot *self, const char *const *own_names, unsigned edition);

/* The snapshot as the builder made it. */
static inline TlSnapshot *tl_snapshot_get_origin(const TlSnapshot *self)
{
    return self->origin != NULL ? self->origin : (TlSnapshot *)self;
}

/* Whether the user may give it a name. */
bool tl_entity_can_be_renamed(const TlEntity *self);

enum {
    TL_ENTITY_MOST_NAMES = 3,
};

/* Every name that it answers to, the recorded one first. Returns how many. */
size_t tl_entity_list_names(const TlEntity *self, const char *names[TL_ENTITY_MOST_NAMES]);

/* What tells it from others of its kind and name, such as its id; NULL if there are none, or nothing does. */
const char *tl_snapshot_get_distinction(const TlSnapshot *self, TlEntityId id);

/* Appends its name for a list, where nothing else says which one is meant: "worker (1204)", "TzCtrl (recorder)". */
void tl_snapshot_append_title(const TlSnapshot *self, TlEntityId id, GString *out);

/* For whoever makes a snapshot: sets `has_namesake`. */
void tl_entities_mark_namesakes(TlEntity *entities, size_t n_entities);
