#include "tl-lanes.h"

#include "tl-stored-view.h"

struct _TlLanes {
    GObject parent_instance;
    TlNavigator *navigator;
    const TlSnapshot *snapshot;
    TlLayout *layout; /* made when it is asked for, so that a burst of changes costs one */
    TlLayoutOptions options;
    GArray *temporary_pins; /* some of those in the options */
    char *filter_text;
    TlFilter *filter;
    int names_width;
    bool hides_events;
};

G_DEFINE_FINAL_TYPE(TlLanes, tl_lanes, G_TYPE_OBJECT)

static void tl_lanes_finalize(GObject *object)
{
    TlLanes *self = TL_LANES(object);
    g_object_unref(self->navigator);
    g_clear_pointer(&self->layout, tl_layout_free);
    g_hash_table_unref(self->options.folds);
    g_hash_table_unref(self->options.hidden);
    g_hash_table_unref(self->options.ranks);
    g_array_unref(self->options.pinned);
    g_array_unref(self->temporary_pins);
    g_free(self->filter_text);
    g_clear_pointer(&self->filter, tl_filter_free);
    G_OBJECT_CLASS(tl_lanes_parent_class)->finalize(object);
}

static void tl_lanes_class_init(TlLanesClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_lanes_finalize;
    g_signal_new("changed", TL_TYPE_LANES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("filtered", TL_TYPE_LANES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("revealed", TL_TYPE_LANES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("moved", TL_TYPE_LANES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_lanes_init(TlLanes *self)
{
    self->options.folds_quiet = true;
    self->options.folds = g_hash_table_new(NULL, NULL);
    self->options.hidden = g_hash_table_new(NULL, NULL);
    self->options.ranks = g_hash_table_new(NULL, NULL);
    self->options.pinned = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    self->temporary_pins = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
}

static void invalidate(TlLanes *self)
{
    g_clear_pointer(&self->layout, tl_layout_free);
    g_signal_emit_by_name(self, "changed");
}

TlLanes *tl_lanes_new(TlNavigator *navigator)
{
    TlLanes *self = g_object_new(TL_TYPE_LANES, NULL);
    self->navigator = g_object_ref(navigator);
    return self;
}

static void renew_filter(TlLanes *self)
{
    g_clear_pointer(&self->filter, tl_filter_free);
    self->filter = self->snapshot != NULL ? tl_filter_new(self->snapshot, self->filter_text) : NULL;
    self->options.filter = self->filter;
}

/* Rows would come and go all the time in a view that follows a recording. */
static TlRange get_view(TlLanes *self)
{
    TlViewport viewport = tl_navigator_get_viewport(self->navigator);
    return tl_navigator_is_following(self->navigator) || tl_navigator_shows_whole(self->navigator)
               ? (TlRange){ TL_TIME_MIN, TL_TIME_MAX }
               : tl_viewport_get_range(&viewport);
}

void tl_lanes_set_snapshot(TlLanes *self, const TlSnapshot *snapshot, bool is_new_trace)
{
    self->snapshot = snapshot;
    renew_filter(self);
    g_clear_pointer(&self->layout, tl_layout_free);
    if (!is_new_trace)
        return;
    self->options.view = get_view(self);
    self->options.selected = self->options.revealed = self->options.revealed_cpu = TL_NO_ENTITY;
    g_hash_table_remove_all(self->options.folds);
    g_hash_table_remove_all(self->options.hidden);
    g_hash_table_remove_all(self->options.ranks);
    g_array_set_size(self->options.pinned, 0);
    g_array_set_size(self->temporary_pins, 0);
}

const TlLayout *tl_lanes_get_layout(TlLanes *self)
{
    if (self->layout == NULL && self->snapshot != NULL)
        self->layout = tl_layout_new(self->snapshot, &self->options);
    return self->layout;
}

void tl_lanes_set_folded(TlLanes *self, uint32_t fold_key, bool folded)
{
    g_hash_table_insert(self->options.folds, GUINT_TO_POINTER(fold_key), GINT_TO_POINTER(folded));
    invalidate(self);
}

void tl_lanes_set_all_folded(TlLanes *self, bool folded)
{
    g_hash_table_remove_all(self->options.folds);
    self->options.folding = folded ? TL_FOLDING_ALL : TL_FOLDING_NONE;
    invalidate(self);
}

void tl_lanes_settle(TlLanes *self, TlEntityId selected)
{
    TlRange view = get_view(self);
    bool has_moved = view.start_ns != self->options.view.start_ns || view.end_ns != self->options.view.end_ns;
    self->options.view = view;
    self->options.selected = selected;
    if (has_moved && self->options.folds_quiet)
        invalidate(self);
}

void tl_lanes_reveal(TlLanes *self, TlEntityId lane, TlEntityId cpu)
{
    TlEntityKind kind = self->snapshot->entities[lane].kind;
    TlEntityId holder = tl_snapshot_next_lane(self->snapshot, lane, TL_ENTITY_HOLDER_LANE, TL_NO_ENTITY);
    bool is_part_of_row = kind == TL_ENTITY_REGION_LANE || kind == TL_ENTITY_INTERRUPT_LANE;
    self->options.revealed = is_part_of_row           ? self->snapshot->entities[lane].parent
                             : holder != TL_NO_ENTITY ? holder
                                                      : lane;
    self->options.revealed_cpu = cpu;
    self->options.view = get_view(self);
    if (lane != TL_NO_ENTITY)
        tl_layout_unfold_way_to(self->options.folds, self->snapshot, self->options.revealed);
    invalidate(self);
    g_signal_emit_by_name(self, "revealed");
}

void tl_lanes_set_filter(TlLanes *self, const char *text)
{
    g_free(self->filter_text);
    self->filter_text = g_strdup(text);
    self->options.revealed = TL_NO_ENTITY;
    renew_filter(self);
    invalidate(self);
    g_signal_emit_by_name(self, "filtered");
}

const char *tl_lanes_get_filter(TlLanes *self)
{
    return self->filter != NULL ? self->filter_text : NULL;
}

bool tl_lanes_matches(TlLanes *self, TlEntityId id)
{
    return tl_filter_matches(self->filter, id);
}

void tl_lanes_set_order(TlLanes *self, TlOrder order)
{
    self->options.order = order;
    g_hash_table_remove_all(self->options.ranks);
    invalidate(self);
}

void tl_lanes_set_quiet_folded(TlLanes *self, bool folded)
{
    self->options.folds_quiet = folded;
    invalidate(self);
}

bool tl_lanes_get_events_shown(TlLanes *self)
{
    return !self->hides_events;
}

void tl_lanes_set_events_shown(TlLanes *self, bool shown)
{
    self->hides_events = !shown;
    g_signal_emit_by_name(self, "changed");
}

int tl_lanes_get_names_width(TlLanes *self)
{
    return self->names_width;
}

void tl_lanes_set_names_width(TlLanes *self, int width)
{
    self->names_width = width;
    g_signal_emit_by_name(self, "changed");
}

static int find_lane(const GArray *lanes, TlEntityId lane)
{
    for (guint i = 0; i < lanes->len; i++)
        if (g_array_index(lanes, TlEntityId, i) == lane)
            return (int)i;
    return -1;
}

/* Adds @lane at the end unless it is there, or removes it. */
static void set_listed(GArray *lanes, TlEntityId lane, bool listed)
{
    int index = find_lane(lanes, lane);
    if (listed && index < 0)
        g_array_append_val(lanes, lane);
    else if (!listed && index >= 0)
        g_array_remove_index(lanes, index);
}

bool tl_lanes_is_pinned(TlLanes *self, TlEntityId lane)
{
    return find_lane(self->options.pinned, lane) >= 0;
}

void tl_lanes_set_pinned(TlLanes *self, TlEntityId lane, bool pinned)
{
    set_listed(self->temporary_pins, lane, false);
    set_listed(self->options.pinned, lane, pinned);
    invalidate(self);
    g_signal_emit_by_name(self, "moved");
}

void tl_lanes_pin_temporarily(TlLanes *self, TlEntityId lane)
{
    if (lane == TL_NO_ENTITY || tl_lanes_is_pinned(self, lane))
        return;
    tl_lanes_set_pinned(self, lane, true);
    g_array_append_val(self->temporary_pins, lane);
}

void tl_lanes_drop_temporary_pins(TlLanes *self)
{
    while (self->temporary_pins->len > 0)
        tl_lanes_set_pinned(self, g_array_index(self->temporary_pins, TlEntityId, 0), false);
}

bool tl_lanes_hide(TlLanes *self, TlEntityId lane)
{
    const TlRow *row = tl_layout_get_row_of(tl_lanes_get_layout(self), lane);
    if (row == NULL || row->kind == TL_ROW_CPU)
        return false;
    g_hash_table_add(self->options.hidden, GUINT_TO_POINTER(row->subject));
    self->options.revealed = TL_NO_ENTITY;
    tl_lanes_set_pinned(self, lane, false);
    return true;
}

void tl_lanes_show_hidden(TlLanes *self)
{
    g_hash_table_remove_all(self->options.hidden);
    invalidate(self);
}

static bool are_peers(const TlSnapshot *snapshot, const TlRow *a, const TlRow *b)
{
    const TlEntity *first = &snapshot->entities[a->subject];
    const TlEntity *second = &snapshot->entities[b->subject];
    return a->kind == b->kind && a->is_pinned == b->is_pinned && first->kind == second->kind &&
           first->kind != TL_ENTITY_CPU && first->parent == second->parent;
}

static void set_rank(TlLanes *self, TlEntityId subject, guint rank)
{
    g_hash_table_insert(self->options.ranks, GUINT_TO_POINTER(subject), GUINT_TO_POINTER(rank));
}

/* The peers get even ranks in their present order, and @moved gets the odd one beside @target. */
static void rank_peers(TlLanes *self, const TlRow *moved, const TlRow *target)
{
    guint rank = 0;
    for (const TlRow *row = self->layout->rows; row < self->layout->rows + self->layout->n_rows; row++) {
        if (!are_peers(self->snapshot, row, moved) || row->subject == moved->subject)
            continue;
        rank += 2;
        set_rank(self, row->subject, rank);
        if (row->subject == target->subject)
            set_rank(self, moved->subject, target < moved ? rank - 1 : rank + 1);
    }
}

bool tl_lanes_move(TlLanes *self, TlEntityId lane, TlEntityId to_lane)
{
    const TlRow *moved = tl_layout_get_row_of(tl_lanes_get_layout(self), lane);
    const TlRow *target = tl_layout_get_row_of(self->layout, to_lane);
    if (moved == NULL || target == NULL || moved->subject == target->subject || moved->kind == TL_ROW_REGIONS)
        return false;
    if (moved->is_pinned && target->is_pinned) {
        int place = find_lane(self->options.pinned, to_lane);
        set_listed(self->options.pinned, lane, false);
        g_array_insert_val(self->options.pinned, place, lane);
    } else if (are_peers(self->snapshot, moved, target)) {
        rank_peers(self, moved, target);
    } else {
        return false;
    }
    invalidate(self);
    g_signal_emit_by_name(self, "moved");
    return true;
}

static int compare_ranks(const void *a, const void *b, void *ranks)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(ranks, a)) - GPOINTER_TO_INT(g_hash_table_lookup(ranks, b));
}

void tl_lanes_save(TlLanes *self, GKeyFile *file)
{
    const TlLayoutOptions *options = &self->options;
    g_autoptr(GList) pinned = NULL;
    for (guint i = options->pinned->len; i-- > 0;) {
        TlEntityId lane = g_array_index(options->pinned, TlEntityId, i);
        if (find_lane(self->temporary_pins, lane) < 0)
            pinned = g_list_prepend(pinned, GUINT_TO_POINTER(lane));
    }
    g_autoptr(GList) hidden = g_hash_table_get_keys(options->hidden);
    g_autoptr(GList) order =
        g_list_sort_with_data(g_hash_table_get_keys(options->ranks), compare_ranks, options->ranks);
    g_key_file_set_integer(file, TL_STORED_VIEW_GROUP, "names-width", self->names_width);
    tl_stored_view_put_lanes(file, "pinned", self->snapshot, pinned);
    tl_stored_view_put_lanes(file, "hidden", self->snapshot, hidden);
    tl_stored_view_put_lanes(file, "order", self->snapshot, order);
}

void tl_lanes_restore(TlLanes *self, GKeyFile *file)
{
    g_autoptr(GArray) pinned = tl_stored_view_list_lanes(file, "pinned", self->snapshot);
    g_autoptr(GArray) hidden = tl_stored_view_list_lanes(file, "hidden", self->snapshot);
    g_autoptr(GArray) order = tl_stored_view_list_lanes(file, "order", self->snapshot);
    for (guint i = 0; i < pinned->len; i++) {
        set_listed(self->temporary_pins, g_array_index(pinned, TlEntityId, i), false);
        set_listed(self->options.pinned, g_array_index(pinned, TlEntityId, i), true);
    }
    for (guint i = 0; i < hidden->len; i++)
        g_hash_table_add(self->options.hidden, GUINT_TO_POINTER(g_array_index(hidden, TlEntityId, i)));
    for (guint i = 0; i < order->len; i++)
        set_rank(self, g_array_index(order, TlEntityId, i), i + 1);
    self->names_width = g_key_file_get_integer(file, TL_STORED_VIEW_GROUP, "names-width", NULL);
    invalidate(self);
}
