/* Something on the timeline that can be pointed at and selected. It stays valid for later snapshots of its trace. */
#pragma once

#include "tl-layout.h"
#include "tl-samples.h"

typedef enum {
    TL_ITEM_NONE,
    TL_ITEM_LANE,     /* a row as a whole */
    TL_ITEM_INTERVAL, /* of the lane's series */
    TL_ITEM_SPAN,     /* of the lane's spans */
    TL_ITEM_FLOW,
    TL_ITEM_LOSS,
    TL_ITEM_EVENT,  /* its lane is its task, if it has one; its index is its row */
    TL_ITEM_SAMPLE, /* a job or another measurement; its index is its TlMetric */
} TlItemKind;

typedef struct {
    TlItemKind kind;
    TlEntityId lane;
    TlRange range;  /* within the trace, as it stood then */
    uint64_t index; /* in its series or its spans */
} TlItem;

TlItem tl_item_for_event(const TlEvent *event, uint64_t row);
TlItem tl_item_for_sample(const TlSample *sample);

/* An entity as a whole; and what it was doing at a time, or the whole if nothing. An interrupt stands for its lanes. */
TlItem tl_item_for_entity(const TlSnapshot *snapshot, TlEntityId id);
TlItem tl_item_for_moment(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns);

/* What @row shows at @time_ns. An interval that lies wholly within @reach_ns of it wins over a longer one that is
 * at rest, so that a single pixel can be hit. */
TlItem tl_item_find(const TlSnapshot *snapshot, const TlRow *row, int64_t time_ns, int64_t reach_ns);

TlItem tl_item_find_loss(const TlSnapshot *snapshot, int64_t time_ns, int64_t reach_ns);

/* The next or previous item in the same lane; at either end, @self. */
TlItem tl_item_step(TlItem self, const TlSnapshot *snapshot, bool forwards);

/* The first item of a lane after or before a time at which it has none; with none there either, the lane. */
TlItem tl_item_find_beside(const TlSnapshot *snapshot, TlEntityId lane, int64_t time_ns, bool forwards);

/* For an INTERVAL: the interval as @snapshot has it, not clipped. */
TlInterval tl_item_get_interval(const TlItem *self, const TlSnapshot *snapshot);

/* For a SPAN, a FLOW or a LOSS. */
const TlSpan *tl_item_get_span(const TlItem *self, const TlSnapshot *snapshot);

/* The edge in @row that is nearest to @time_ns, if one is within @reach_ns; else @time_ns. */
int64_t tl_item_snap(const TlSnapshot *snapshot, const TlRow *row, int64_t time_ns, int64_t reach_ns);
