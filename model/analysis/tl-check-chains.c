/* The rule on a chain's latency. */
#include "tl-check-private.h"

#include "tl-chains.h"

#include <glib/gi18n.h>

enum {
    FEW_EVENTS = 100000,
};

typedef struct {
    const TlCheck *check;
    TlVerdict *verdict;
    const TlChain *chain;
    int64_t settled_ns, next_ns;
    GArray *batch; /* TlSample of the items that reached the last stage at `batch_ns`, which settle together */
    int64_t batch_ns, batch_widest_ns;
} Leg;

static void judge_batch(Leg *self)
{
    for (guint i = 0; i < self->batch->len; i++) {
        const TlSample *sample = &g_array_index(self->batch, TlSample, i);
        tl_verdict_note_value(self->verdict, sample, false);
        if (sample->ns > self->verdict->rule->limit)
            tl_verdict_note_miss(self->verdict, sample, self->check->pass);
    }
    if (self->batch_widest_ns > self->verdict->rule->limit)
        tl_verdict_doubt(self->verdict, tl_chain_explain_widest());
    g_array_set_size(self->batch, 0);
    self->batch_widest_ns = 0;
}

static bool take_item(const TlChainItem *item, void *data)
{
    Leg *self = data;
    int64_t arrival_ns = item->hops[self->chain->n_stages - 2].end_ns;
    if (arrival_ns != self->batch_ns)
        judge_batch(self);
    self->batch_ns = arrival_ns;
    if (item->widest.end_ns >= self->settled_ns) {
        self->batch_widest_ns = 0;
        g_array_set_size(self->batch, 0);
        self->next_ns = arrival_ns;
        return false;
    }
    TlSample sample = { TL_METRIC_RESPONSE, self->chain->stages[self->chain->n_stages - 1],
                        tl_range_length(item->range), item->range,
                        item->is_bound ? TL_JOB_STATE_UNKNOWN : TL_JOB_SURE };
    if (!item->is_repeat && (item->is_guess || tl_range_length(item->widest) > sample.ns))
        self->batch_widest_ns = MAX(self->batch_widest_ns, tl_range_length(item->widest));
    if (!item->is_repeat && !item->is_guess)
        g_array_append_val(self->batch, sample);
    return true;
}

static int64_t walk_leg(const TlCheck *check, TlVerdict *self, TlRange range, int64_t settled_ns, void *chain)
{
    const TlSnapshot *snapshot = check->snapshot;
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(TlSample));
    Leg leg = { check, self, chain, settled_ns, range.end_ns + 1, batch };
    tl_verdict_doubt(self, tl_chain_walk(snapshot, chain, range, take_item, &leg, check->pass->progress));
    judge_batch(&leg);

    /* What an unpaired item meant for the chain may have shown only after its leg was settled. A long trace
     * is searched again for that only when it has ended. */
    if (settled_ns == TL_TIME_MAX && (snapshot->is_finished || snapshot->events.length < FEW_EVENTS))
        range = tl_pass_get_range(check->pass);
    /* An item from before the trace is merely cut by its start, if it was received within the limit. */
    TlChainBlindness blindness = tl_chain_find_blindness(snapshot, chain, range, check->pass->progress);
    if (blindness.unpaired_ns != TL_TIME_MIN && blindness.unpaired_ns - snapshot->range.start_ns > self->rule->limit)
        tl_verdict_doubt(self,
                         _("Some items cannot be paired with their sends, since it is not known what their queue held. "
                           "Record from before the queue is made."));
    if (settled_ns == TL_TIME_MAX && blindness.undelivered_ns != TL_TIME_MAX &&
        snapshot->range.end_ns - blindness.undelivered_ns > self->rule->limit)
        tl_verdict_doubt(self,
                         _("An item that is older than the limit has not reached the last stage when the trace ends."));
    return leg.next_ns;
}

void tl_check_chain(const TlCheck *check, TlVerdict *self)
{
    const TlSnapshot *snapshot = check->snapshot;
    TlChain chain;
    g_autoptr(GError) error = NULL;
    if (!tl_chain_parse(&chain, snapshot, self->rule->path, &error)) {
        tl_verdict_doubt(self, g_intern_string(error->message));
        return;
    }
    tl_verdict_doubt(self, snapshot->doubts[TL_DOUBT_WAITS]);
    if (snapshot->doubts[TL_DOUBT_WAITS] != NULL)
        return;
    tl_verdict_doubt(self, tl_check_explain_gaps(check, self->rule));
    TlCheckpointRequest request = { .n_steps = snapshot->events.length, { tl_chain_get_signature(&chain, snapshot) } };
    tl_check_in_legs(check, self, request, walk_leg, &chain);
    if (!self->has_value)
        tl_verdict_doubt(self, _("No item is seen to pass through all of its stages."));
    tl_verdict_conclude(self);
}
