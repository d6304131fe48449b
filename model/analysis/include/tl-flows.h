/* Who passes what to whom: queries over the flows that the index stores for each task and interrupt. */
#pragma once

#include "tl-snapshot.h"

/* The word that scripts see, such as "wake-up"; and that, translated. */
const char *tl_flow_kind_get_key(TlFlowKind kind);
const char *tl_flow_kind_get_label(TlFlowKind kind);

/* One task or interrupt ending a wait of another, by a wake-up or a message. */
typedef struct {
    TlEntityId waker, woken; /* none if there is no such thing */
    int64_t sent_ns, time_ns;
} TlWake;

/* What ended that wait of @task. A delay or a time-out has nothing: the tick ends it, in whichever task happens to run.
 */
TlWake tl_wake_find_at_end(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *wait);

/* The same for the wait in which @task is at @time_ns, or else for its last one before. */
TlWake tl_wake_find_of(const TlSnapshot *snapshot, TlEntityId task, int64_t time_ns);

/* The first wait that @waker ends from @time_ns on, before it next rests itself. */
TlWake tl_wake_find_by(const TlSnapshot *snapshot, TlEntityId waker, int64_t time_ns);

/* Calls @func for each flow to @to that arrives in @range, until that returns false. Unlike the index, it gives a
 * wake-up the time at which its task runs as its end, if the trace shows that; and it leaves out the wake-ups that only
 * go with an item or a message, all that are unpaired, and all that cross a loss. */
typedef bool (*TlFlowFunc)(const TlFlow *flow, TlEntityId to, void *data);
void tl_flows_walk(const TlSnapshot *snapshot, TlEntityId to, TlRange range, TlFlowFunc func, void *data,
                   const TlProgress *progress);

/* All flows of one kind from one sender to one receiver through one object. */
typedef struct {
    TlEntityId from, to, via;
    TlFlowKind kind;
    uint64_t count;
    int64_t least_ns;
    __int128 total_ns;
    TlRange longest;
} TlRoute;

/* Returns: (transfer full): TlRoute, of the flows that arrive in @range; by receiver, then by first arrival. */
GArray *tl_routes_list(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress);

/* Whether those are a lock's hand-overs, which pass on no work. */
bool tl_route_is_of_lock(const TlRoute *self, const TlSnapshot *snapshot);
