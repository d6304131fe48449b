/* The figures of a chain, from a walk over its items. */
#include "tl-chains.h"

typedef struct {
    TlChainTiming timing;
    __int128 total_ns;
    int64_t previous_ns; /* the start of the last item that was no repeat, or TL_TIME_MIN */
    const TlSnapshot *snapshot;
    int64_t widest_ns;
} Measuring;

static void keep_longer(TlRange *longest, TlRange range)
{
    if (tl_range_length(range) > tl_range_length(*longest))
        *longest = range;
}

static void note_data(Measuring *self, const TlChainItem *item)
{
    TlRange reaction = { self->previous_ns, item->range.end_ns };
    keep_longer(&self->timing.age, item->range);
    if (!item->is_repeat && self->previous_ns != TL_TIME_MIN && !tl_snapshot_has_loss(self->snapshot, reaction))
        keep_longer(&self->timing.reaction, reaction);
}

static bool count_item(const TlChainItem *item, void *data)
{
    Measuring *self = data;
    TlChainTiming *timing = &self->timing;
    int64_t ns = tl_range_length(item->range);
    if (!item->is_repeat)
        self->widest_ns = MAX(self->widest_ns, tl_range_length(item->widest));
    if (item->is_guess)
        return true;
    for (size_t i = 0; i + 1 < timing->chain.n_stages; i++)
        if (item->hops[i].kind == TL_FLOW_DATA)
            note_data(self, item);
    if (item->is_repeat)
        return true;
    self->previous_ns = item->range.start_ns;
    if (timing->worst.range.start_ns == TL_TIME_MIN || ns > tl_range_length(timing->worst.range))
        timing->worst = *item;
    if (item->is_bound)
        return true;
    timing->least_ns = timing->count++ == 0 ? ns : MIN(timing->least_ns, ns);
    self->total_ns += ns;
    return true;
}

TlChainTiming tl_chain_measure(const TlSnapshot *snapshot, const TlChain *chain, TlRange range,
                               const TlProgress *progress)
{
    Measuring self = { { *chain, .worst.range = { TL_TIME_MIN, TL_TIME_MIN } }, .previous_ns = TL_TIME_MIN, snapshot };
    self.timing.doubt = tl_chain_walk(snapshot, chain, range, count_item, &self, progress);
    if (self.timing.doubt == NULL && self.widest_ns > tl_range_length(self.timing.worst.range))
        self.timing.doubt = tl_chain_explain_widest();
    if (self.timing.count > 0)
        self.timing.mean_ns = (int64_t)((self.total_ns + self.timing.count / 2) / self.timing.count);
    return self.timing;
}

typedef struct {
    TlRange range;
    TlChainItem *item;
    bool is_found;
} Search;

static bool match_item(const TlChainItem *item, void *data)
{
    Search *self = data;
    self->is_found =
        !item->is_guess && item->range.start_ns == self->range.start_ns && item->range.end_ns >= self->range.end_ns;
    *self->item = *item;
    return !self->is_found;
}

bool tl_chain_find_item(const TlSnapshot *snapshot, const TlChain *chain, TlRange range, TlChainItem *item,
                        const TlProgress *progress)
{
    Search self = { range, item };
    tl_chain_walk(snapshot, chain, range, match_item, &self, progress);
    return self.is_found;
}
