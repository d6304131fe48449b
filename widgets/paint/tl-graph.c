/* The nodes and edges that routes make, and which layout suits them. */
#include "tl-graph-layouts.h"
#include "tl-paint.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* Past these, arrows are no longer easy to follow. */
enum {
    MOST_NODES = 60,
    MOST_EDGES = 90,
    MOST_EDGES_PER_NODE = 3,
};

typedef struct {
    TlGraph *graph;
    GHashTable *node_of; /* an entity to its node's index plus 1 */
    GHashTable *edge_of; /* the same for a pair of nodes */
} Builder;

/* A stall stands for any wait in the kernel. As a node it would join tasks that have nothing to do with each other. */
static bool is_object(const TlSnapshot *snapshot, TlEntityId id)
{
    TlEntityKind kind = snapshot->entities[id].kind;
    return kind != TL_ENTITY_NONE && kind != TL_ENTITY_TASK && kind != TL_ENTITY_INTERRUPT &&
           !(snapshot->entities[id].flags & TL_ENTITY_IS_STALL);
}

static guint get_node(Builder *self, TlEntityId entity)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->node_of, GUINT_TO_POINTER(entity)));
    if (number == 0) {
        TlGraphNode node = { entity, entity != TL_NO_ENTITY ? self->graph->snapshot->entities[entity].name
                                                            : _("an interrupt that is not recorded") };
        number = g_array_append_val(self->graph->nodes, node)->len;
        g_hash_table_insert(self->node_of, GUINT_TO_POINTER(entity), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static void add_leg(Builder *self, TlEntityId from, TlEntityId to, const TlRoute *route)
{
    TlGraphEdge fresh = { .from = get_node(self, from), .longest = route->longest, route->to, .is_of_lock = true };
    fresh.to = get_node(self, to);
    g_autofree char *key = g_strdup_printf("%u %u", fresh.from, fresh.to);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->edge_of, key));
    if (number == 0) {
        number = g_array_append_val(self->graph->edges, fresh)->len;
        g_hash_table_insert(self->edge_of, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    }
    TlGraphEdge *edge = tl_graph_get_edge(self->graph, number - 1);
    edge->count += route->count;
    edge->is_of_lock &=
        tl_route_is_of_lock(route, self->graph->snapshot) && is_object(self->graph->snapshot, route->via);
    if (tl_range_length(route->longest) > tl_range_length(edge->longest)) {
        edge->longest = route->longest;
        edge->receiver = route->to;
    }
    tl_graph_get_node(self->graph, edge->from)->n_sent += route->count;
    tl_graph_get_node(self->graph, edge->to)->n_received += route->count;
}

/* The latency of a flow through an object is written once, on the arrow that leaves the object. */
static void write_label(const TlGraph *graph, TlGraphEdge *edge)
{
    if (is_object(graph->snapshot, tl_graph_get_node(graph, edge->to)->entity))
        g_snprintf(edge->label, sizeof edge->label, "%" PRIu64 "×", edge->count);
    else
        g_snprintf(edge->label, sizeof edge->label, "%" PRIu64 "× ≤ %s", edge->count,
                   tl_duration_format(tl_range_length(edge->longest)).text);
}

static void build(TlGraph *graph, const GArray *routes)
{
    g_autoptr(GHashTable) node_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) edge_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder self = { graph, node_of, edge_of };
    g_array_set_size(graph->nodes, 0);
    g_array_set_size(graph->edges, 0);
    for (guint i = 0; i < routes->len; i++) {
        const TlRoute *route = &g_array_index(routes, TlRoute, i);
        bool shows_object = !graph->is_matrix && is_object(graph->snapshot, route->via);
        if (shows_object)
            add_leg(&self, route->from, route->via, route);
        add_leg(&self, shows_object ? route->via : route->from, route->to, route);
    }
    for (guint i = 0; i < graph->edges->len; i++)
        write_label(graph, tl_graph_get_edge(graph, i));
}

static bool suits_arrows(const TlGraph *self)
{
    return self->nodes->len <= MOST_NODES &&
           self->edges->len <= MIN(MOST_EDGES, MOST_EDGES_PER_NODE * self->nodes->len);
}

static char *place(TlGraph *self, const GArray *routes, TlLabels *labels)
{
    if (routes->len == 0)
        return g_strdup(_("No task is seen to wake another or to pass it anything."));
    build(self, routes);
    if (suits_arrows(self) && tl_graph_place_by_graphviz(self, labels))
        return g_strdup(_("An arrow gives the count and the longest latency. A dashed one hands over a lock."));
    self->is_matrix = true;
    build(self, routes);
    bool has_all = tl_graph_place_in_matrix(self, labels);
    return g_strjoin(" ", _("Rows send, and columns receive. A stronger colour means more flows."),
                     has_all ? NULL : _("Only the busiest are shown."), NULL);
}

static void clear_edge(void *edge)
{
    g_clear_pointer(&((TlGraphEdge *)edge)->curve, g_array_unref);
}

TlGraph *tl_graph_new(TlSnapshot *snapshot, const GArray *routes, const char *font_family)
{
    TlGraph *self = g_new(TlGraph, 1);
    *self = (TlGraph){ tl_snapshot_ref(snapshot), g_array_new(FALSE, FALSE, sizeof(TlGraphNode)),
                       g_array_new(FALSE, FALSE, sizeof(TlGraphEdge)) };
    g_array_set_clear_func(self->edges, clear_edge);
    g_autoptr(TlPainter) painter = tl_painter_new(&(TlLook){ font_family, TL_DEFAULT_FONT_SIZE_PX });
    g_autofree char *caption = place(self, routes, painter->labels);
    self->caption = g_strjoin(
        " ", caption, tl_snapshot_lacks_events(snapshot) ? _("Events were lost, so flows may be missing") : NULL, NULL);
    return self;
}

void tl_graph_free(TlGraph *self)
{
    g_array_unref(self->nodes);
    g_array_unref(self->edges);
    tl_snapshot_unref(self->snapshot);
    g_free(self->caption);
    g_free(self);
}

static bool holds(TlBox box, TlPoint point)
{
    return point.x >= box.left && point.x < box.right && point.y >= box.top && point.y < box.bottom;
}

const TlGraphNode *tl_graph_find_node(const TlGraph *self, TlPoint point)
{
    for (guint i = 0; i < self->nodes->len; i++)
        if (holds(tl_graph_get_node(self, i)->box, point) || holds(tl_graph_get_node(self, i)->column_box, point))
            return tl_graph_get_node(self, i);
    return NULL;
}

const TlGraphEdge *tl_graph_find_edge(const TlGraph *self, TlPoint point)
{
    for (guint i = 0; i < self->edges->len; i++)
        if (holds(tl_graph_get_edge(self, i)->box, point))
            return tl_graph_get_edge(self, i);
    return NULL;
}
