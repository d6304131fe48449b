#include "tl-flow-list.h"

#include "tl-varint.h"

#include <string.h>

/* A flow is, as varints: its sender with one of the forms below; for a new route, its object with its kind; the time
 * since the previous arrival; and for most kinds its length. No first byte is 0, which ends a block. */
enum {
    SAME_ROUTE = 1,
    NEW_ROUTE = 2,
    WAKE_UP_ON_ROUTE =
        3, /* through the route's object. Wake-ups alternate with items, so it leaves the route as it is */
    FORM_BITS = 2,
    KIND_BITS = 3,
};
G_STATIC_ASSERT(TL_N_FLOW_KINDS <= 1 << KIND_BITS);

enum {
    BLOCKS_BEFORE = 8,
};

typedef struct {
    int64_t first_ns;
    uint8_t data[248];
} Block;

static bool has_length(TlFlowKind kind)
{
    return kind != TL_FLOW_WAKE_UP && kind != TL_FLOW_UNPAIRED;
}

static int get_form(const TlFlowList *self)
{
    if (self->packed_kind == TL_FLOW_NONE || self->latest.via != self->packed_via)
        return NEW_ROUTE;
    if (self->latest.kind == TL_FLOW_WAKE_UP)
        return WAKE_UP_ON_ROUTE;
    return self->latest.kind == self->packed_kind ? SAME_ROUTE : NEW_ROUTE;
}

static size_t encode(const TlFlowList *self, uint8_t *bytes)
{
    const TlFlow *flow = &self->latest;
    uint8_t *out = tl_varint_put(bytes, (uint64_t)flow->from << FORM_BITS | get_form(self));
    if (get_form(self) == NEW_ROUTE)
        out = tl_varint_put(out, (uint64_t)flow->via << KIND_BITS | flow->kind);
    out = tl_varint_put(out, (uint64_t)flow->end_ns - (uint64_t)self->packed_ns);
    if (has_length(flow->kind))
        out = tl_varint_put(out, (uint64_t)flow->end_ns - (uint64_t)flow->start_ns);
    return out - bytes;
}

static void pack_latest(TlFlowList *self, TlArena *arena)
{
    uint8_t bytes[4 * TL_VARINT_MOST_SIZE];
    size_t size = encode(self, bytes);
    if (self->blocks.length == 0 || self->n_used + size > sizeof((Block *)NULL)->data) {
        self->packed_ns = tl_column_add(&self->blocks, Block, arena)->first_ns = self->latest.end_ns;
        self->packed_kind = TL_FLOW_NONE;
        self->n_used = 0;
        size = encode(self, bytes);
    }
    Block *block = tl_column_get_item(&self->blocks, sizeof(Block), self->blocks.length - 1);
    memcpy(block->data + self->n_used, bytes, size);
    self->n_used += size;
    self->packed_ns = self->latest.end_ns;
    if (get_form(self) == NEW_ROUTE) {
        self->packed_via = self->latest.via;
        self->packed_kind = self->latest.kind;
    }
}

void tl_flow_list_append(TlFlowList *self, TlArena *arena, const TlFlow *flow)
{
    bool has_latest = self->latest.kind != TL_FLOW_NONE;
    if (!tl_flow_list_is_empty(self) && flow->end_ns < (has_latest ? self->latest.end_ns : self->packed_ns))
        return;
    if (has_latest)
        pack_latest(self, arena);
    self->latest = *flow;
    self->latest.start_ns = has_length(flow->kind) ? MIN(flow->start_ns, flow->end_ns) : flow->end_ns;
}

static void start_at(TlFlowReader *self, const TlFlowList *list, int64_t time_ns, size_t n_blocks_back)
{
    size_t n_before = time_ns > TL_TIME_MIN ? tl_column_count_until(&list->blocks, sizeof(Block), 0, time_ns - 1) : 0;
    *self = (TlFlowReader){ .list = list, .next_block = n_before - MIN(n_before, n_blocks_back), .from_ns = time_ns };
}

void tl_flow_reader_init(TlFlowReader *self, const TlFlowList *list, int64_t time_ns)
{
    start_at(self, list, time_ns, 1);
}

void tl_flow_reader_init_before(TlFlowReader *self, const TlFlowList *list, int64_t time_ns)
{
    start_at(self, list, time_ns, BLOCKS_BEFORE);
    self->from_ns = TL_TIME_MIN;
}

static bool read_packed(TlFlowReader *self)
{
    const TlFlowList *list = self->list;
    if (self->data == self->end || *self->data == 0) {
        if (self->next_block == list->blocks.length)
            return false;
        const Block *block = tl_column_get(&list->blocks, Block, self->next_block++);
        self->data = block->data;
        self->end = block->data + (self->next_block == list->blocks.length ? list->n_used : sizeof block->data);
        self->flow.end_ns = block->first_ns;
    }
    TlFlow *flow = &self->flow;
    uint64_t head = tl_varint_take(&self->data);
    int form = head & ((1 << FORM_BITS) - 1);
    flow->from = head >> FORM_BITS;
    if (form == NEW_ROUTE) {
        uint64_t route = tl_varint_take(&self->data);
        flow->via = route >> KIND_BITS;
        self->route_kind = route & ((1 << KIND_BITS) - 1);
    }
    flow->kind = form == WAKE_UP_ON_ROUTE ? TL_FLOW_WAKE_UP : self->route_kind;
    flow->end_ns = (int64_t)((uint64_t)flow->end_ns + tl_varint_take(&self->data));
    flow->start_ns = (int64_t)((uint64_t)flow->end_ns - (has_length(flow->kind) ? tl_varint_take(&self->data) : 0));
    return true;
}

const TlFlow *tl_flow_reader_next(TlFlowReader *self)
{
    while (read_packed(self))
        if (self->flow.end_ns >= self->from_ns)
            return &self->flow;
    if (self->has_read_latest || self->list->latest.kind == TL_FLOW_NONE || self->list->latest.end_ns < self->from_ns)
        return NULL;
    self->has_read_latest = true;
    self->flow = self->list->latest;
    return &self->flow;
}

void tl_flow_list_store(TlFlowList *self, TlStore *store)
{
    tl_column_store(&self->blocks, sizeof(Block), store, NULL, NULL);
}
