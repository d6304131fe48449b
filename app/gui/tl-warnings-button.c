#include "tl-warnings-button.h"

#include "tl-text.h"

#include <glib/gi18n.h>

struct _TlWarningsButton {
    AdwBin parent_instance;
    TlSnapshot *snapshot;
    GtkMenuButton *button; /* these are owned by the template */
    GtkLabel *count;
    GtkBox *list;
    GtkWidget *loss_button;
};

G_DEFINE_FINAL_TYPE(TlWarningsButton, tl_warnings_button, ADW_TYPE_BIN)

static GtkWidget *new_line(const char *text)
{
    g_autofree char *printable = tl_text_dup_printable(text);
    return g_object_new(GTK_TYPE_LABEL, "label", printable, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                        PANGO_WRAP_WORD_CHAR, "width-chars", 40, "max-width-chars", 48, NULL);
}

static void fill_list(TlWarningsButton *self)
{
    for (GtkWidget *row; (row = gtk_widget_get_first_child(GTK_WIDGET(self->list))) != NULL;)
        gtk_box_remove(self->list, row);
    for (size_t i = 0; i < self->snapshot->n_warnings; i++) {
        const TlWarning *warning = &self->snapshot->warnings[i];
        g_autofree char *whereabouts = tl_warning_dup_whereabouts(warning);
        GtkBox *row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
        gtk_box_append(row, new_line(warning->message));
        if (whereabouts[0] != '\0') {
            GtkWidget *line = new_line(whereabouts);
            gtk_widget_add_css_class(line, "dim-label");
            gtk_box_append(row, line);
        }
        gtk_box_append(self->list, GTK_WIDGET(row));
    }
    gtk_widget_set_visible(self->loss_button, tl_spans_get_length(&self->snapshot->losses) > 0);
}

static void tl_warnings_button_finalize(GObject *object)
{
    g_clear_pointer(&TL_WARNINGS_BUTTON(object)->snapshot, tl_snapshot_unref);
    G_OBJECT_CLASS(tl_warnings_button_parent_class)->finalize(object);
}

static void tl_warnings_button_class_init(TlWarningsButtonClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = tl_warnings_button_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-warnings-button.ui");
    gtk_widget_class_bind_template_child(widget_class, TlWarningsButton, button);
    gtk_widget_class_bind_template_child(widget_class, TlWarningsButton, count);
    gtk_widget_class_bind_template_child(widget_class, TlWarningsButton, list);
    gtk_widget_class_bind_template_child(widget_class, TlWarningsButton, loss_button);
    gtk_widget_class_bind_template_callback(widget_class, fill_list);
}

static void tl_warnings_button_init(TlWarningsButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void tl_warnings_button_set_snapshot(TlWarningsButton *self, TlSnapshot *snapshot)
{
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    unsigned long count = snapshot != NULL ? snapshot->n_warnings : 0;
    gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
    if (count == 0)
        return;
    self->snapshot = tl_snapshot_ref(snapshot);
    g_autofree char *label = g_strdup_printf(ngettext("%lu Warning", "%lu Warnings", count), count);
    gtk_label_set_text(self->count, label);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->button), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}
