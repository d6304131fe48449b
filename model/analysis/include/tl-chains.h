/* Chains: paths along which tasks and interrupts, the stages, pass work on; and how long each item takes from end to
 * end.
 *
 * An item's latency runs from the start of the first stage's run to the end of the last stage's work on it. A stage
 * works on an item from receiving it until it takes the next from the same object, or its job ends. What it sends
 * meanwhile carries the item on, as does its first send after that, if there was none. Items are walked, never stored,
 * and followed backwards from the last stage. */
#pragma once

#include "tl-flows.h"
#include "tl-why.h"

enum {
    TL_CHAIN_MOST_STAGES = 32,
    TL_CHAIN_MOST_FOUND = 64,
};

typedef struct {
    TlEntityId stages[TL_CHAIN_MOST_STAGES];
    size_t n_stages; /* at least 2 */
} TlChain;

/* Reads "A > B > C". A name may be followed by its id in brackets. The error, of G_OPTION_ERROR, says what is wrong. */
bool tl_chain_parse(TlChain *self, const TlSnapshot *snapshot, const char *text, GError **error);

/* Returns: (transfer full): the text that gives it. */
char *tl_chain_dup_name(const TlChain *self, const TlSnapshot *snapshot);

/* The same in the names that people see. Rules and scripts get the recorded ones, which other traces have too. */
char *tl_chain_dup_label(const TlChain *self, const TlSnapshot *snapshot);

/* Returns: (transfer full): TlChain, the pipelines that the trace shows in @range. Longer ones come first. */
GArray *tl_chains_find(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress);

typedef struct {
    TlRange range;
    bool is_bound;  /* the trace cuts it off at either end, so it took at least that */
    bool is_repeat; /* its value has reached the last stage before. Only signals are read more than once */
    TlRange widest; /* that it may have taken, if a stage takes several at once, or the last waits for something else */
    bool is_guess;  /* there may be no such item, and only `widest` and the last hop are set */
    TlFlow hops[TL_CHAIN_MOST_STAGES - 1];
} TlChainItem;

/* Calls @func for each item that reaches the last stage in @range, in that order, until it returns false. Those that
 * cross a loss are left out. Returns why items may be missing that the trace should show, translated; or NULL. */
typedef bool (*TlChainItemFunc)(const TlChainItem *item, void *data);
const char *tl_chain_walk(const TlSnapshot *snapshot, const TlChain *chain, TlRange range, TlChainItemFunc func,
                          void *data, const TlProgress *progress);

/* Translated: why an item's widest range is wider than its range. */
const char *tl_chain_explain_widest(void);

/* It changes if a later snapshot makes the same walk give other items, without having revised the past. */
int64_t tl_chain_get_signature(const TlChain *self, const TlSnapshot *snapshot);

/* What no walk sees, though a rule must heed it. */
typedef struct {
    int64_t undelivered_ns; /* the start of the oldest item that may still be on its way, or TL_TIME_MAX */
    int64_t unpaired_ns;    /* the latest end of work on an item that is paired with no send, or TL_TIME_MIN */
} TlChainBlindness;
TlChainBlindness tl_chain_find_blindness(const TlSnapshot *snapshot, const TlChain *chain, TlRange range,
                                         const TlProgress *progress);

typedef struct {
    TlChain chain;
    uint64_t count; /* of whole items, without repeats; the least and the mean are of those */
    int64_t least_ns, mean_ns;
    TlChainItem worst; /* it may be a bound. Its range is empty and starts at TL_TIME_MIN if there is none */
    const char *doubt; /* as tl_chain_walk() returns it */

    /* Only where a stage reads a signal, and else both are 0. The first is the longest from the start of a job of the
     * first stage to the end of any job of the last that still uses its value. The second is the longest that a change
     * at the first stage may take to show at the last, if it just misses a job whose value gets through. */
    TlRange age, reaction;
} TlChainTiming;

/* Of the items that reach the last stage in @range. */
TlChainTiming tl_chain_measure(const TlSnapshot *snapshot, const TlChain *chain, TlRange range,
                               const TlProgress *progress);

/* The item whose range that is. */
bool tl_chain_find_item(const TlSnapshot *snapshot, const TlChain *chain, TlRange range, TlChainItem *item,
                        const TlProgress *progress);

typedef struct {
    TlPart part;
    TlEntityId stage;
    bool is_hand_over; /* the moment from the send until the stage is woken */
} TlStagePart;

/* Returns: (transfer full): TlStagePart, by stage and then the longest first. They add up to the item's latency. */
GArray *tl_chain_list_parts(const TlSnapshot *snapshot, const TlChain *chain, const TlChainItem *item,
                            const TlProgress *progress);

/* Of those that are not work on the item; NULL if there is none. */
const TlStagePart *tl_chain_find_longest_delay(const GArray *parts);

/* Returns: (transfer full): translated; a phrase such as "Preempted by Fast", and one sentence on the whole item. */
char *tl_stage_part_dup_label(const TlStagePart *self, const TlSnapshot *snapshot);
char *tl_chain_dup_sentence(const TlSnapshot *snapshot, const TlChainItem *item, const GArray *parts);
