#include "tl-details.h"

#include "tl-description.h"

enum {
    LONGEST_LINE = 26, /* letters of label and value that fit side by side */
};

struct _TlDetails {
    AdwBin parent_instance;
    GtkLabel *title, *subtitle; /* owned by the template */
    GtkBox *facts;
};

G_DEFINE_FINAL_TYPE(TlDetails, tl_details, ADW_TYPE_BIN)

static void tl_details_class_init(TlDetailsClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-details.ui");
    gtk_widget_class_bind_template_child(widget_class, TlDetails, title);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, subtitle);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, facts);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void tl_details_init(TlDetails *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static GtkWidget *add_row(TlDetails *self)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    GtkWidget *value =
        g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "selectable", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    gtk_widget_add_css_class(label, "dim-label");
    gtk_widget_add_css_class(value, "numeric");
    gtk_box_append(GTK_BOX(row), label);
    gtk_box_append(GTK_BOX(row), value);
    gtk_box_append(self->facts, row);
    return row;
}

/* Text that is set again loses its selection, and a growing trace updates the panel many times a second. */
static void update_label(void *label, const char *text)
{
    if (!g_str_equal(gtk_label_get_text(label), text))
        gtk_label_set_text(label, text);
}

static void fill_row(GtkWidget *row, const TlFact *fact)
{
    GtkLabel *value = GTK_LABEL(gtk_widget_get_last_child(row));
    long length = g_utf8_strlen(fact->value, -1);
    bool is_stacked =
        length > LONGEST_LINE * 2 / 3 || (length > 8 && length + g_utf8_strlen(fact->label, -1) > LONGEST_LINE);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(row),
                                   is_stacked ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
    gtk_box_set_spacing(GTK_BOX(row), is_stacked ? 2 : 10);
    gtk_label_set_xalign(value, is_stacked ? 0 : 1);
    gtk_label_set_wrap(value, is_stacked);
    update_label(gtk_widget_get_first_child(row), fact->label);
    update_label(value, fact->value);
}

static void on_changed(TlDetails *self, TlChanges changes, TlDocument *document)
{
    if (!(changes & (TL_CHANGED_SELECTION | TL_CHANGED_TRACE)))
        return;
    const TlSnapshot *snapshot = tl_document_get_snapshot(document);
    TlItem selection = tl_document_get_selection(document);
    TlRange range;
    g_autoptr(TlDescription) description = tl_document_get_measure(document, &range)
                                               ? tl_description_new_for_range(snapshot, range)
                                               : tl_description_new_for_item(snapshot, &selection);
    update_label(self->title, description->title);
    update_label(self->subtitle, description->subtitle);
    gtk_widget_set_visible(GTK_WIDGET(self->subtitle), description->subtitle[0] != '\0');
    gtk_widget_set_visible(GTK_WIDGET(self->facts), description->facts->len > 0);

    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->facts));
    for (size_t i = 0; i < description->facts->len; i++, row = gtk_widget_get_next_sibling(row)) {
        if (row == NULL)
            row = add_row(self);
        fill_row(row, &g_array_index(description->facts, TlFact, i));
    }
    while (row != NULL) {
        GtkWidget *next = gtk_widget_get_next_sibling(row);
        gtk_box_remove(self->facts, row);
        row = next;
    }
}

void tl_details_set_document(TlDetails *self, TlDocument *document)
{
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
}
