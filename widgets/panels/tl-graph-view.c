#include "tl-graph-view.h"

#include "tl-go-to.h"
#include "tl-graph.h"
#include "tl-text.h"
#include "tl-widget-painter.h"
#include "tl-worker.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    TlSnapshot *snapshot;
    TlRange range;
    const char *font_family; /* interned */
} Request;

struct _TlGraphView {
    GtkWidget parent_instance;
    TlDocument *document;
    TlWidgetPainter painter;
    TlWorker *worker;
    TlGraph *graph;
    uint64_t n_events; /* at the last request */
};

G_DEFINE_FINAL_TYPE(TlGraphView, tl_graph_view, GTK_TYPE_WIDGET)

static void request_free(void *request)
{
    tl_snapshot_unref(((Request *)request)->snapshot);
    g_free(request);
}

static void *lay_out(const void *data, TlProgress *progress)
{
    const Request *request = data;
    g_autoptr(GArray) routes = tl_routes_list(request->snapshot, request->range, progress);
    if (tl_progress_is_cancelled(progress))
        g_array_set_size(routes, 0);
    return tl_graph_new(request->snapshot, routes, request->font_family);
}

static void on_laid_out(void *owner, const void *request G_GNUC_UNUSED, void *graph)
{
    TlGraphView *self = owner;
    g_clear_pointer(&self->graph, tl_graph_free);
    self->graph = graph;
    gtk_widget_queue_resize(GTK_WIDGET(self));
    gtk_widget_queue_draw(GTK_WIDGET(self));
    g_signal_emit_by_name(self, "shown", self->graph->caption);
}

void tl_graph_view_show(TlGraphView *self, TlRange range)
{
    tl_widget_painter_get_painter(&self->painter); /* which looks up the font */
    Request request = { tl_snapshot_ref(self->document->snapshot), range, self->painter.look.font_family };
    bool has_grown = request.snapshot->events.length != self->n_events;
    self->n_events = request.snapshot->events.length;
    (has_grown ? tl_worker_queue : tl_worker_start)(self->worker, g_memdup2(&request, sizeof request));
    if (request.snapshot->is_finished)
        tl_worker_skip_rest(self->worker);
}

/* Its entities mean something else in another trace. */
static void on_replaced(TlGraphView *self)
{
    tl_worker_cancel(self->worker);
    g_clear_pointer(&self->graph, tl_graph_free);
    gtk_widget_queue_resize(GTK_WIDGET(self));
}

/* The widget's pixels to one of the graph's. */
static double get_zoom(TlGraphView *self)
{
    return tl_painter_get_unit(tl_widget_painter_get_painter(&self->painter)) /
           gtk_widget_get_scale_factor(GTK_WIDGET(self));
}

static void tl_graph_view_measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                                  int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                                  int *natural_baseline G_GNUC_UNUSED)
{
    TlGraphView *self = TL_GRAPH_VIEW(widget);
    const TlGraph *graph = self->graph;
    int side = graph == NULL ? 0 : orientation == GTK_ORIENTATION_HORIZONTAL ? graph->width : graph->height;
    *minimum = *natural = (int)ceil(side * get_zoom(self));
}

static void tl_graph_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlGraphView *self = TL_GRAPH_VIEW(widget);
    if (self->graph == NULL)
        return;
    TlScene scene = tl_widget_painter_get_scene(&self->painter, self->document);
    cairo_t *cr = tl_widget_painter_begin(&self->painter, scene.width, scene.height);
    if (cr == NULL)
        return;
    tl_painter_draw_graph(tl_widget_painter_get_painter(&self->painter), cr, self->graph, scene.width, scene.height,
                          tl_selection_get_subject(self->document->selection));
    tl_widget_painter_end(&self->painter, cr, snapshot);
}

static void find(TlGraphView *self, double x, double y, const TlGraphNode **node, const TlGraphEdge **edge)
{
    TlPoint point = { x / get_zoom(self), y / get_zoom(self) };
    *node = self->graph != NULL ? tl_graph_find_node(self->graph, point) : NULL;
    *edge = self->graph != NULL ? tl_graph_find_edge(self->graph, point) : NULL;
}

/* Going through the graph of a measured range must not lose that range. */
static void on_pressed(TlGraphView *self, int n_presses G_GNUC_UNUSED, double x, double y)
{
    const TlGraphNode *node;
    const TlGraphEdge *edge;
    find(self, x, y, &node, &edge);
    if (edge == NULL && (node == NULL || node->entity == TL_NO_ENTITY))
        return;
    const TlSnapshot *snapshot = self->document->snapshot;
    TlItem item = edge != NULL ? tl_item_for_moment(snapshot, edge->receiver, edge->longest.start_ns)
                               : tl_item_for_entity(snapshot, node->entity);
    if (tl_selection_get_measure(self->document->selection, &(TlRange){ 0 }))
        tl_selection_set_item_within_measure(self->document->selection, item);
    else if (edge != NULL)
        tl_go_to_stretch(self->document, item, edge->longest);
    else
        tl_go_to_item(self->document, item);
}

static gboolean tl_graph_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    TlGraphView *self = TL_GRAPH_VIEW(widget);
    const TlGraphNode *node;
    const TlGraphEdge *edge;
    find(self, x, y, &node, &edge);
    if (by_keyboard || (node == NULL && edge == NULL))
        return FALSE;
    g_autofree char *text = edge != NULL
                                ? g_strdup_printf("%s → %s · %s", tl_graph_get_node(self->graph, edge->from)->name,
                                                  tl_graph_get_node(self->graph, edge->to)->name, edge->label)
                                : g_strdup(node->name);
    g_autofree char *printable = tl_text_dup_printable(text);
    gtk_tooltip_set_text(tooltip, printable);
    return TRUE;
}

static void tl_graph_view_finalize(GObject *object)
{
    TlGraphView *self = TL_GRAPH_VIEW(object);
    tl_worker_free(self->worker);
    tl_widget_painter_clear(&self->painter);
    g_clear_pointer(&self->graph, tl_graph_free);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(tl_graph_view_parent_class)->finalize(object);
}

static void tl_graph_view_class_init(TlGraphViewClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_graph_view_finalize;
    GTK_WIDGET_CLASS(klass)->measure = tl_graph_view_measure;
    GTK_WIDGET_CLASS(klass)->snapshot = tl_graph_view_snapshot;
    GTK_WIDGET_CLASS(klass)->query_tooltip = tl_graph_view_query_tooltip;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("shown", TL_TYPE_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void tl_graph_view_init(TlGraphView *self)
{
    static const TlWorkerFuncs funcs = { lay_out, on_laid_out, request_free, (GDestroyNotify)tl_graph_free };
    self->worker = tl_worker_new(&funcs, self);
    tl_widget_painter_init(&self->painter, GTK_WIDGET(self));
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Graph of Flows"), -1);
}

TlGraphView *tl_graph_view_new(TlDocument *document)
{
    TlGraphView *self = g_object_new(TL_TYPE_GRAPH_VIEW, "has-tooltip", TRUE, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document->selection, "changed", G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
    return self;
}
