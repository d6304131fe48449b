#include "tl-overview.h"

#include "tl-widget-painter.h"

#include <math.h>

enum {
    LEAST_DRAG_PX = 4,
};

struct _TlOverview {
    GtkWidget parent_instance;
    TlDocument *document;
    TlWidgetPainter drawing;
    TlViewport dragged; /* as it was when the drag began */
    double drag_start_x;
};

G_DEFINE_FINAL_TYPE(TlOverview, tl_overview, GTK_TYPE_WIDGET)

static void tl_overview_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlOverview *self = TL_OVERVIEW(widget);
    if (tl_document_get_snapshot(self->document) == NULL)
        return;
    TlScene scene = tl_widget_painter_get_scene(&self->drawing, self->document);
    tl_widget_painter_draw(&self->drawing, snapshot, tl_painter_draw_overview, &scene);
}

static int64_t get_time(TlOverview *self, double x)
{
    TlViewport whole = tl_viewport_whole(tl_document_get_snapshot(self->document)->range);
    return tl_viewport_get_time(&whole, x / gtk_widget_get_width(GTK_WIDGET(self)));
}

/* While the whole trace is in view there is nothing to move, so a drag picks the part to zoom to. */
static void on_drag_update(TlOverview *self, double dx)
{
    TlRange trace = tl_document_get_snapshot(self->document)->range;
    int64_t from_ns = get_time(self, self->drag_start_x);
    int64_t to_ns = get_time(self, self->drag_start_x + dx);
    if (!tl_viewport_shows_whole(&self->dragged, trace))
        tl_document_set_viewport(
            self->document, tl_viewport_pan(self->dragged, trace, (double)(to_ns - from_ns) / self->dragged.span_ns));
    else if (fabs(dx) >= LEAST_DRAG_PX)
        tl_document_set_viewport(self->document,
                                 tl_viewport_around((TlRange){ MIN(from_ns, to_ns), MAX(from_ns, to_ns) }, 0));
}

static void on_drag_begin(TlOverview *self, double x)
{
    TlViewport viewport = tl_document_get_viewport(self->document);
    double place = tl_viewport_get_place(&viewport, get_time(self, x));
    if (place < 0 || place > 1)
        tl_document_set_viewport(
            self->document, tl_viewport_pan(viewport, tl_document_get_snapshot(self->document)->range, place - 0.5));
    self->dragged = tl_document_get_viewport(self->document);
    self->drag_start_x = x;
}

static void tl_overview_finalize(GObject *object)
{
    TlOverview *self = TL_OVERVIEW(object);
    tl_widget_painter_clear(&self->drawing);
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
    tl_widget_painter_init(&self->drawing, GTK_WIDGET(self));
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
    gtk_widget_set_overflow(GTK_WIDGET(self), GTK_OVERFLOW_HIDDEN);
}

static void on_changed(GtkWidget *self, TlChanges changes)
{
    if (changes & (TL_CHANGED_VIEW | TL_CHANGED_MARKS | TL_CHANGED_ANALYSIS))
        gtk_widget_queue_draw(self);
}

void tl_overview_set_document(TlOverview *self, TlDocument *document)
{
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
}
