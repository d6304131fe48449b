#include "tl-link-list.h"

#include "tl-fact-list.h"

enum {
    MOST_DETAIL_LINES = 3,
};

typedef struct {
    GtkWidget *button;
    GtkLabel *title, *value, *detail;
} Line;

struct _TlLinkList {
    GtkBox parent_instance;
    GtkBox *card;
    GArray *lines; /* Line */
};

G_DEFINE_FINAL_TYPE(TlLinkList, tl_link_list, GTK_TYPE_BOX)

static void tl_link_list_finalize(GObject *object)
{
    g_array_unref(TL_LINK_LIST(object)->lines);
    G_OBJECT_CLASS(tl_link_list_parent_class)->finalize(object);
}

static void tl_link_list_class_init(TlLinkListClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_link_list_finalize;
    g_signal_new("followed", TL_TYPE_LINK_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void tl_link_list_init(TlLinkList *self)
{
    self->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    self->card =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->card), "card");
    gtk_widget_add_css_class(GTK_WIDGET(self), "links");
}

TlLinkList *tl_link_list_new(const char *heading)
{
    TlLinkList *self = g_object_new(TL_TYPE_LINK_LIST, "orientation", GTK_ORIENTATION_VERTICAL, "visible", FALSE, NULL);
    gtk_box_append(GTK_BOX(self), g_object_new(GTK_TYPE_LABEL, "label", heading, "xalign", 0.0, NULL));
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->card));
    return self;
}

static void on_clicked(TlLinkList *self, GObject *button)
{
    g_signal_emit_by_name(self, "followed", GPOINTER_TO_UINT(g_object_get_data(button, "index")));
}

static void add_line(TlLinkList *self)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 10, NULL);
    Line line = {
        g_object_new(GTK_TYPE_BUTTON, "child", grid, "has-frame", FALSE, "focus-on-click", FALSE, NULL),
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL),
        g_object_new(GTK_TYPE_LABEL, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL),
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "width-chars", 12,
                     "lines", MOST_DETAIL_LINES, "ellipsize", PANGO_ELLIPSIZE_END, NULL),
    };
    gtk_widget_add_css_class(GTK_WIDGET(line.value), "numeric");
    gtk_widget_add_css_class(GTK_WIDGET(line.detail), "detail");
    gtk_grid_attach(grid, GTK_WIDGET(line.title), 0, 0, 1, 1);
    gtk_grid_attach(grid, GTK_WIDGET(line.value), 1, 0, 1, 1);
    gtk_grid_attach(grid, GTK_WIDGET(line.detail), 0, 1, 2, 1);
    g_object_set_data(G_OBJECT(line.button), "index", GUINT_TO_POINTER(self->lines->len));
    g_signal_connect_swapped(line.button, "clicked", G_CALLBACK(on_clicked), self);
    gtk_box_append(self->card, line.button);
    g_array_append_val(self->lines, line);
}

static void fill_line(const Line *line, const TlLink *link)
{
    g_autofree char *markup =
        link->has_swatch ? g_markup_printf_escaped("<span color=\"#%06x\">■</span>\u00a0%s", link->swatch, link->title)
                         : g_markup_escape_text(link->title, -1);
    if (!g_str_equal(gtk_label_get_label(line->title), markup))
        gtk_label_set_markup(line->title, markup);
    (link->is_alarming ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(line->title), "error");
    tl_label_update(line->value, link->value);
    tl_label_update(line->detail, link->detail != NULL ? link->detail : "");
    gtk_widget_set_visible(GTK_WIDGET(line->detail), link->detail != NULL);

    g_autofree char *words = g_strjoin(" · ", link->title, link->value[0] != '\0' ? link->value : link->detail,
                                       link->value[0] != '\0' ? link->detail : NULL, NULL);
    if (g_strcmp0(gtk_widget_get_tooltip_text(line->button), words) == 0)
        return;
    gtk_widget_set_tooltip_text(line->button, words);
    gtk_accessible_update_property(GTK_ACCESSIBLE(line->button), GTK_ACCESSIBLE_PROPERTY_LABEL, words, -1);
}

void tl_link_list_show(TlLinkList *self, const TlLink *links, size_t n_links)
{
    gtk_widget_set_visible(GTK_WIDGET(self), n_links > 0);
    while (self->lines->len < n_links)
        add_line(self);
    for (size_t i = n_links; i < self->lines->len; i++)
        gtk_box_remove(self->card, g_array_index(self->lines, Line, i).button);
    g_array_set_size(self->lines, n_links);
    for (size_t i = 0; i < n_links; i++)
        fill_line(&g_array_index(self->lines, Line, i), &links[i]);
}
