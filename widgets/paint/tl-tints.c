/* Which tint an entity gets.
 *
 * Its name picks a tint, so that it has the same one in every capture. It gives way only where that would hide a
 * difference: if the lane above has nearly that hue, or if another of a few peers has that very tint. Peers choose in
 * the order of their lanes, which does not depend on who appeared first. */
#include "tl-palette.h"

#include <string.h>

enum {
    MOST_UNIQUE = 16, /* with more peers, tints may repeat, since hardly any would keep their own otherwise */
    STRIDE = 5,       /* from one try to the next. It has no factor in common with the number of tints */
};

static const TlEntityKind tinted_kinds[TL_PALETTE_N_TINTED_KINDS] = {
    TL_ENTITY_TASK,
    TL_ENTITY_INTERRUPT,
    TL_ENTITY_REGION,
    TL_ENTITY_OBJECT,
};

static unsigned count_choices(const TlEntity *entity)
{
    return entity->kind == TL_ENTITY_INTERRUPT ? TL_PALETTE_N_HUES : 2 * TL_PALETTE_N_HUES;
}

/* FNV-1a, spelled out so that no release of a library changes the colours. */
static unsigned get_wish(const TlEntity *entity)
{
    uint32_t hash = 2166136261U;
    for (const char *c = entity->recorded_name; *c != '\0'; c++)
        hash = (hash ^ (uint8_t)*c) * 16777619U;
    return (hash ^ hash >> 16) % count_choices(entity);
}

static bool is_plain(const TlEntity *entity)
{
    return entity->kind == TL_ENTITY_NONE || entity->flags & TL_ENTITY_IS_IDLE || tl_entity_is_overhead(entity);
}

static int compare_lanes(const void *a, const void *b, void *data)
{
    const TlSnapshot *snapshot = data;
    const TlEntity *first = *(const TlEntity *const *)a;
    const TlEntity *second = *(const TlEntity *const *)b;
    int urgency = first->kind == TL_ENTITY_TASK ? snapshot->task_urgency : snapshot->interrupt_urgency;
    int order = strverscmp(snapshot->entities[first->parent].name, snapshot->entities[second->parent].name);
    if (order == 0)
        order = (int)(second->flags & TL_ENTITY_HAS_PRIORITY) - (int)(first->flags & TL_ENTITY_HAS_PRIORITY);
    if (order == 0)
        order = urgency * ((second->priority > first->priority) - (second->priority < first->priority));
    return order != 0 ? order : strverscmp(first->name, second->name);
}

/* A bit for each tint of that hue and of the two beside it. */
static uint32_t get_lookalikes(unsigned tint)
{
    uint32_t hues = 0;
    for (unsigned step = TL_PALETTE_N_HUES - 1; step <= TL_PALETTE_N_HUES + 1; step++)
        hues |= 1U << (tint + step) % TL_PALETTE_N_HUES;
    return hues | hues << TL_PALETTE_N_HUES;
}

/* One that gives way leaves the wishes of the others alone if it can, so that it displaces nobody in turn. */
static unsigned choose(const TlEntity *entity, uint32_t lookalikes, uint32_t taken, uint32_t wished)
{
    unsigned n_choices = count_choices(entity);
    unsigned tint = get_wish(entity);
    const uint32_t barred[] = { lookalikes | taken | (wished & ~(1U << tint)), lookalikes | taken, lookalikes };
    for (size_t i = 0; i < G_N_ELEMENTS(barred); i++)
        for (unsigned n_tried = 0; n_tried < n_choices; n_tried++, tint = (tint + STRIDE) % n_choices)
            if (!(barred[i] >> tint & 1))
                return tint;
    return tint;
}

static void choose_among(uint8_t *chosen, const GPtrArray *peers)
{
    bool are_few = peers->len <= MOST_UNIQUE;
    uint32_t wished = 0;
    uint32_t taken = 0;
    uint32_t lookalikes = 0;
    for (guint i = 0; are_few && i < peers->len; i++)
        wished |= 1U << get_wish(peers->pdata[i]);
    for (guint i = 0; i < peers->len; i++) {
        const TlEntity *entity = peers->pdata[i];
        if (!are_few && i > 0 && entity->name != ((const TlEntity *)peers->pdata[i - 1])->name)
            taken = 0; /* among many, only namesakes keep apart */
        unsigned tint = choose(entity, lookalikes, taken, wished);
        chosen[entity->number] = (uint8_t)(tint + 1);
        taken |= 1U << tint;
        lookalikes = get_lookalikes(tint);
    }
}

void tl_palette_choose_tints(TlPalette *self, const TlSnapshot *snapshot)
{
    memset(self->chosen, 0, sizeof self->chosen);
    for (size_t kind = 0; kind < TL_PALETTE_N_TINTED_KINDS; kind++) {
        g_autoptr(GPtrArray) peers = g_ptr_array_new();
        for (const TlEntity *entity = snapshot->entities; entity < snapshot->entities + snapshot->n_entities; entity++)
            if (entity->kind == tinted_kinds[kind] && entity->number < TL_PALETTE_MOST_CHOSEN && !is_plain(entity))
                g_ptr_array_add(peers, (void *)entity);
        g_ptr_array_sort_with_data(peers, compare_lanes, (void *)snapshot);
        choose_among(self->chosen[kind], peers);
    }
}

unsigned tl_palette_get_tint_index(const TlPalette *self, const TlEntity *entity)
{
    if (is_plain(entity))
        return entity->kind == TL_ENTITY_NONE ? TL_TINT_NOBODY : TL_TINT_PALE;
    unsigned chosen = 0;
    for (size_t kind = 0; kind < TL_PALETTE_N_TINTED_KINDS && entity->number < TL_PALETTE_MOST_CHOSEN; kind++)
        chosen = entity->kind == tinted_kinds[kind] ? self->chosen[kind][entity->number] : chosen;
    return (entity->kind == TL_ENTITY_INTERRUPT ? TL_TINT_FIRST_OF_INTERRUPTS : 0) +
           (chosen > 0 ? chosen - 1 : get_wish(entity));
}

TlColor tl_palette_get_tint(const TlPalette *self, const TlEntity *entity)
{
    return entity->flags & TL_ENTITY_HAS_COLOR ? entity->color : self->tints[tl_palette_get_tint_index(self, entity)];
}
