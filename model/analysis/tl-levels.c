#include "tl-levels.h"

TlLevels tl_levels_of(const TlSnapshot *snapshot, TlEntityId lane)
{
    const TlEntity *entity = &snapshot->entities[lane];
    if (entity->kind == TL_ENTITY_STACK_LANE)
        return (TlLevels){ entity, 0, MAX(snapshot->stack_unit_bytes, 1) };
    if (entity->initial_bytes == 0) /* so it is not known what the free of an old block leaves */
        return (TlLevels){ entity, 0, 1 };
    TlEntityId growth = tl_snapshot_next_lane(snapshot, lane, TL_ENTITY_GROWTH_LANE, TL_NO_ENTITY);
    return (TlLevels){ growth != TL_NO_ENTITY ? &snapshot->entities[growth] : entity, entity->initial_bytes, 1 };
}

int64_t tl_levels_convert(const TlLevels *self, int64_t value)
{
    if (self->base == 0 && self->unit == 1)
        return value;
    __int128 level = (__int128)value * self->unit + self->base;
    return (int64_t)CLAMP(level, 0, INT64_MAX);
}

TlClue tl_levels_find_spike(const TlEntity *source, TlRange range)
{
    TlClue highest = { 0 };
    for (size_t i = tl_column_count_until(&source->clues, sizeof(TlClue), 0, range.start_ns - 1);
         i < source->clues.length; i++) {
        const TlClue *clue = tl_column_get(&source->clues, TlClue, i);
        if (clue->time_ns > range.end_ns)
            break;
        if (clue->kind == TL_CLUE_SPIKE && clue->level > highest.level)
            highest = *clue;
    }
    return highest;
}
