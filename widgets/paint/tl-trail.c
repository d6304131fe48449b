#include "tl-trail.h"

#include "tl-critical-path.h"

enum {
    MOST_LATE_FLOWS = 4096, /* that reach one receiver after the selection's end, and are still looked at */
    NEARBY_LENGTHS = 1000,  /* of an item: how far to each side its chain is looked for at first */
};

typedef struct {
    TlTrail *trail;
    const TlSnapshot *snapshot;
    TlEntityId subject;
    TlRange range;
    TlWake wake; /* of the subject, until a flow is found that stands for it */
    int n_late;
} Search;

static TlTrail *make_empty(void)
{
    TlTrail *self = g_new0(TlTrail, 1);
    self->arrows = g_array_new(FALSE, FALSE, sizeof(TlTrailArrow));
    self->steps = g_array_new(FALSE, FALSE, sizeof(TlTrailStep));
    return self;
}

void tl_trail_free(TlTrail *self)
{
    if (self == NULL)
        return;
    g_array_unref(self->arrows);
    g_array_unref(self->steps);
    g_clear_pointer(&self->parts, g_array_unref);
    g_free(self);
}

/* An interrupt has a lane for each CPU. What it did last may share an instant with its end. */
static TlEntityId find_lane(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns)
{
    if (snapshot->entities[id].kind != TL_ENTITY_INTERRUPT)
        return id;
    TlItem item = tl_item_for_moment(snapshot, id, time_ns);
    return item.kind == TL_ITEM_INTERVAL ? item.lane : tl_item_for_moment(snapshot, id, time_ns - 1).lane;
}

static TlArrowKind classify(const TlSnapshot *snapshot, const TlFlow *flow)
{
    static const TlArrowKind kinds[TL_N_FLOW_KINDS] = {
        [TL_FLOW_WAKE_UP] = TL_ARROW_WAKE_UP, [TL_FLOW_ITEM] = TL_ARROW_ITEM,
        [TL_FLOW_DATA] = TL_ARROW_VALUE,      [TL_FLOW_ACTIVATION] = TL_ARROW_ACTIVATION,
        [TL_FLOW_MESSAGE] = TL_ARROW_MESSAGE,
    };
    return tl_route_is_of_lock(&(TlRoute){ .via = flow->via, .kind = flow->kind }, snapshot) ? TL_ARROW_HAND_OVER
                                                                                             : kinds[flow->kind];
}

/* Returns false if there is no room for it. */
static bool add_arrow(TlTrail *self, const TlSnapshot *snapshot, const TlFlow *flow, TlEntityId to)
{
    if (flow->from == TL_NO_ENTITY)
        return true;
    self->lacks_arrows = self->arrows->len == TL_TRAIL_MOST_ARROWS;
    if (self->lacks_arrows)
        return false;
    TlTrailArrow arrow = { classify(snapshot, flow),
                           find_lane(snapshot, flow->from, flow->start_ns),
                           find_lane(snapshot, to, flow->end_ns),
                           { flow->start_ns, flow->end_ns } };
    g_array_append_val(self->arrows, arrow);
    self->arrow_kinds |= 1U << arrow.kind;
    return true;
}

static void add_step(TlTrail *self, const TlSnapshot *snapshot, TlEntityId id, TlRange range)
{
    TlTrailStep step = { find_lane(snapshot, id, range.start_ns), range };
    TlTrailStep *last = self->steps->len > 0 ? &g_array_index(self->steps, TlTrailStep, self->steps->len - 1) : NULL;
    if (last != NULL && last->lane == step.lane && last->range.end_ns == range.start_ns)
        last->range.end_ns = range.end_ns;
    else
        g_array_append_val(self->steps, step);
}

/* Flows */

static bool holds(TlRange range, int64_t time_ns)
{
    return time_ns >= range.start_ns && time_ns <= range.end_ns;
}

static bool take_flow(const TlFlow *flow, TlEntityId to, void *data)
{
    Search *self = data;
    bool is_in = to == self->subject;
    bool stands_for_wake = is_in && flow->from == self->wake.waker && flow->end_ns >= self->wake.time_ns;
    if (stands_for_wake)
        self->wake.waker = TL_NO_ENTITY;
    bool is_wanted = stands_for_wake || (is_in && holds(self->range, flow->end_ns)) ||
                     (flow->from == self->subject && holds(self->range, flow->start_ns));
    if (is_wanted && !add_arrow(self->trail, self->snapshot, flow, to))
        return false;
    return flow->end_ns <= self->range.end_ns || ++self->n_late < MOST_LATE_FLOWS;
}

static void add_flows(Search *self, const TlProgress *progress)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlWake wake = self->wake;
    int64_t from_ns = wake.waker != TL_NO_ENTITY ? MIN(wake.time_ns, self->range.start_ns) : self->range.start_ns;
    tl_flows_walk(snapshot, self->subject, (TlRange){ from_ns, TL_TIME_MAX }, take_flow, self, progress);
    if (self->wake.waker != TL_NO_ENTITY)
        add_arrow(self->trail, snapshot, &(TlFlow){ wake.sent_ns, wake.time_ns, wake.waker, .kind = TL_FLOW_WAKE_UP },
                  wake.woken);
    for (TlEntityId id = 1; id < snapshot->n_entities && !self->trail->lacks_arrows; id++) {
        self->n_late = 0;
        if (id != self->subject)
            tl_flows_walk(snapshot, id, (TlRange){ self->range.start_ns, TL_TIME_MAX }, take_flow, self, progress);
    }
}

/* A path that never leaves the task says no more than the selection. */
static void add_critical_path(TlTrail *self, const TlSnapshot *snapshot, const TlItem *wait, const TlProgress *progress)
{
    g_autoptr(GArray) steps = tl_critical_path_list(snapshot, wait->lane, wait->range, progress);
    bool leaves_task = false;
    for (guint i = 0; i < steps->len; i++) {
        const TlPathStep *step = &g_array_index(steps, TlPathStep, i);
        add_step(self, snapshot, step->task, step->range);
        leaves_task |= step->depth > 0;
    }
    if (!leaves_task)
        g_array_set_size(self->steps, 0);
}

/* A bar of a CPU or a lock is about whoever holds that, and a region's about its owner. */
static TlEntityId find_subject(const TlSnapshot *snapshot, const TlItem *item)
{
    TlEntityKind kind = snapshot->entities[item->lane].kind;
    if (item->kind == TL_ITEM_INTERVAL && (kind == TL_ENTITY_CPU || kind == TL_ENTITY_HOLDER_LANE))
        return (TlEntityId)tl_item_get_interval(item, snapshot).value;
    return tl_snapshot_get_subject(snapshot, item->lane);
}

TlTrail *tl_trail_new(const TlSnapshot *snapshot, const TlItem *item, const TlProgress *progress)
{
    Search search = { make_empty(), snapshot, find_subject(snapshot, item), item->range };
    if (search.subject == TL_NO_ENTITY || item->kind == TL_ITEM_LANE)
        return search.trail;
    bool is_state = item->kind == TL_ITEM_INTERVAL && snapshot->entities[item->lane].kind == TL_ENTITY_TASK;
    if (is_state || snapshot->entities[item->lane].kind == TL_ENTITY_CPU)
        search.wake = tl_wake_find_of(snapshot, search.subject, item->range.start_ns);
    bool is_wait = is_state && tl_state_is_wait(tl_item_get_interval(item, snapshot).state);
    add_flows(&search, progress);
    if (is_wait)
        add_critical_path(search.trail, snapshot, item, progress);
    return search.trail;
}

/* Chains */

/* Each stage has the time from the send that reaches it to its own, as in the account of the item's parts. */
static TlTrail *follow_item(const TlSnapshot *snapshot, const TlChain *chain, const TlChainItem *item,
                            const TlProgress *progress)
{
    TlTrail *self = make_empty();
    self->is_chain = true;
    self->chain = *chain;
    self->item = *item;
    self->parts = tl_chain_list_parts(snapshot, chain, item, progress);
    int64_t start_ns = item->range.start_ns;
    for (size_t i = 0; i + 1 < chain->n_stages; i++) {
        add_step(self, snapshot, chain->stages[i], (TlRange){ start_ns, MAX(item->hops[i].start_ns, start_ns) });
        add_arrow(self, snapshot, &item->hops[i], chain->stages[i + 1]);
        start_ns = MAX(item->hops[i].start_ns, start_ns);
    }
    add_step(self, snapshot, chain->stages[chain->n_stages - 1],
             (TlRange){ start_ns, MAX(item->range.end_ns, start_ns) });
    return self;
}

static TlTrail *find_item(const TlSnapshot *snapshot, TlEntityId stage, TlRange range, TlRange searched,
                          const TlProgress *progress)
{
    g_autoptr(GArray) chains = tl_chains_find(snapshot, searched, progress);
    for (guint i = 0; i < chains->len; i++) {
        const TlChain *chain = &g_array_index(chains, TlChain, i);
        bool has_stage = false;
        for (size_t j = 0; j < chain->n_stages; j++)
            has_stage |= chain->stages[j] == stage;
        TlChainItem item;
        if (has_stage && tl_chain_find_item(snapshot, chain, range, &item, progress) && !item.is_guess)
            return follow_item(snapshot, chain, &item, progress);
    }
    return NULL;
}

TlTrail *tl_trail_new_for_chain(const TlSnapshot *snapshot, TlEntityId stage, TlRange range, bool searches_all,
                                const TlProgress *progress)
{
    TlRange trace = snapshot->range;
    int64_t reach_ns = MIN(tl_range_length(range), TL_TIME_MAX / NEARBY_LENGTHS) * NEARBY_LENGTHS;
    TlRange nearby = tl_range_clip((TlRange){ range.start_ns - reach_ns, range.end_ns + reach_ns }, trace);
    TlTrail *self = find_item(snapshot, stage, range, nearby, progress);
    if (self == NULL && searches_all && tl_range_length(nearby) < tl_range_length(trace))
        self = find_item(snapshot, stage, range, trace, progress);
    return self;
}
