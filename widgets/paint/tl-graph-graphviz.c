/* Asks tracelane-layout for places. Graphviz gets only numbers and sizes, never a text from the trace. */
#include "tl-graph-layouts.h"
#include "tl-installation.h"

#include <gio/gio.h>
#include <math.h>

#define PROGRAM "tracelane-layout"
#define PIXELS_PER_INCH 72.0

enum {
    NODE_HEIGHT = 28,
    NODE_PADDING = 14,
    LABEL_PADDING = 5,
    LARGEST_SIDE = 8000, /* so that it fits a picture at twice the size */
};

static int get_width(TlBox box)
{
    return box.right - box.left;
}

/* A label is an empty table of its size. The output has no name for an edge, so its colour carries its index. */
static char *dup_question(const TlGraph *self, TlLabels *labels)
{
    GString *text = g_string_new("digraph { rankdir=LR; nodesep=0.16; ranksep=0.3;\n"
                                 "node [shape=box, fixedsize=true, label=\"\"]; edge [dir=none];\n");
    for (guint i = 0; i < self->nodes->len; i++) {
        TlGraphNode *node = tl_graph_get_node(self, i);
        int width = MIN(tl_labels_measure(labels, node->name, 0), TL_GRAPH_WIDEST_NAME) + 2 * NODE_PADDING;
        node->box = (TlBox){ 0, 0, width, NODE_HEIGHT };
        char inches[2][G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%u [width=%s, height=%s];\n", i,
                               g_ascii_dtostr(inches[0], sizeof inches[0], width / PIXELS_PER_INCH),
                               g_ascii_dtostr(inches[1], sizeof inches[1], NODE_HEIGHT / PIXELS_PER_INCH));
    }
    for (guint i = 0; i < self->edges->len; i++) {
        TlGraphEdge *edge = tl_graph_get_edge(self, i);
        int width = tl_labels_measure(labels, edge->label, TL_LABEL_SMALL) + 2 * LABEL_PADDING;
        edge->box = (TlBox){ 0, 0, width, TL_GRAPH_LINE_HEIGHT };
        g_string_append_printf(text,
                               "%u -> %u [color=\"#%06u\", weight=%d, label=<<table border=\"0\" fixedsize=\"true\" "
                               "width=\"%d\" height=\"%d\"><tr><td></td></tr></table>>];\n",
                               edge->from, edge->to, i, edge->is_of_lock ? 1 : 4, width, TL_GRAPH_LINE_HEIGHT);
    }
    return g_string_free(g_string_append(text, "}\n"), FALSE);
}

static char *dup_answer(const char *question)
{
    g_autofree char *program = tl_installation_find("widgets/graphviz/" PROGRAM, TL_LIBEXEC_DIR "/" PROGRAM);
    g_autoptr(GSubprocess) process = g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                                          G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                                                      NULL, program, NULL);
    g_autofree char *answer = NULL;
    return process != NULL && g_subprocess_communicate_utf8(process, question, NULL, &answer, NULL, NULL) &&
                   g_subprocess_get_successful(process)
               ? g_steal_pointer(&answer)
               : NULL;
}

static double read_length(const char *inches)
{
    return fmin(fmax(g_ascii_strtod(inches, NULL) * PIXELS_PER_INCH, -LARGEST_SIDE), LARGEST_SIDE);
}

/* Graphviz counts upwards from the bottom. */
static TlPoint read_point(const TlGraph *self, char **words)
{
    return (TlPoint){ TL_GRAPH_MARGIN + read_length(words[0]), self->height - TL_GRAPH_MARGIN - read_length(words[1]) };
}

static TlBox center_on(TlBox box, TlPoint middle)
{
    int left = (int)lround(middle.x - get_width(box) / 2.0);
    int top = (int)lround(middle.y - (box.bottom - box.top) / 2.0);
    return (TlBox){ left, top, left + get_width(box), top + box.bottom - box.top };
}

/* edge TAIL HEAD N X1 Y1 … XN YN LABEL X Y STYLE COLOUR */
static void read_edge(TlGraph *self, char **words, guint n_words)
{
    uint64_t index, n_points;
    if (words[n_words - 1][0] != '#' ||
        !g_ascii_string_to_unsigned(words[n_words - 1] + 1, 10, 0, self->edges->len - 1, &index, NULL) ||
        !g_ascii_string_to_unsigned(words[3], 10, 4, (n_words - 8) / 2, &n_points, NULL))
        return;
    TlGraphEdge *edge = tl_graph_get_edge(self, index);
    edge->box = center_on(edge->box, read_point(self, words + n_words - 4));
    g_clear_pointer(&edge->curve, g_array_unref);
    edge->curve = g_array_new(FALSE, FALSE, sizeof(TlPoint));
    for (size_t i = 0; i < n_points; i++) {
        TlPoint point = read_point(self, words + 4 + 2 * i);
        g_array_append_val(edge->curve, point);
    }
}

static void read_line(TlGraph *self, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    guint n_words = g_strv_length(words);
    uint64_t index;
    if (n_words >= 4 && g_str_equal(words[0], "graph")) {
        self->width = (int)ceil(read_length(words[2])) + 2 * TL_GRAPH_MARGIN;
        self->height = (int)ceil(read_length(words[3])) + 2 * TL_GRAPH_MARGIN;
    } else if (n_words >= 4 && g_str_equal(words[0], "node") &&
               g_ascii_string_to_unsigned(words[1], 10, 0, self->nodes->len - 1, &index, NULL)) {
        TlGraphNode *node = tl_graph_get_node(self, index);
        node->box = center_on(node->box, read_point(self, words + 2));
    } else if (n_words >= 16 && g_str_equal(words[0], "edge")) {
        read_edge(self, words, n_words);
    }
}

bool tl_graph_place_by_graphviz(TlGraph *self, TlLabels *labels)
{
    g_autofree char *question = dup_question(self, labels);
    g_autofree char *answer = dup_answer(question);
    g_auto(GStrv) lines = g_strsplit(answer != NULL ? answer : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        read_line(self, *line);
    for (guint i = 0; i < self->edges->len; i++)
        if (tl_graph_get_edge(self, i)->curve == NULL)
            return false;
    return self->width > 0 && self->height > 0 && MAX(self->width, self->height) < LARGEST_SIDE;
}
