/* A row for each sender and a column for each receiver, both by name. */
#include "tl-graph-layouts.h"
#include "tl-text.h"

enum {
    MOST_LINES = 128,      /* rows, and columns */
    MOST_WIDE_COLUMNS = 8, /* which have room for a label in each cell */
    PADDING = 6,
};

static int compare_traffic(const void *a, const void *b, void *is_row)
{
    const TlGraphNode *first = *(TlGraphNode *const *)a;
    const TlGraphNode *second = *(TlGraphNode *const *)b;
    uint64_t counts[] = { is_row ? first->n_sent : first->n_received, is_row ? second->n_sent : second->n_received };
    return (counts[0] < counts[1]) - (counts[0] > counts[1]);
}

static int compare_names(const void *a, const void *b)
{
    return tl_text_compare_naturally((*(TlGraphNode *const *)a)->name, (*(TlGraphNode *const *)b)->name);
}

/* Returns: (transfer container): the TlGraphNode that get a row, or else a column. */
static GPtrArray *choose_nodes(const TlGraph *self, bool is_row, bool *has_all)
{
    GPtrArray *nodes = g_ptr_array_new();
    for (guint i = 0; i < self->nodes->len; i++) {
        TlGraphNode *node = tl_graph_get_node(self, i);
        if ((is_row ? node->n_sent : node->n_received) > 0)
            g_ptr_array_add(nodes, node);
    }
    *has_all &= nodes->len <= MOST_LINES;
    g_ptr_array_sort_with_data(nodes, compare_traffic, GINT_TO_POINTER(is_row));
    g_ptr_array_set_size(nodes, (int)MIN(nodes->len, MOST_LINES));
    g_ptr_array_sort(nodes, compare_names);
    return nodes;
}

static int measure_names(const GPtrArray *nodes, TlLabels *labels)
{
    int width = 0;
    for (guint i = 0; i < nodes->len; i++)
        width = MAX(width, tl_labels_measure(labels, ((const TlGraphNode *)nodes->pdata[i])->name, TL_LABEL_SMALL));
    return MIN(width, TL_GRAPH_WIDEST_NAME) + 3 * PADDING;
}

static int measure_labels(const TlGraph *self, TlLabels *labels)
{
    int width = 0;
    for (guint i = 0; i < MIN(self->edges->len, MOST_LINES * MOST_WIDE_COLUMNS); i++)
        width = MAX(width, tl_labels_measure(labels, tl_graph_get_edge(self, i)->label, TL_LABEL_SMALL));
    return width + 2 * PADDING;
}

bool tl_graph_place_in_matrix(TlGraph *self, TlLabels *labels)
{
    bool has_all = true;
    g_autoptr(GPtrArray) rows = choose_nodes(self, true, &has_all);
    g_autoptr(GPtrArray) columns = choose_nodes(self, false, &has_all);
    bool is_wide = columns->len <= MOST_WIDE_COLUMNS;
    int names_width = measure_names(columns, labels);
    int cell_width = is_wide ? MAX(measure_labels(self, labels), names_width) : TL_GRAPH_LINE_HEIGHT;
    int cell_height = TL_GRAPH_LINE_HEIGHT + (is_wide ? PADDING : 0);
    int left = TL_GRAPH_MARGIN + measure_names(rows, labels);
    int top = TL_GRAPH_MARGIN + (is_wide ? cell_height : names_width);

    for (int i = 0; i < (int)rows->len; i++)
        ((TlGraphNode *)rows->pdata[i])->box =
            (TlBox){ TL_GRAPH_MARGIN, top + i * cell_height, left, top + (i + 1) * cell_height };
    for (int i = 0; i < (int)columns->len; i++)
        ((TlGraphNode *)columns->pdata[i])->column_box =
            (TlBox){ left + i * cell_width, TL_GRAPH_MARGIN, left + (i + 1) * cell_width, top };
    for (guint i = 0; i < self->edges->len; i++) {
        TlGraphEdge *edge = tl_graph_get_edge(self, i);
        TlBox row = tl_graph_get_node(self, edge->from)->box;
        TlBox column = tl_graph_get_node(self, edge->to)->column_box;
        edge->box = (TlBox){ column.left, row.top, column.right, row.bottom };
    }
    self->width = left + (int)columns->len * cell_width + TL_GRAPH_MARGIN;
    self->height = top + (int)rows->len * cell_height + TL_GRAPH_MARGIN;
    return has_all;
}
