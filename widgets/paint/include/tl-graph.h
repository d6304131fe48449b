/* Who passes what to whom, as a picture: boxes and arrows, or where those would be a tangle, a matrix of senders and
 * receivers. Lengths are pixels at the default font size. */
#pragma once

#include "tl-picture.h"

typedef struct {
    double x, y;
} TlPoint;

typedef struct {
    TlEntityId entity; /* none for the interrupts that are not recorded */
    const char *name;
    uint64_t n_sent, n_received;
    TlBox box;        /* in a matrix the head of its row, which is empty if it has none */
    TlBox column_box; /* the same for its column */
} TlGraphNode;

/* All flows from one node to another. */
typedef struct {
    guint from, to; /* nodes */
    uint64_t count;
    TlRange longest;
    TlEntityId receiver; /* of that one */
    bool is_of_lock;
    char label[64];
    TlBox box;     /* of the label; in a matrix the cell, which is empty if it was left out */
    GArray *curve; /* TlPoint: the start, and three for each Bézier piece. NULL in a matrix */
} TlGraphEdge;

typedef struct {
    TlSnapshot *snapshot;
    GArray *nodes, *edges;
    bool is_matrix;
    int width, height;
    char *caption; /* translated: how to read it, or why it is empty */
} TlGraph;

/* @routes are TlRoute. It blocks, for a few seconds at most. */
TlGraph *tl_graph_new(TlSnapshot *snapshot, const GArray *routes, const char *font_family);
void tl_graph_free(TlGraph *self);

static inline TlGraphNode *tl_graph_get_node(const TlGraph *self, guint index)
{
    return &g_array_index(self->nodes, TlGraphNode, index);
}

static inline TlGraphEdge *tl_graph_get_edge(const TlGraph *self, guint index)
{
    return &g_array_index(self->edges, TlGraphEdge, index);
}

/* Both may return NULL. */
const TlGraphNode *tl_graph_find_node(const TlGraph *self, TlPoint point);
const TlGraphEdge *tl_graph_find_edge(const TlGraph *self, TlPoint point);

/* Device pixels to one of the graph's. */
double tl_painter_get_unit(const TlPainter *self);

/* Fills @width and @height device pixels, with the graph at the top left. @selected and its arrows stand out. */
void tl_painter_draw_graph(TlPainter *self, cairo_t *cr, const TlGraph *graph, int width, int height,
                           TlEntityId selected);

/* With the caption below it, if @has_caption. */
GBytes *tl_graph_encode(const TlGraph *self, TlPainter *painter, TlPictureFormat format, bool has_caption,
                        GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlGraph, tl_graph_free)
