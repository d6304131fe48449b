#include "tl-naming.h"

#include "tl-text.h"

#include <glib/gi18n.h>

bool tl_entity_can_be_renamed(const TlEntity *self)
{
    switch (self->kind) {
    case TL_ENTITY_TASK:
    case TL_ENTITY_INTERRUPT:
    case TL_ENTITY_PROCESS:
    case TL_ENTITY_COUNTER:
    case TL_ENTITY_MACHINE:
    case TL_ENTITY_MUTEX:
    case TL_ENTITY_SEMAPHORE:
    case TL_ENTITY_QUEUE:
    case TL_ENTITY_HEAP:
    case TL_ENTITY_OBJECT:
        return true;
    default:
        return false;
    }
}

size_t tl_entity_list_names(const TlEntity *self, const char *names[TL_ENTITY_MOST_NAMES])
{
    size_t count = 0;
    names[count++] = self->recorded_name;
    if (self->label != self->recorded_name)
        names[count++] = self->label;
    if (self->own_name != NULL && self->own_name != self->label && self->own_name != self->recorded_name)
        names[count++] = self->own_name;
    return count;
}

/* Namesakes */

/* Counters of one name are told apart by their owners. */
void tl_entities_mark_namesakes(TlEntity *entities, size_t n_entities)
{
    GHashTable *firsts[TL_N_ENTITY_KINDS] = { NULL };
    for (TlEntity *entity = entities; entity < entities + n_entities; entity++) {
        if (!tl_entity_can_be_renamed(entity) || entity->kind == TL_ENTITY_COUNTER)
            continue;
        if (firsts[entity->kind] == NULL)
            firsts[entity->kind] = g_hash_table_new(NULL, NULL);
        TlEntity *first = g_hash_table_lookup(firsts[entity->kind], entity->name);
        entity->has_namesake = first != NULL;
        if (first != NULL)
            first->has_namesake = true;
        else
            g_hash_table_insert(firsts[entity->kind], (char *)entity->name, entity);
    }
    for (TlEntityKind kind = 0; kind < TL_N_ENTITY_KINDS; kind++)
        g_clear_pointer(&firsts[kind], g_hash_table_unref);
}

/* An id that is part of the name, as in "mutex 0x601040", adds nothing: such namesakes are in different processes. */
const char *tl_snapshot_get_distinction(const TlSnapshot *self, TlEntityId id)
{
    const TlEntity *entity = &self->entities[id];
    if (!entity->has_namesake)
        return NULL;
    if (entity->id[0] == '\0' || entity->id == entity->label)
        return entity->recorded_name != entity->name ? entity->recorded_name
               : entity->parent != TL_NO_ENTITY      ? self->entities[entity->parent].name
                                                     : NULL;
    if (entity->kind == TL_ENTITY_TASK || !g_str_has_suffix(entity->name, entity->id))
        return entity->id;
    return entity->parent != TL_NO_ENTITY ? self->entities[entity->parent].name : NULL;
}

void tl_snapshot_append_title(const TlSnapshot *self, TlEntityId id, GString *out)
{
    const char *remarks[] = { tl_snapshot_get_distinction(self, id),
                              tl_entity_is_overhead(&self->entities[id]) ? C_("its own task", "recorder") : NULL };
    tl_text_append_printable(out, self->entities[id].name);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++) {
        if (remarks[i] == NULL)
            continue;
        tl_text_append_printable(g_string_append(out, " ("), remarks[i]);
        g_string_append_c(out, ')');
    }
}

/* Snapshots under other names */

static const char *choose_name(const TlEntity *entity, TlNaming naming)
{
    return naming == TL_NAMING_FOR_SCRIPTS ? entity->recorded_name
           : entity->own_name != NULL      ? entity->own_name
                                           : entity->label;
}

/* Takes over @entities. */
static TlSnapshot *derive(const TlSnapshot *self, TlEntity *entities, TlNaming naming)
{
    for (size_t id = 0; id < self->n_entities; id++)
        entities[id].name = choose_name(&entities[id], naming);
    tl_entities_mark_namesakes(entities, self->n_entities);
    TlSnapshot *copy = g_atomic_rc_box_dup(sizeof *copy, (TlSnapshot *)self);
    copy->origin = tl_snapshot_ref(tl_snapshot_get_origin(self));
    copy->entities = entities;
    return copy;
}

TlSnapshot *tl_snapshot_dup_named(const TlSnapshot *self, TlNaming naming)
{
    for (size_t id = 0; id < self->n_entities; id++)
        if (self->entities[id].name != choose_name(&self->entities[id], naming))
            return derive(self, g_memdup2(self->entities, self->n_entities * sizeof *self->entities), naming);
    return tl_snapshot_ref((TlSnapshot *)self);
}

/* Equal names must be one pointer, and tables keep a name after its snapshot has gone. So a name that the trace lacks
 * is kept for good, which costs only what users type. */
TlSnapshot *tl_snapshot_dup_renamed(const TlSnapshot *self, const char *const *own_names, unsigned edition)
{
    TlEntity *entities = g_memdup2(self->entities, self->n_entities * sizeof *self->entities);
    g_autoptr(GHashTable) interned = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t id = 0; id < self->n_entities; id++)
        if (own_names[id] != NULL)
            g_hash_table_add(interned, (char *)g_intern_string(own_names[id]));
    for (size_t id = 0; id < self->n_entities; id++) {
        const char *known[] = { entities[id].recorded_name, entities[id].label };
        for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
            if (g_hash_table_contains(interned, known[i]))
                g_hash_table_add(interned, (char *)known[i]);
    }
    for (size_t id = 0; id < self->n_entities; id++)
        entities[id].own_name = own_names[id] != NULL ? g_hash_table_lookup(interned, own_names[id]) : NULL;
    TlSnapshot *copy = derive(self, entities, TL_NAMING_FOR_PEOPLE);
    copy->names_edition = edition;
    return copy;
}
