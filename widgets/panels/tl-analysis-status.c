#include "tl-analysis-status.h"

#include <glib/gi18n.h>

enum {
    TICK_MS = 300,
};

struct _TlAnalysisStatus {
    GtkBox parent_instance;
    TlDocument *document;
    GtkWidget *bar, *button;
    guint tick_source;
};

G_DEFINE_FINAL_TYPE(TlAnalysisStatus, tl_analysis_status, GTK_TYPE_BOX)

static gboolean show(void *data)
{
    TlAnalysisStatus *self = data;
    double fraction = tl_results_get_progress(self->document->results);
    gtk_widget_set_visible(data, fraction >= 0 || tl_results_is_cancelled(self->document->results));
    gtk_widget_set_visible(self->bar, fraction >= 0);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->bar), MAX(fraction, 0));
    gtk_button_set_label(GTK_BUTTON(self->button), fraction >= 0 ? _("Cancel the Analysis") : _("Analyse"));
    return G_SOURCE_CONTINUE;
}

/* One that is over before the first tick is never shown. */
static void on_changed(TlAnalysisStatus *self)
{
    g_clear_handle_id(&self->tick_source, g_source_remove);
    if (tl_results_get_progress(self->document->results) >= 0)
        self->tick_source = g_timeout_add(TICK_MS, show, self);
    if (self->tick_source == 0 || gtk_widget_get_visible(GTK_WIDGET(self)))
        show(self);
}

static void on_clicked(TlAnalysisStatus *self)
{
    tl_results_set_cancelled(self->document->results, !tl_results_is_cancelled(self->document->results));
}

static void tl_analysis_status_dispose(GObject *object)
{
    g_clear_handle_id(&TL_ANALYSIS_STATUS(object)->tick_source, g_source_remove);
    G_OBJECT_CLASS(tl_analysis_status_parent_class)->dispose(object);
}

static void tl_analysis_status_class_init(TlAnalysisStatusClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_analysis_status_dispose;
}

static void tl_analysis_status_init(TlAnalysisStatus *self)
{
    self->bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
    self->button = g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "focus-on-click", FALSE, NULL);
    g_signal_connect_swapped(self->button, "clicked", G_CALLBACK(on_clicked), self);
    gtk_box_append(GTK_BOX(self), self->bar);
    gtk_box_append(GTK_BOX(self), self->button);
}

GtkWidget *tl_analysis_status_new(TlDocument *document)
{
    TlAnalysisStatus *self = g_object_new(TL_TYPE_ANALYSIS_STATUS, "visible", FALSE, "spacing", 6, NULL);
    self->document = document;
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->results, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
