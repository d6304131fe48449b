#include "tl-vads-flows.h"

#include "tl-vads-map.h"

typedef struct {
    TlVadsKey key; /* the route, and the number of the request */
    TlVadsFlowEnd end;
} Pending;

TlVadsFlows tl_vads_flows_new(TlBuilder *builder)
{
    return (TlVadsFlows){ builder, tl_vads_map_new(g_free) };
}

void tl_vads_flows_clear(TlVadsFlows *self)
{
    g_tree_unref(self->ends);
}

void tl_vads_flows_add(TlVadsFlows *self, TlVadsFlowEnd end, unsigned node, uint64_t other_node, uint64_t number)
{
    if (other_node >= TL_VADS_MAX_NODES)
        return;
    bool is_sent = end.remote == TL_VADS_REQUEST_SENT || end.remote == TL_VADS_ANSWER_SENT;
    bool is_answer = end.remote == TL_VADS_ANSWER_SENT || end.remote == TL_VADS_ANSWER_RECEIVED;
    uint64_t nodes = is_sent ? (uint64_t)node * TL_VADS_MAX_NODES + other_node : other_node * TL_VADS_MAX_NODES + node;
    Pending *pending = tl_vads_map_get(self->ends, 2 * nodes + is_answer, number, sizeof *pending);
    if (pending->end.remote == TL_VADS_LOCAL || pending->end.remote == end.remote) {
        pending->end = end;
        return;
    }
    TlVadsFlowEnd from = is_sent ? end : pending->end, to = is_sent ? pending->end : end;
    tl_builder_add_flow(self->builder, from.task, from.time_ns, to.task, to.time_ns, (int64_t)number, TL_FLOW_UNKNOWN);
    g_tree_remove(self->ends, pending);
}
