/* The flows that reach one task or interrupt, in the order of their arrival. A flow is one thing causing another.
 *
 * They are varints in blocks, each block led by a whole time, so a flow takes about seven bytes and any time is found
 * by a binary search. The newest stays in the struct, since a later event can still show that it was none. A copy of
 * the struct is a snapshot, and a zeroed one is empty. */
#pragma once

#include "tl-column.h"
#include "tl-event.h"
#include "tl-time.h"

typedef enum {
    TL_FLOW_NONE,
    TL_FLOW_WAKE_UP,    /* ends a wait. Both its times are that instant */
    TL_FLOW_ITEM,       /* through a queue, a buffer, a semaphore or a notification: from its send to its receive */
    TL_FLOW_ACTIVATION, /* of a declared job, until that starts */
    TL_FLOW_DATA,       /* from the write of a signal to each read of that value */
    TL_FLOW_MESSAGE,    /* between ranks, or of a rendezvous */
    TL_FLOW_UNPAIRED,   /* an item was received whose send the trace does not show. Both its times are that instant */
    TL_N_FLOW_KINDS,
} TlFlowKind;

typedef struct {
    int64_t start_ns, end_ns;
    TlEntityId from; /* none for an interrupt that is not recorded */
    TlEntityId via;  /* the object, if any; the receiver itself for a notification */
    TlFlowKind kind;
} TlFlow;

typedef struct {
    TlColumn blocks;
    TlFlow latest;     /* of no kind if there is none */
    int64_t packed_ns; /* the end of the last that is in a block, */
    TlEntityId packed_via;
    uint8_t packed_kind;
    uint8_t n_used; /* and the bytes of that block */
} TlFlowList;

/* One that arrives before the latest is left out. */
void tl_flow_list_append(TlFlowList *self, TlArena *arena, const TlFlow *flow);

void tl_flow_list_store(TlFlowList *self, TlStore *store);

static inline void tl_flow_list_drop_latest(TlFlowList *self)
{
    self->latest.kind = TL_FLOW_NONE;
}

static inline bool tl_flow_list_is_empty(const TlFlowList *self)
{
    return self->blocks.length == 0 && self->latest.kind == TL_FLOW_NONE;
}

/* Reads a list forwards. Only `flow` is public. */
typedef struct {
    TlFlow flow;

    const TlFlowList *list;
    size_t next_block;
    const uint8_t *data, *end;
    int64_t from_ns;
    TlFlowKind route_kind;
    bool has_read_latest;
} TlFlowReader;

/* Starts before the first flow that arrives at or after @time_ns. */
void tl_flow_reader_init(TlFlowReader *self, const TlFlowList *list, int64_t time_ns);

/* The same, but a hundred or more flows earlier, if there are so many. */
void tl_flow_reader_init_before(TlFlowReader *self, const TlFlowList *list, int64_t time_ns);

/* Returns NULL at the end. */
const TlFlow *tl_flow_reader_next(TlFlowReader *self);
