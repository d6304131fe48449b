#include "tl-memo.h"

void tl_memo_clear(TlMemo *self)
{
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_clear_pointer(&self->contended_lanes, g_array_unref);
    g_clear_pointer(&self->run_labels, g_array_unref);
    g_clear_pointer(&self->overview.stacks, g_free);
    tl_lock_waits_clear(&self->lock_waits);
}

/* A lock's tally has only the waits that have ended, so those of a deadlock are found through their tasks. */
static GArray *list_contended_lanes(const TlSnapshot *snapshot)
{
    GArray *lanes = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *entity = &snapshot->entities[id];
        TlEntityId lock = entity->kind == TL_ENTITY_TASK ? entity->awaited : entity->tally.count > 0 ? id : 0;
        TlEntityId lane = tl_snapshot_next_lane(snapshot, lock, TL_ENTITY_HOLDER_LANE, TL_NO_ENTITY);
        if (lane != TL_NO_ENTITY)
            g_array_append_val(lanes, lane);
    }
    return lanes;
}

void tl_memo_update(TlMemo *self, TlPalette *palette, const TlSnapshot *snapshot)
{
    if (self->snapshot == snapshot)
        return;
    tl_memo_clear(self);
    self->snapshot = tl_snapshot_ref((TlSnapshot *)snapshot);
    self->contended_lanes = list_contended_lanes(snapshot);
    self->run_labels = g_array_new(FALSE, FALSE, sizeof(TlRunLabel));
    tl_palette_choose_tints(palette, snapshot);
}
