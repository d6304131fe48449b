/* Who gets a row, and in what order. */
#include "tl-layout-private.h"

#include "tl-evidence.h"
#include "tl-text.h"
#include "tl-waits.h"

enum {
    FEWEST_QUIET = 3,
    LIFELONG_PERCENT = 90,
    MOST_LATER_CALLS = 1, /* a tracer may mark its own winding up */
};

static const TlEntity *get(const TlPlanner *self, TlEntityId id)
{
    return &self->snapshot->entities[id];
}

static bool is_wanted(const TlPlanner *self, TlEntityId id)
{
    const TlLayoutOptions *options = self->options;
    return id == options->revealed ||
           ((options->hidden == NULL || !g_hash_table_contains(options->hidden, GUINT_TO_POINTER(id))) &&
            (options->only == NULL || g_hash_table_contains(options->only, GUINT_TO_POINTER(id))) &&
            tl_filter_matches(options->filter, id));
}

static bool has_something_to_show(const TlPlanner *self, TlEntityId id)
{
    const TlEntity *entity = get(self, id);
    switch (entity->kind) {
    case TL_ENTITY_INTERRUPT:
        return tl_snapshot_has_interrupt_occurred(self->snapshot, id);
    case TL_ENTITY_PROCESS: /* one that has tasks is listed through them */
        return entity->first_lane != TL_NO_ENTITY;
    case TL_ENTITY_REGION:
        return tl_spans_get_length(&entity->spans) > 0;
    case TL_ENTITY_OBJECT:
        return entity->entries.length > 0;
    case TL_ENTITY_COUNTER:
    case TL_ENTITY_MACHINE:
    case TL_ENTITY_HEAP:
    case TL_ENTITY_QUEUE:
        return tl_series_is_used(&entity->series);
    case TL_ENTITY_HOLDER_LANE:
        return get(self, entity->parent)->flags & TL_ENTITY_IS_LOCK;
    default:
        return true;
    }
}

static int compare_priorities(const TlPlanner *self, const TlEntity *a, const TlEntity *b)
{
    TlUrgency urgency = a->kind == TL_ENTITY_TASK ? self->snapshot->task_urgency : self->snapshot->interrupt_urgency;
    int known = COMPARE(b->flags & TL_ENTITY_HAS_PRIORITY, a->flags & TL_ENTITY_HAS_PRIORITY);
    return known != 0 ? known : urgency * COMPARE(b->priority, a->priority);
}

/* Those that the user has not placed come after those that they have. */
static unsigned get_rank(const TlPlanner *self, TlEntityId id)
{
    return (self->options->ranks != NULL
                ? GPOINTER_TO_UINT(g_hash_table_lookup(self->options->ranks, GUINT_TO_POINTER(id)))
                : 0) -
           1;
}

/* The program's own tasks, then the recorder's, then the idle ones. */
static int get_class(const TlEntity *entity)
{
    return entity->flags & TL_ENTITY_IS_IDLE ? 2 : tl_entity_is_overhead(entity);
}

static int compare_peers(const TlPlanner *self, TlEntityId first, TlEntityId second)
{
    const TlEntity *a = get(self, first);
    const TlEntity *b = get(self, second);
    int order = COMPARE(get_rank(self, first), get_rank(self, second));
    if (order == 0 && self->order != TL_ORDER_NAME)
        order = COMPARE(get_class(a), get_class(b));
    if (order == 0 && a->kind == TL_ENTITY_HOLDER_LANE)
        order = COMPARE(get(self, b->parent)->tally.total, get(self, a->parent)->tally.total);
    if (order == 0 && self->order == TL_ORDER_LOAD)
        order = COMPARE(self->loads_ns[second], self->loads_ns[first]);
    if (order == 0 && self->order == TL_ORDER_PRIORITY)
        order = compare_priorities(self, a, b);
    if (order == 0 && self->sorts_by_name && a->name != b->name)
        order = tl_text_compare_naturally(a->name, b->name);
    return order != 0 ? order : COMPARE(first, second);
}

TlEntityId tl_planner_get_group(const TlPlanner *self, TlEntityId id)
{
    TlEntityKind kind = get(self, id)->kind;
    return kind == TL_ENTITY_PROCESS ? id : kind == TL_ENTITY_HOLDER_LANE ? TL_NO_ENTITY : get(self, id)->parent;
}

/* Those with a parent stay together under it. The others come first, unless the order is by load. */
static int compare_entities(const void *a, const void *b, void *data)
{
    const TlPlanner *self = data;
    TlEntityId first = *(const TlEntityId *)a;
    TlEntityId second = *(const TlEntityId *)b;
    TlEntityId first_group = tl_planner_get_group(self, first);
    TlEntityId second_group = tl_planner_get_group(self, second);
    if (first_group == second_group)
        return compare_peers(self, first, second);
    if (self->order != TL_ORDER_LOAD && (first_group == TL_NO_ENTITY || second_group == TL_NO_ENTITY))
        return COMPARE(first_group, second_group);
    return compare_peers(self, first_group != TL_NO_ENTITY ? first_group : first,
                         second_group != TL_NO_ENTITY ? second_group : second);
}

GArray *tl_planner_list_shown(TlPlanner *self, TlEntityKind kind)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId id = 1; id < self->snapshot->n_entities; id++) {
        TlEntityKind actual = get(self, id)->kind;
        if ((actual == TL_ENTITY_PROCESS ? TL_ENTITY_TASK : actual) != kind || !has_something_to_show(self, id))
            continue;
        if (self->layout->row_of[id] != 0 && actual != TL_ENTITY_INTERRUPT) /* it is pinned */
            continue;
        if (is_wanted(self, id))
            g_array_append_val(ids, id);
        else
            self->n_hidden += actual == TL_ENTITY_TASK;
    }
    g_array_sort_with_data(ids, compare_entities, self);
    return ids;
}

/* A task that wants a CPU or a lock is a part of what happens. */
static bool is_quiet(const TlPlanner *self, TlEntityId id, TlRange range)
{
    if (get(self, id)->kind != TL_ENTITY_TASK || id == self->options->revealed || id == self->options->selected)
        return false;
    TlStateTimes times = tl_series_sum(&get(self, id)->series, range);
    if (tl_state_times_get_busy(&times) > 0 || times.ns[TL_STATE_READY] > 0 || times.ns[TL_STATE_PARKING] > 0 ||
        times.ns[TL_STATE_INTERRUPTED] > 0)
        return false;
    TlInterval wait = tl_series_at(&get(self, id)->series, range.start_ns);
    return tl_wait_find_lock(self->snapshot, id, &wait) == TL_NO_ENTITY;
}

GArray *tl_planner_take_quiet(const TlPlanner *self, GArray *tasks)
{
    GArray *quiet = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    TlRange range = tl_range_clip(self->options->view, self->snapshot->range);
    if (!self->options->folds_quiet || tasks->len <= TL_LAYOUT_FEW_TASKS || tl_range_length(range) == 0)
        return quiet;
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (guint i = 0; i < tasks->len; i++) {
        const TlEntityId *id = &g_array_index(tasks, TlEntityId, i);
        g_array_append_vals(is_quiet(self, *id, range) ? quiet : others, id, 1);
    }
    if (quiet->len < FEWEST_QUIET)
        return g_array_set_size(quiet, 0);
    g_array_append_vals(g_array_set_size(tasks, 0), others->data, others->len);
    return quiet;
}

TlEntityId tl_planner_find_lifelong_region(const TlPlanner *self, TlEntityId lane)
{
    TlRange trace = self->snapshot->range;
    const TlEntity *thread = get(self, get(self, lane)->parent);
    if (thread->kind != TL_ENTITY_TASK || self->options->folding == TL_FOLDING_NONE)
        return TL_NO_ENTITY;
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &get(self, lane)->series, trace.start_ns);
    if (cursor.interval.state == TL_REGION_NONE && !tl_series_cursor_next(&cursor))
        return TL_NO_ENTITY;
    TlInterval call = cursor.interval;
    for (int n_later = 0; tl_series_cursor_next(&cursor);)
        if (cursor.interval.state != TL_REGION_NONE && ++n_later > MOST_LATER_CALLS)
            return TL_NO_ENTITY;

    TlStateTimes life = tl_series_sum(&thread->series, trace);
    TlRange within = tl_range_clip((TlRange){ call.start_ns, call.end_ns }, trace);
    int64_t life_ns = tl_range_length(trace) - life.ns[TL_STATE_NONE] - life.ns[TL_STATE_UNKNOWN];
    bool is_lifelong = (double)tl_range_length(within) * 100 >= (double)life_ns * LIFELONG_PERCENT;
    /* A thread that is stuck in one system call is worth seeing. */
    return is_lifelong && tl_series_sum(&thread->series, within).ns[TL_STATE_RUNNING] > 0 ? call.value : TL_NO_ENTITY;
}
