/* Follows the items of a chain. */
#include "tl-chains.h"

#include "tl-stage.h"

#include <glib/gi18n.h>

enum {
    MOST_SEARCHED = 1 << 16, /* of a stage's flows, for one that is more than a wake-up */
};

typedef struct {
    const TlSnapshot *snapshot;
    const TlChain *chain;
    TlStage stages[TL_CHAIN_MOST_STAGES];
    TlStage fed; /* the first again, as one that follows an interrupt that is not recorded */
    bool has_wake_ups;
} Walk;

static bool gets_only_wake_ups(const TlSnapshot *snapshot, TlEntityId to, TlEntityId from)
{
    TlFlowReader reader;
    tl_flow_reader_init(&reader, &snapshot->entities[to].inflows, TL_TIME_MIN);
    bool has_wake_up = false;
    const TlFlow *flow;
    for (int i = 0; i < MOST_SEARCHED && (flow = tl_flow_reader_next(&reader)) != NULL; i++) {
        if (flow->from == from && flow->kind != TL_FLOW_WAKE_UP)
            return false;
        has_wake_up |= flow->from == from;
    }
    return has_wake_up;
}

/* Whether a queue is what the stage rests on, unlike one that polls it at the pace of something else. */
static bool is_woken_by_items(const TlSnapshot *snapshot, TlEntityId to, TlEntityId from)
{
    TlFlowReader reader;
    tl_flow_reader_init(&reader, &snapshot->entities[to].inflows, TL_TIME_MIN);
    TlFlow before = { 0 };
    const TlFlow *flow;
    for (int i = 0; i < MOST_SEARCHED && (flow = tl_flow_reader_next(&reader)) != NULL; i++, before = *flow)
        if (flow->from == from && flow->kind == TL_FLOW_ITEM && before.kind == TL_FLOW_WAKE_UP &&
            before.via == flow->via)
            return true;
    return false;
}

static void walk_init(Walk *self, const TlSnapshot *snapshot, const TlChain *chain)
{
    *self = (Walk){ snapshot, chain };
    tl_stage_init(&self->fed, snapshot, chain->stages[0], TL_NO_ENTITY, false);
    self->fed.takes_hidden = true;
    for (size_t i = 0; i < chain->n_stages; i++) {
        TlEntityId from = i > 0 ? chain->stages[i - 1] : TL_NO_ENTITY;
        bool takes_wake_ups = i > 0 && gets_only_wake_ups(snapshot, chain->stages[i], from);
        tl_stage_init(&self->stages[i], snapshot, chain->stages[i], from, takes_wake_ups);
        self->has_wake_ups |= takes_wake_ups;
    }
}

int64_t tl_chain_get_signature(const TlChain *self, const TlSnapshot *snapshot)
{
    uint64_t signature =
        is_woken_by_items(snapshot, self->stages[self->n_stages - 1], self->stages[self->n_stages - 2]);
    for (size_t i = 0; i < self->n_stages; i++)
        signature = (signature * 1000003 + self->stages[i]) * 2 +
                    (i > 0 && gets_only_wake_ups(snapshot, self->stages[i], self->stages[i - 1]));
    return (int64_t)signature;
}

/* A first stage that works off a queue of its own begins anew with each item. */
static void find_start(Walk *self, TlChainItem *item)
{
    int64_t sent_ns = item->hops[0].start_ns;
    const TlFlow *input = tl_stage_find_input(&self->stages[0], sent_ns);
    TlStageWork work = tl_stage_find_work(&self->stages[0], sent_ns);
    bool is_queued = input != NULL && input->kind == TL_FLOW_ITEM && input->start_ns > work.begun_ns;
    item->range.start_ns = is_queued ? input->end_ns : work.started_ns;
    item->is_bound = !is_queued && !work.is_start_known;
}

/* An interrupt that is not recorded cannot be named as a stage, so its send is where the chain begins. */
static void go_back_to_hidden_send(Walk *self, TlChainItem *item, int64_t last_ns)
{
    TlStageCause cause = tl_stage_find_cause(&self->fed, &item->hops[0], last_ns);
    if (cause.input == NULL)
        return;
    item->widest.start_ns = MIN(item->widest.start_ns, (cause.oldest != NULL ? cause.oldest : cause.input)->start_ns);
    if (!cause.is_guess)
        item->range.start_ns = MIN(item->range.start_ns, cause.input->start_ns);
}

/* The earliest start of anything that may have led to @hop, which reaches stage @index. */
static int64_t find_earliest_start(Walk *self, TlFlow hop, size_t index)
{
    for (size_t i = index - 1; i > 0; i--) {
        TlStageCause cause = tl_stage_find_cause(&self->stages[i], &hop, TL_TIME_MIN);
        if (cause.input == NULL)
            return hop.start_ns;
        hop = *(cause.oldest != NULL ? cause.oldest : cause.input);
    }
    TlChainItem item = { .hops = { hop } };
    find_start(self, &item);
    return item.range.start_ns;
}

/* Fills in the hops up to the one into stage @index, which is set, and the start. @last_ns is when the hop before that
 * one was sent. Returns false if the stage before sent it for another reason. */
static bool trace_back(Walk *self, TlChainItem *item, size_t index, int64_t last_ns)
{
    TlFlow oldest = { 0 };
    size_t oldest_index = 0;
    item->is_guess = false;
    for (size_t i = index - 1; i > 0; i--) {
        TlStageCause cause = tl_stage_find_cause(&self->stages[i], &item->hops[i], last_ns);
        item->is_guess |= cause.is_guess;
        if (cause.input == NULL) {
            item->range.start_ns = item->widest.start_ns = self->snapshot->range.start_ns;
            return cause.is_guess;
        }
        if (cause.oldest != NULL && oldest_index == 0) {
            oldest = *cause.oldest;
            oldest_index = i;
        }
        item->hops[i - 1] = *cause.input;
        last_ns = cause.sent_before_ns;
    }
    find_start(self, item);
    int64_t earliest_ns = oldest_index > 0 ? find_earliest_start(self, oldest, oldest_index) : TL_TIME_MAX;
    item->widest.start_ns = MIN(item->range.start_ns, earliest_ns);
    go_back_to_hidden_send(self, item, last_ns);
    return true;
}

/* When the last stage takes the next item from the same object, or TL_TIME_MAX. @ahead is just past @flow. */
static int64_t find_next_receive(const TlSnapshot *snapshot, TlEntityId id, const TlFlow *flow, TlFlowReader ahead,
                                 bool ends_with_job)
{
    if (flow->kind != TL_FLOW_ITEM)
        return TL_TIME_MAX;
    /* Either way, the search never goes over the same flows twice for one object. */
    int64_t reached_ns = flow->end_ns;
    for (const TlFlow *next; (next = tl_flow_reader_next(&ahead)) != NULL; reached_ns = next->end_ns) {
        bool is_receive = next->kind == TL_FLOW_ITEM || next->kind == TL_FLOW_UNPAIRED;
        if (is_receive && next->via == flow->via && next->end_ns > flow->end_ns)
            return next->end_ns;
        if (ends_with_job && next->end_ns > reached_ns &&
            tl_stage_find_end(snapshot, id, reached_ns, next->end_ns) < next->end_ns)
            break;
    }
    return TL_TIME_MAX;
}

static void find_end(const TlSnapshot *snapshot, TlEntityId id, const TlFlowReader *ahead, bool rests_on_items,
                     TlChainItem *item)
{
    const TlFlow *flow = &ahead->flow;
    int64_t end_ns = tl_stage_find_end(snapshot, id, flow->end_ns, find_next_receive(snapshot, id, flow, *ahead, true));
    item->is_bound |= end_ns > snapshot->range.end_ns;
    item->range.end_ns = item->widest.end_ns = MIN(end_ns, snapshot->range.end_ns);
    bool may_go_on = rests_on_items && flow->kind == TL_FLOW_ITEM && end_ns < snapshot->range.end_ns &&
                     tl_stage_find_latest_end(snapshot, id, flow, end_ns, end_ns + 1) > end_ns;
    if (!may_go_on)
        return;
    int64_t next_ns = find_next_receive(snapshot, id, flow, *ahead, false);
    int64_t latest_ns = tl_stage_find_latest_end(snapshot, id, flow, end_ns, MIN(next_ns, snapshot->range.end_ns));
    item->widest.end_ns = MAX(end_ns, latest_ns);
}

const char *tl_chain_walk(const TlSnapshot *snapshot, const TlChain *chain, TlRange range, TlChainItemFunc func,
                          void *data, const TlProgress *progress)
{
    g_autofree Walk *self = g_new(Walk, 1);
    walk_init(self, snapshot, chain);
    size_t last = chain->n_stages - 1;
    TlEntityId id = chain->stages[last];
    TlChainItem item = { 0 };
    int64_t previous_sent_ns = TL_TIME_MIN, last_hop_ns = TL_TIME_MIN;
    bool rests_on_items = is_woken_by_items(snapshot, id, chain->stages[last - 1]);
    TlFlowReader reader;
    tl_flow_reader_init_before(&reader, &snapshot->entities[id].inflows, range.start_ns);
    for (const TlFlow *flow; (flow = tl_flow_reader_next(&reader)) != NULL && flow->end_ns <= range.end_ns &&
                             tl_snapshot_keep_going(snapshot, progress);) {
        item.hops[last - 1] = *flow;
        if (!tl_stage_accepts(&self->stages[last], flow))
            continue;
        bool is_of_chain = trace_back(self, &item, last, last_hop_ns);
        last_hop_ns = MAX(last_hop_ns, flow->start_ns);
        if (!is_of_chain)
            continue;
        bool has_data = false;
        for (size_t i = 0; i < last; i++)
            has_data |= item.hops[i].kind == TL_FLOW_DATA;
        item.is_repeat = has_data && !item.is_guess && item.range.start_ns <= previous_sent_ns;
        previous_sent_ns = MAX(previous_sent_ns, item.range.start_ns);
        if (flow->end_ns < range.start_ns)
            continue;
        find_end(snapshot, id, &reader, rests_on_items, &item);
        if (!tl_snapshot_has_loss(snapshot, item.range) && !func(&item, data))
            break;
    }
    return self->has_wake_ups
               ? _("A stage is only seen to be woken, so an item that comes while it is busy does not show. "
                   "Record the calls that send and receive.")
               : NULL;
}

const char *tl_chain_explain_widest(void)
{
    return _("An item may have taken longer than is shown: a stage takes several at once, or waits for something else "
             "while it has one, or the item is older than the trace.");
}

/* Blindness */

/* The start of the item that was sent to stage @index at @time_ns; if that is not known, that time. */
static int64_t find_origin(Walk *self, size_t index, int64_t time_ns)
{
    if (index == 0)
        return time_ns;
    TlChainItem item = { 0 };
    item.hops[index - 1].start_ns = time_ns;
    return trace_back(self, &item, index, time_ns) && !item.is_guess ? item.range.start_ns : time_ns;
}

/* The objects through which @stage gets its items, each with the time of the latest unpaired one in @range. */
static GHashTable *list_inputs(const TlStage *stage, TlRange range, const TlProgress *progress)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTable *objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    TlFlowReader reader;
    tl_flow_reader_init_before(&reader, &stage->snapshot->entities[stage->id].inflows, range.start_ns);
    for (const TlFlow *flow;
         (flow = tl_flow_reader_next(&reader)) != NULL && tl_snapshot_keep_going(stage->snapshot, progress);) {
        if (flow->kind == TL_FLOW_UNPAIRED && flow->end_ns >= range.start_ns && flow->end_ns <= range.end_ns)
            g_hash_table_insert(unpaired, GUINT_TO_POINTER(flow->via), g_memdup2(&flow->end_ns, sizeof flow->end_ns));
        else if (flow->from == stage->from && (flow->kind == TL_FLOW_ITEM || flow->kind == TL_FLOW_ACTIVATION))
            g_hash_table_insert(objects, GUINT_TO_POINTER(flow->via != TL_NO_ENTITY ? flow->via : stage->id), NULL);
    }
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, objects);
    for (void *object; g_hash_table_iter_next(&iter, &object, NULL);)
        g_hash_table_iter_replace(&iter, g_memdup2(g_hash_table_lookup(unpaired, object), sizeof(int64_t)));
    return objects;
}

/* Of the items that are sent to stage @index. */
static void add_blindness(Walk *self, size_t index, TlRange range, TlChainBlindness *found, const TlProgress *progress)
{
    const TlSnapshot *snapshot = self->snapshot;
    TlStage *stage = index > 0 ? &self->stages[index] : &self->fed;
    bool is_last = index + 1 == self->chain->n_stages;
    int64_t end_ns = snapshot->range.end_ns;
    g_autoptr(GHashTable) objects = list_inputs(stage, range, progress);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, objects);
    for (void *object, *value; g_hash_table_iter_next(&iter, &object, &value);) {
        const int64_t *unpaired_ns = value;
        int64_t sent_ns = snapshot->entities[GPOINTER_TO_UINT(object)].undelivered_ns;
        if (unpaired_ns != NULL)
            found->unpaired_ns =
                MAX(found->unpaired_ns,
                    is_last ? tl_stage_find_end(snapshot, stage->id, *unpaired_ns, end_ns) : *unpaired_ns);
        if (sent_ns <= range.end_ns)
            found->undelivered_ns = MIN(found->undelivered_ns, find_origin(self, index, sent_ns));
    }
    const TlFlow *input = is_last ? NULL : tl_stage_find_input(stage, end_ns);
    if (input != NULL && input->end_ns <= range.end_ns &&
        tl_stage_find_end(snapshot, stage->id, input->end_ns, TL_TIME_MAX) > end_ns)
        found->undelivered_ns = MIN(found->undelivered_ns, find_origin(self, index, input->start_ns));
}

TlChainBlindness tl_chain_find_blindness(const TlSnapshot *snapshot, const TlChain *chain, TlRange range,
                                         const TlProgress *progress)
{
    g_autofree Walk *self = g_new(Walk, 1);
    walk_init(self, snapshot, chain);
    TlChainBlindness found = { TL_TIME_MAX, TL_TIME_MIN };
    for (size_t i = 0; i < chain->n_stages; i++)
        add_blindness(self, i, range, &found, progress);
    return found;
}
