#include "tl-notice-bar.h"

struct _TlNoticeBar {
    AdwBin parent_instance;
    GtkLabel *label; /* owned by the template */
    GtkButton *button;
};

G_DEFINE_FINAL_TYPE(TlNoticeBar, tl_notice_bar, ADW_TYPE_BIN)

static void on_close(GtkWidget *self)
{
    gtk_widget_set_visible(self, FALSE);
}

static void tl_notice_bar_class_init(TlNoticeBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-notice-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, TlNoticeBar, label);
    gtk_widget_class_bind_template_child(widget_class, TlNoticeBar, button);
    gtk_widget_class_bind_template_callback(widget_class, on_close);
}

static void tl_notice_bar_init(TlNoticeBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *tl_notice_bar_new(const char *text, const char *button_label, const char *detailed_action, bool is_one_time)
{
    TlNoticeBar *self = g_object_new(TL_TYPE_NOTICE_BAR, NULL);
    gtk_label_set_text(self->label, text);
    gtk_widget_set_visible(GTK_WIDGET(self->button), detailed_action != NULL);
    if (detailed_action == NULL)
        return GTK_WIDGET(self);
    gtk_button_set_label(self->button, button_label);
    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(self->button), detailed_action);
    if (is_one_time)
        g_signal_connect_data(self->button, "clicked", G_CALLBACK(on_close), self, NULL,
                              G_CONNECT_AFTER | G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
