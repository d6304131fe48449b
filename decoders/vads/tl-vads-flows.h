/* Pairs the two ends of a request to another node, and of its answer. Each end names the other's node and the same
 * number. The clocks of nodes differ, so either end may come first. */
#pragma once

#include "tl-vads-types.h"

typedef struct {
    TlBuilder *builder;
    GTree *ends; /* that wait for their other end */
} TlVadsFlows;

TlVadsFlows tl_vads_flows_new(TlBuilder *builder);
void tl_vads_flows_clear(TlVadsFlows *self);

typedef struct {
    TlVadsRemote remote;
    TlEntityId task;
    int64_t time_ns;
} TlVadsFlowEnd;

void tl_vads_flows_add(TlVadsFlows *self, TlVadsFlowEnd end, unsigned node, uint64_t other_node, uint64_t number);
