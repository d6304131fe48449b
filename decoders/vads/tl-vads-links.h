/* Pairs the two ends of a request to another node, and of its answer. Each end names the other's node and the same
 * number. The clocks of nodes differ, so either end may come first. */
#pragma once

#include "tl-vads-types.h"

typedef struct {
    TlBuilder *builder;
    GTree *ends; /* that wait for their other end */
} TlVadsLinks;

TlVadsLinks tl_vads_links_new(TlBuilder *builder);
void tl_vads_links_clear(TlVadsLinks *self);

typedef struct {
    TlVadsRemote remote;
    TlEntityId task;
    int64_t time_ns;
} TlVadsLinkEnd;

void tl_vads_links_add(TlVadsLinks *self, TlVadsLinkEnd end, unsigned node, uint64_t other_node, uint64_t number);
