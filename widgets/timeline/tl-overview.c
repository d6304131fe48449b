#include "tl-overview.h"

#include "tl-widget-painter.h"

#include <math.h>

enum {
    LEAST_DRAG_PX = 4,
};

struct _TlOverview {
    GtkWidget parent_instance;
    TlDocument *document;
    TlWidgetPainter painter;
    TlViewport dragged; /* as it was when the drag began */
    double drag_start_x;
};

G_DEFINE_FINAL_TYPE(TlOverview, tl_overview, GTK_TYPE_WIDGET)

static void tl_overview_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlOverview *self = TL_OVERVIEW(widget);
    if (self->document->snapshot == NULL)
        return;
    TlScene scene = tl_widget_painter_get_scene(&self->painter, self->document);
    tl_widget_painter_draw(&self->painter, snapshot, tl_painter_draw_overview, &scene);
}

static int64_t get_time(TlOverview *self, double x)
{
    TlViewport whole = tl_viewport_whole(self->document->snapshot->range);
    return tl_viewport_get_time(&whole, x / gtk_widget_get_width(GTK_WIDGET(self)));
}

/* While the whole trace is in view there is nothing to move, so a drag picks the part to zoom to. */
static void on_drag_update(TlOverview *self, double dx)
{
    TlRange trace = self->document->snapshot->range;
    int64_t from_ns = get_time(self, self->drag_start_x);
    int64_t to_ns = get_time(self, self->drag_start_x + dx);
    if (!tl_viewport_shows_whole(&self->dragged, trace))
        tl_navigator_set_viewport(
            self->document->navigator,
            tl_viewport_pan(self->dragged, trace, (double)(to_ns - from_ns) / self->dragged.span_ns));
    else if (fabs(dx) >= LEAST_DRAG_PX)
        tl_navigator_set_viewport(self->document->navigator,
                                  tl_viewport_around((TlRange){ MIN(from_ns, to_ns), MAX(from_ns, to_ns) }, 0));
}

static void on_drag_begin(TlOverview *self, double x)
{
    TlViewport viewport = tl_navigator_get_viewport(self->document->navigator);
    double place = tl_viewport_get_place(&viewport, get_time(self, x));
    if (place < 0 || place > 1)
        tl_navigator_set_viewport(self->document->navigator,
                                  tl_viewport_pan(viewport, self->document->snapshot->range, place - 0.5));
    self->dragged = tl_navigator_get_viewport(self->document->navigator);
    self->drag_start_x = x;
}

static void tl_overview_finalize(GObject *object)
{
    TlOverview *self = TL_OVERVIEW(object);
    tl_widget_painter_clear(&self->painter);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(tl_overview_parent_class)->finalize(object);
}

static void tl_overview_class_init(TlOverviewClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_overview_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = tl_overview_snapshot;
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "overview");
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void tl_overview_init(TlOverview *self)
{
    tl_widget_painter_init(&self->painter, GTK_WIDGET(self));
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
}

void tl_overview_set_document(TlOverview *self, TlDocument *document)
{
    self->document = g_object_ref(document);
    tl_document_observe_scene(document, G_CALLBACK(gtk_widget_queue_draw), self);
}
