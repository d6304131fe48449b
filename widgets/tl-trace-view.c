#include "tl-trace-view.h"

#include "tl-details.h"
#include "tl-overview.h"
#include "tl-timeline.h"

struct _TlTraceView {
    AdwBin parent_instance;
    TlDocument *document;
    GtkEditable *filter; /* these are owned by the template */
    TlOverview *overview;
    TlTimeline *timeline;
    GtkScrollbar *scrollbar;
    TlDetails *details;
};

G_DEFINE_FINAL_TYPE(TlTraceView, tl_trace_view, ADW_TYPE_BIN)

static void on_filter_changed(TlTraceView *self)
{
    tl_document_set_filter(self->document, gtk_editable_get_text(self->filter));
}

static void on_filter_stopped(TlTraceView *self)
{
    gtk_editable_set_text(self->filter, "");
    tl_trace_view_focus_timeline(self);
}

/* Hiding the scrollbar would resize the timeline, in the middle of the allocation that found it needless. */
static void on_rows_changed(TlTraceView *self, GtkAdjustment *rows)
{
    bool scrolls = gtk_adjustment_get_upper(rows) > gtk_adjustment_get_page_size(rows);
    gtk_widget_set_opacity(GTK_WIDGET(self->scrollbar), scrolls);
}

static void tl_trace_view_finalize(GObject *object)
{
    g_clear_object(&TL_TRACE_VIEW(object)->document);
    G_OBJECT_CLASS(tl_trace_view_parent_class)->finalize(object);
}

static void tl_trace_view_class_init(TlTraceViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = tl_trace_view_finalize;
    g_type_ensure(TL_TYPE_DETAILS);
    g_type_ensure(TL_TYPE_OVERVIEW);
    g_type_ensure(TL_TYPE_TIMELINE);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-trace-view.ui");
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, filter);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, overview);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, timeline);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, TlTraceView, details);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_filter_stopped);
    gtk_widget_class_bind_template_callback(widget_class, tl_trace_view_focus_timeline);
}

static void tl_trace_view_init(TlTraceView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkAdjustment *rows = tl_timeline_get_rows_adjustment(self->timeline);
    gtk_scrollbar_set_adjustment(self->scrollbar, rows);
    g_signal_connect_object(rows, "changed", G_CALLBACK(on_rows_changed), self, G_CONNECT_SWAPPED);
}

void tl_trace_view_set_document(TlTraceView *self, TlDocument *document)
{
    self->document = g_object_ref(document);
    tl_overview_set_document(self->overview, document);
    tl_timeline_set_document(self->timeline, document);
    tl_details_set_document(self->details, document);
}

void tl_trace_view_set_details_shown(TlTraceView *self, bool shown)
{
    gtk_widget_set_visible(GTK_WIDGET(self->details), shown);
}

void tl_trace_view_focus_timeline(TlTraceView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

void tl_trace_view_focus_filter(TlTraceView *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->filter));
}
