/* The two ways to give a graph its size, and its nodes and edges their places. */
#pragma once

#include "tl-graph.h"
#include "tl-labels.h"

enum {
    TL_GRAPH_MARGIN = 10,
    TL_GRAPH_LINE_HEIGHT = 18,
    TL_GRAPH_WIDEST_NAME = 200,
};

/* Returns false if Graphviz is not installed, fails or takes too long. */
bool tl_graph_place_by_graphviz(TlGraph *self, TlLabels *labels);

/* Returns false if there is room only for the busiest nodes. */
bool tl_graph_place_in_matrix(TlGraph *self, TlLabels *labels);
