/* How the user has arranged a document's lanes. */
#include "tl-document-private.h"

void tl_document_reset_lanes(TlDocument *self)
{
    g_hash_table_remove_all(self->layout_options.folds);
    g_hash_table_remove_all(self->layout_options.hidden);
    g_hash_table_remove_all(self->layout_options.ranks);
    g_array_set_size(self->layout_options.pinned, 0);
    g_array_set_size(self->summoned, 0);
}

const TlLayout *tl_document_get_layout(TlDocument *self)
{
    if (self->layout == NULL && self->snapshot != NULL) {
        self->layout_options.active_range = tl_viewport_get_range(&self->viewport);
        self->layout = tl_layout_new(self->snapshot, &self->layout_options);
    }
    return self->layout;
}

void tl_document_set_folded(TlDocument *self, const uint32_t *fold_keys, size_t n_keys, bool folded)
{
    for (size_t i = 0; i < n_keys; i++)
        g_hash_table_insert(self->layout_options.folds, GUINT_TO_POINTER(fold_keys[i]), GINT_TO_POINTER(folded));
    tl_document_announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_filter(TlDocument *self, const char *text)
{
    g_free(self->filter);
    self->filter = g_strstrip(g_strdup(text));
    self->layout_options.filter = self->filter[0] != '\0' ? self->filter : NULL;
    tl_document_announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_order(TlDocument *self, TlOrder order)
{
    self->layout_options.order = order;
    g_hash_table_remove_all(self->layout_options.ranks);
    tl_document_announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_only_active(TlDocument *self, bool only_active)
{
    self->layout_options.only_active = only_active;
    tl_document_announce(self, TL_CHANGED_LAYOUT);
}

void tl_document_set_events_shown(TlDocument *self, bool shown)
{
    self->hides_events = !shown;
    tl_document_announce(self, TL_CHANGED_MARKS);
}

void tl_document_set_names_width(TlDocument *self, int width)
{
    self->names_width = width;
    tl_document_announce(self, TL_CHANGED_MARKS);
}

static int find_lane(const GArray *lanes, TlEntityId lane)
{
    for (guint i = 0; i < lanes->len; i++)
        if (g_array_index(lanes, TlEntityId, i) == lane)
            return (int)i;
    return -1;
}

static int find_pin(const TlDocument *self, TlEntityId lane)
{
    return find_lane(self->layout_options.pinned, lane);
}

bool tl_document_is_summoned(const TlDocument *self, TlEntityId lane)
{
    return find_lane(self->summoned, lane) >= 0;
}

void tl_document_summon(TlDocument *self, TlEntityId lane)
{
    if (lane == TL_NO_ENTITY || tl_document_is_pinned(self, lane))
        return;
    tl_document_set_pinned(self, lane, true);
    g_array_append_val(self->summoned, lane);
}

void tl_document_dismiss_lanes(TlDocument *self)
{
    while (self->summoned->len > 0)
        tl_document_set_pinned(self, g_array_index(self->summoned, TlEntityId, 0), false);
}

bool tl_document_is_pinned(TlDocument *self, TlEntityId lane)
{
    return find_pin(self, lane) >= 0;
}

void tl_document_set_pinned(TlDocument *self, TlEntityId lane, bool pinned)
{
    if (tl_document_is_summoned(self, lane))
        g_array_remove_index(self->summoned, find_lane(self->summoned, lane));
    if (pinned && !tl_document_is_pinned(self, lane))
        g_array_append_val(self->layout_options.pinned, lane);
    else if (!pinned && tl_document_is_pinned(self, lane))
        g_array_remove_index(self->layout_options.pinned, find_pin(self, lane));
    tl_document_announce(self, TL_CHANGED_LAYOUT | TL_CHANGED_SELECTION);
}

void tl_document_hide(TlDocument *self, TlEntityId lane)
{
    const TlRow *row = tl_layout_get_row_of(tl_document_get_layout(self), lane);
    if (row == NULL || row->kind == TL_ROW_CPU)
        return;
    g_hash_table_add(self->layout_options.hidden, GUINT_TO_POINTER(row->subject));
    self->selection = (TlItem){ .kind = TL_ITEM_NONE };
    tl_document_set_pinned(self, lane, false);
}

void tl_document_show_hidden(TlDocument *self)
{
    g_hash_table_remove_all(self->layout_options.hidden);
    tl_document_announce(self, TL_CHANGED_LAYOUT);
}

static bool are_peers(const TlSnapshot *snapshot, const TlRow *a, const TlRow *b)
{
    const TlEntity *first = &snapshot->entities[a->subject];
    const TlEntity *second = &snapshot->entities[b->subject];
    return a->kind == b->kind && a->is_pinned == b->is_pinned && first->kind == second->kind &&
           first->kind != TL_ENTITY_CPU && first->parent == second->parent;
}

/* All its peers get ranks, as they stand with @moved put in the place of @target. */
static void rank_peers(TlDocument *self, const TlRow *moved, const TlRow *target)
{
    guint rank = 0;
    for (const TlRow *row = self->layout->rows; row < self->layout->rows + self->layout->n_rows; row++) {
        if (!are_peers(self->snapshot, row, moved) || row->subject == moved->subject)
            continue;
        rank += 2;
        g_hash_table_insert(self->layout_options.ranks, GUINT_TO_POINTER(row->subject), GUINT_TO_POINTER(rank));
        if (row->subject == target->subject)
            g_hash_table_insert(self->layout_options.ranks, GUINT_TO_POINTER(moved->subject),
                                GUINT_TO_POINTER(target < moved ? rank - 1 : rank + 1));
    }
}

bool tl_document_move_lane(TlDocument *self, TlEntityId lane, TlEntityId to_lane)
{
    const TlRow *moved = tl_layout_get_row_of(tl_document_get_layout(self), lane);
    const TlRow *target = tl_layout_get_row_of(self->layout, to_lane);
    if (moved == NULL || target == NULL || moved->subject == target->subject || moved->kind == TL_ROW_REGIONS)
        return false;
    if (moved->is_pinned && target->is_pinned) {
        int place = find_pin(self, to_lane);
        g_array_remove_index(self->layout_options.pinned, find_pin(self, lane));
        g_array_insert_val(self->layout_options.pinned, place, lane);
    } else if (are_peers(self->snapshot, moved, target)) {
        rank_peers(self, moved, target);
    } else {
        return false;
    }
    tl_document_announce(self, TL_CHANGED_LAYOUT | TL_CHANGED_SELECTION);
    return true;
}
