#include "tl-flows.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

/* The bounds keep a search cheap enough for every move of the pointer. */
enum {
    MOST_STATES = 4096,
    MOST_FLOWS = 4096,
};

static const struct {
    const char *key, *label;
} kinds[TL_N_FLOW_KINDS] = {
    [TL_FLOW_WAKE_UP] = { "wake-up", N_("Wake-ups") },          [TL_FLOW_ITEM] = { "item", N_("Items") },
    [TL_FLOW_ACTIVATION] = { "activation", N_("Activations") }, [TL_FLOW_DATA] = { "data", N_("Values") },
    [TL_FLOW_MESSAGE] = { "message", N_("Messages") },
};

const char *tl_flow_kind_get_key(TlFlowKind kind)
{
    return kinds[kind].key;
}

const char *tl_flow_kind_get_label(TlFlowKind kind)
{
    return kinds[kind].label != NULL ? _(kinds[kind].label) : NULL;
}

static bool can_end_wait(const TlFlow *flow)
{
    return flow->from != TL_NO_ENTITY &&
           (flow->kind == TL_FLOW_WAKE_UP || flow->kind == TL_FLOW_MESSAGE || flow->kind == TL_FLOW_ACTIVATION);
}

TlWake tl_wake_find_at_end(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait)
{
    TlWake found = { 0 };
    if (!tl_state_is_wait(wait->state) || wait->end_ns > snapshot->range.end_ns)
        return found;
    TlFlowReader reader;
    tl_flow_reader_init(&reader, &snapshot->entities[task].inflows, wait->start_ns);
    /* A call may wait for several messages, and then the one that was sent last has held it up. An activation is stored
     * where its job starts, and only the next after the wait can have ended that. */
    for (const TlFlow *flow; (flow = tl_flow_reader_next(&reader)) != NULL;) {
        bool is_at_end = flow->start_ns == wait->end_ns && flow->kind != TL_FLOW_MESSAGE;
        bool is_within = flow->kind == TL_FLOW_MESSAGE && flow->end_ns > wait->start_ns && flow->end_ns <= wait->end_ns;
        if (can_end_wait(flow) && (is_at_end || is_within) &&
            (found.waker == TL_NO_ENTITY || flow->start_ns >= found.sent_ns))
            found = (TlWake){ flow->from, task, flow->start_ns, is_within ? flow->end_ns : wait->end_ns };
        if (flow->end_ns > wait->end_ns)
            break;
    }
    return found;
}

TlWake tl_wake_find_of(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns)
{
    const TlEntity *entity = &snapshot->entities[task];
    if (entity->kind != TL_ENTITY_TASK || tl_flow_list_is_empty(&entity->inflows))
        return (TlWake){ 0 };
    TlInterval wait = tl_series_at(&entity->series, time_ns);
    for (int i = 0; i < MOST_STATES && !tl_state_is_wait(wait.state) && wait.state > TL_STATE_UNKNOWN; i++)
        wait = tl_series_at(&entity->series, wait.start_ns - 1);
    if (wait.state <= TL_STATE_UNKNOWN && wait.end_ns <= time_ns) /* its first wake-up may be all that is seen */
        wait = (TlInterval){ wait.end_ns, wait.end_ns, .state = TL_STATE_SUSPENDED };
    return tl_wake_find_at_end(snapshot, task, &wait);
}

/* An interrupt's run is short, and its next one is as good as any. */
static int64_t find_rest(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &snapshot->entities[id].series, time_ns);
    while (tl_state_is_wait(cursor.interval.state) && tl_series_cursor_next(&cursor))
        ;
    for (int i = 0; snapshot->entities[id].kind == TL_ENTITY_TASK && i < MOST_STATES; i++)
        if ((tl_state_is_wait(cursor.interval.state) && !tl_wait_is_part_of_job(snapshot, id, &cursor.interval)) ||
            !tl_series_cursor_next(&cursor))
            return cursor.interval.end_ns == TL_TIME_MAX ? TL_TIME_MAX : cursor.interval.start_ns;
    return TL_TIME_MAX;
}

TlWake tl_wake_find_by(const TlSnapshot *snapshot, TlEntityId waker, int64_t time_ns)
{
    TlWake found = { .sent_ns = find_rest(snapshot, waker, time_ns) };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        if (tl_flow_list_is_empty(&snapshot->entities[id].inflows))
            continue;
        TlFlowReader reader;
        tl_flow_reader_init(&reader, &snapshot->entities[id].inflows, time_ns);
        const TlFlow *flow;
        for (int i = 0; i < MOST_FLOWS && (flow = tl_flow_reader_next(&reader)) != NULL; i++) {
            bool is_earlier =
                flow->start_ns < found.sent_ns || (flow->start_ns == found.sent_ns && found.waker == TL_NO_ENTITY);
            if (flow->from == waker && can_end_wait(flow) && flow->start_ns >= time_ns && is_earlier)
                found = (TlWake){ waker, id, flow->start_ns, flow->end_ns };
            if (flow->start_ns > found.sent_ns && flow->kind == TL_FLOW_WAKE_UP)
                break;
        }
    }
    return found.waker != TL_NO_ENTITY ? found : (TlWake){ 0 };
}

/* Walking */

/* Fills in what is known of a wake-up only later. @states is at or before it. */
static void complete_wake_up(const TlSnapshot *snapshot, TlEntityId task, TlFlow *flow, TlSeriesCursor *states)
{
    tl_series_cursor_advance(states, flow->start_ns - 1);
    if (flow->via == TL_NO_ENTITY && states->interval.state == TL_STATE_BLOCKED &&
        states->interval.end_ns == flow->start_ns)
        tl_wait_find_cause(snapshot, task, states->interval.start_ns, &flow->via);
    tl_series_cursor_advance(states, flow->start_ns);
    if (states->interval.state == TL_STATE_READY)
        flow->end_ns = MAX(flow->end_ns, MIN(states->interval.end_ns, snapshot->range.end_ns));
}

/* Whether what the task waited for comes with that wake-up, as a flow of its own. @ahead is just past it. */
static bool brings_item(const TlFlow *wake, TlFlowReader ahead)
{
    const TlFlow *next = tl_flow_reader_next(&ahead);
    if (next == NULL || next->from != wake->from)
        return false;
    if (next->kind == TL_FLOW_ITEM && wake->via != TL_NO_ENTITY) /* some kernels record the send after the wake-up */
        return next->via == wake->via;
    return next->start_ns <= wake->start_ns && (next->kind == TL_FLOW_ITEM || next->kind == TL_FLOW_MESSAGE);
}

void tl_flows_walk(const TlSnapshot *snapshot, TlEntityId to, TlRange range, TlFlowFunc func, void *data,
                   const TlProgress *progress)
{
    const TlEntity *receiver = &snapshot->entities[to];
    if (tl_flow_list_is_empty(&receiver->inflows))
        return;
    TlFlowReader reader;
    TlSeriesCursor states;
    tl_flow_reader_init(&reader, &receiver->inflows, range.start_ns);
    tl_series_cursor_init(&states, &receiver->series, MAX(range.start_ns, TL_TIME_MIN + 1) - 1);
    for (const TlFlow *stored; (stored = tl_flow_reader_next(&reader)) != NULL && stored->end_ns <= range.end_ns &&
                               tl_snapshot_keep_going(snapshot, progress);) {
        TlFlow flow = *stored;
        if (flow.kind == TL_FLOW_UNPAIRED || (flow.kind == TL_FLOW_WAKE_UP && brings_item(&flow, reader)))
            continue;
        if (flow.kind == TL_FLOW_WAKE_UP)
            complete_wake_up(snapshot, to, &flow, &states);
        if (!tl_snapshot_has_loss(snapshot, (TlRange){ flow.start_ns, flow.end_ns }) && !func(&flow, to, data))
            return;
    }
}

typedef struct {
    GArray *routes;
    GHashTable *index_of; /* for the receiver at hand: a route's key to its index plus 1 */
} Tally;

static guint hash_key(const void *key)
{
    return (guint)(*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static bool count_flow(const TlFlow *flow, TlEntityId to, void *data)
{
    Tally *self = data;
    int64_t key = ((int64_t)flow->from << 24 | flow->via) << 8 | flow->kind; /* entities take 20 bits each */
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(self->index_of, &key));
    TlRange range = { flow->start_ns, flow->end_ns };
    if (index == 0) {
        TlRoute route = { flow->from, to, flow->via, flow->kind, .least_ns = INT64_MAX, .longest = range };
        index = g_array_append_val(self->routes, route)->len;
        g_hash_table_insert(self->index_of, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(index));
    }
    TlRoute *route = &g_array_index(self->routes, TlRoute, index - 1);
    route->count++;
    route->total_ns += tl_range_length(range);
    route->least_ns = MIN(route->least_ns, tl_range_length(range));
    if (tl_range_length(range) > tl_range_length(route->longest))
        route->longest = range;
    return true;
}

GArray *tl_routes_list(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress)
{
    g_autoptr(GHashTable) index_of = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
    Tally self = { g_array_new(FALSE, FALSE, sizeof(TlRoute)), index_of };
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        tl_flows_walk(snapshot, id, range, count_flow, &self, progress);
        if (g_hash_table_size(index_of) > 0)
            g_hash_table_remove_all(index_of);
    }
    return self.routes;
}

bool tl_route_is_of_lock(const TlRoute *self, const TlSnapshot *snapshot)
{
    const TlEntity *via = &snapshot->entities[self->via];
    return self->kind == TL_FLOW_WAKE_UP &&
           (via->kind == TL_ENTITY_MUTEX || via->flags & (TL_ENTITY_IS_LOCK | TL_ENTITY_IS_STALL));
}
