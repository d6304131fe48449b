#include "tl-moments-button.h"

#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    WIDTH_CHARS = 60,
};

struct _TlMomentsButton {
    AdwBin parent_instance;
    GArray *moments;
    GArray *listed; /* the TlMoment of each row */

    GtkMenuButton *button; /* these are owned by the template */
    GtkListBox *list;
};

G_DEFINE_FINAL_TYPE(TlMomentsButton, tl_moments_button, ADW_TYPE_BIN)

char *tl_moment_dup_label(const TlMoment *moment)
{
    g_autofree char *name = g_filename_display_basename(moment->path);
    g_autofree char *text = tl_moment_dup_text(moment, name);
    return tl_text_dup_printable(text);
}

static void on_show(TlMomentsButton *self)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0)) != NULL;)
        gtk_list_box_remove(self->list, GTK_WIDGET(row));
    g_clear_pointer(&self->listed, g_array_unref);
    self->listed = g_array_ref(self->moments);
    for (guint i = 0; i < self->listed->len; i++) {
        g_autofree char *text = tl_moment_dup_label(&g_array_index(self->listed, TlMoment, i));
        gtk_list_box_append(self->list,
                            g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "width-chars",
                                         WIDTH_CHARS, "max-width-chars", WIDTH_CHARS, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                         "margin-top", 6, "margin-bottom", 6, NULL));
    }
    gtk_widget_child_focus(GTK_WIDGET(self->list), GTK_DIR_TAB_FORWARD);
}

static void on_chosen(TlMomentsButton *self, GtkListBoxRow *row)
{
    const TlMoment *moment = &g_array_index(self->listed, TlMoment, gtk_list_box_row_get_index(row));
    gtk_menu_button_popdown(self->button);
    gtk_widget_activate_action(GTK_WIDGET(self), "tab.open-at", "(^ayx)", moment->path, moment->time_ns);
}

static void tl_moments_button_dispose(GObject *object)
{
    TlMomentsButton *self = TL_MOMENTS_BUTTON(object);
    g_clear_pointer(&self->moments, g_array_unref);
    g_clear_pointer(&self->listed, g_array_unref);
    G_OBJECT_CLASS(tl_moments_button_parent_class)->dispose(object);
}

static void tl_moments_button_class_init(TlMomentsButtonClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_moments_button_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-moments-button.ui");
    gtk_widget_class_bind_template_child(widget_class, TlMomentsButton, button);
    gtk_widget_class_bind_template_child(widget_class, TlMomentsButton, list);
    gtk_widget_class_bind_template_callback(widget_class, on_show);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
}

static void tl_moments_button_init(TlMomentsButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void tl_moments_button_set_moments(TlMomentsButton *self, GArray *moments)
{
    g_clear_pointer(&self->moments, g_array_unref);
    self->moments = g_array_ref(moments);
    gtk_widget_set_visible(GTK_WIDGET(self), moments->len > 0);
}

GtkWidget *tl_moments_bar_new(GArray *moments)
{
    TlMomentsButton *button = g_object_new(TL_TYPE_MOMENTS_BUTTON, NULL);
    tl_moments_button_set_moments(button, moments);
    GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 9);
    gtk_widget_add_css_class(bar, "notice");
    gtk_box_append(GTK_BOX(bar), g_object_new(GTK_TYPE_LABEL, "label", _("Triggers fired while this was recorded."),
                                              "xalign", 0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    gtk_box_append(GTK_BOX(bar), GTK_WIDGET(button));
    return bar;
}
