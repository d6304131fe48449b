#include "tl-fact-list.h"

#include "tl-go-to.h"

enum {
    LONGEST_LINE = 26, /* letters of label and value that fit side by side */
    LEAST_WRAPPED_LINE = 12,
    INDENT = 16,
};

struct _TlFactList {
    GtkBox parent_instance;
    TlDocument *document;
    GArray *targets; /* the TlItem of each fact */
};

G_DEFINE_FINAL_TYPE(TlFactList, tl_fact_list, GTK_TYPE_BOX)

static void follow_link(void *data)
{
    g_autoptr(GtkLabel) label = data;
    TlFactList *self = TL_FACT_LIST(gtk_widget_get_ancestor(GTK_WIDGET(label), TL_TYPE_FACT_LIST));
    guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(label), "index"));
    g_autofree char *plots = g_strdup(g_object_get_data(G_OBJECT(label), "plots"));
    if (self != NULL && plots != NULL)
        gtk_widget_activate_action(GTK_WIDGET(self), "tab.set-option", "(s^ay)", "plot", plots);
    else if (self != NULL && index < self->targets->len)
        tl_go_to_item(self->document, g_array_index(self->targets, TlItem, index));
}

/* Going there rewrites the label, which GTK still uses while it tells of the click. */
static gboolean on_link(GtkLabel *label)
{
    g_idle_add_once(follow_link, g_object_ref(label));
    return TRUE;
}

static void tl_fact_list_finalize(GObject *object)
{
    g_array_unref(TL_FACT_LIST(object)->targets);
    G_OBJECT_CLASS(tl_fact_list_parent_class)->finalize(object);
}

static void tl_fact_list_class_init(TlFactListClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_fact_list_finalize;
}

static void tl_fact_list_init(TlFactList *self)
{
    self->targets = g_array_new(FALSE, FALSE, sizeof(TlItem));
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "card");
    gtk_widget_add_css_class(GTK_WIDGET(self), "facts");
}

static GtkWidget *add_row(TlFactList *self)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    GtkWidget *value =
        g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "selectable", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    g_object_set_data(G_OBJECT(value), "index", GUINT_TO_POINTER(self->targets->len));
    g_signal_connect(value, "activate-link", G_CALLBACK(on_link), NULL);
    gtk_widget_add_css_class(value, "numeric");
    gtk_box_append(GTK_BOX(row), label);
    gtk_box_append(GTK_BOX(row), value);
    gtk_box_append(GTK_BOX(self), row);
    return row;
}

void tl_label_update(GtkLabel *label, const char *text)
{
    if (!g_str_equal(gtk_label_get_text(label), text))
        gtk_label_set_text(label, text);
}

static void fill_label(GtkLabel *label, const TlFact *fact)
{
    g_autofree char *markup =
        fact->has_swatch ? g_markup_printf_escaped("<span color=\"#%06x\">■</span>\u00a0%s", fact->swatch, fact->label)
                         : g_markup_escape_text(fact->label, -1);
    (fact->has_swatch ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(label), "dim-label");
    if (!g_str_equal(gtk_label_get_label(label), markup))
        gtk_label_set_markup(label, markup);
}

static void fill_row(GtkWidget *row, const TlFact *fact)
{
    GtkLabel *value = GTK_LABEL(gtk_widget_get_last_child(row));
    long length = g_utf8_strlen(fact->value, -1);
    bool is_part = fact->has_swatch || fact->is_indented; /* these align as a sum */
    bool is_stacked = length > LONGEST_LINE * 2 / 3 ||
                      (length > 8 && !is_part && length + g_utf8_strlen(fact->label, -1) > LONGEST_LINE);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(row),
                                   is_stacked ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
    gtk_box_set_spacing(GTK_BOX(row), is_stacked ? 2 : 10);
    gtk_label_set_xalign(value, is_stacked ? 0 : 1);
    gtk_label_set_wrap(value, is_stacked);
    gtk_label_set_width_chars(value, is_stacked ? LEAST_WRAPPED_LINE : -1);
    fill_label(GTK_LABEL(gtk_widget_get_first_child(row)), fact);
    gtk_widget_set_margin_start(gtk_widget_get_first_child(row), fact->is_indented ? INDENT : 0);
    bool is_link = fact->target.kind != TL_ITEM_NONE || fact->plots != NULL;
    g_object_set_data_full(G_OBJECT(value), "plots", g_strdup(fact->plots), g_free);
    g_autofree char *markup =
        is_link ? g_markup_printf_escaped("<a href=\"\">%s</a>", fact->value) : g_markup_escape_text(fact->value, -1);
    gtk_label_set_selectable(value, !is_link);
    if (!g_str_equal(gtk_label_get_label(value), markup))
        gtk_label_set_markup(value, markup);
}

void tl_fact_list_show(TlFactList *self, TlDocument *document, const GArray *facts)
{
    self->document = document;
    gtk_widget_set_visible(GTK_WIDGET(self), facts->len > 0);
    g_array_set_size(self->targets, 0);
    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self));
    for (size_t i = 0; i < facts->len; i++, row = gtk_widget_get_next_sibling(row)) {
        if (row == NULL)
            row = add_row(self);
        fill_row(row, &g_array_index(facts, TlFact, i));
        g_array_append_val(self->targets, g_array_index(facts, TlFact, i).target);
    }
    while (row != NULL) {
        GtkWidget *next = gtk_widget_get_next_sibling(row);
        gtk_box_remove(GTK_BOX(self), row);
        row = next;
    }
}
