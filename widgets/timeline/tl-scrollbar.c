#include "tl-scrollbar.h"

/* It turns transparent. This runs while sizes are allocated, when hiding it would change its neighbour's size again. */
static void on_changed(GtkWidget *self, GtkAdjustment *adjustment)
{
    gtk_widget_set_opacity(self, gtk_adjustment_get_upper(adjustment) > gtk_adjustment_get_page_size(adjustment));
}

void tl_scrollbar_follow(GtkScrollbar *self, GtkAdjustment *adjustment)
{
    gtk_scrollbar_set_adjustment(self, adjustment);
    g_signal_connect_object(adjustment, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    on_changed(GTK_WIDGET(self), adjustment);
}
