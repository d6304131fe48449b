#include "tl-details.h"

#include "tl-description.h"

#include <glib/gi18n.h>

enum {
    LONGEST_LINE = 26, /* letters of label and value that fit side by side */
};

struct _TlDetails {
    AdwBin parent_instance;
    GtkLabel *title, *subtitle; /* owned by the template */
    GtkBox *facts;
    GtkWidget *history_button, *lanes_button, *bookmark_button;
    TlDocument *document; /* the trace view keeps it */
    GArray *targets;      /* the TlItem of each fact */
};

G_DEFINE_FINAL_TYPE(TlDetails, tl_details, ADW_TYPE_BIN)

/* The lanes of the selection that have no row unless they are pinned. */
static GArray *list_extra_lanes(TlDetails *self)
{
    const TlSnapshot *snapshot = tl_document_get_snapshot(self->document);
    TlEntityId id = tl_snapshot_get_subject(snapshot, tl_document_get_selection(self->document).lane);
    const TlEntity *subject = &snapshot->entities[id];
    const TlEntityId lanes[] = {
        subject->flags & TL_ENTITY_IS_LOCK ? tl_snapshot_next_lane(snapshot, id, TL_ENTITY_HOLDER_LANE, TL_NO_ENTITY)
                                           : TL_NO_ENTITY,
        (subject->kind == TL_ENTITY_SEMAPHORE || subject->kind == TL_ENTITY_QUEUE) &&
                !(subject->flags & TL_ENTITY_IS_LOCK) && tl_series_is_used(&subject->series)
            ? id
            : TL_NO_ENTITY,
        tl_snapshot_next_lane(snapshot, id, TL_ENTITY_STACK_LANE, TL_NO_ENTITY),
    };
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        if (lanes[i] != TL_NO_ENTITY)
            g_array_append_val(ids, lanes[i]);
    return ids;
}

static void on_lanes_clicked(TlDetails *self)
{
    g_autoptr(GArray) lanes = list_extra_lanes(self);
    for (guint i = 0; i < lanes->len; i++) {
        TlEntityId lane = g_array_index(lanes, TlEntityId, i);
        tl_document_set_pinned(self->document, lane, !tl_document_is_pinned(self->document, lane));
    }
}

static void update_buttons(TlDetails *self)
{
    TlRange range;
    bool has_lane = tl_document_get_selection(self->document).lane != TL_NO_ENTITY &&
                    !tl_document_get_measure(self->document, &range);
    g_autoptr(GArray) lanes = list_extra_lanes(self);
    gtk_widget_set_visible(self->history_button, has_lane);
    gtk_widget_set_visible(self->bookmark_button, tl_document_get_chosen_range(self->document, &range));
    gtk_widget_set_visible(self->lanes_button, has_lane && lanes->len > 0);
    if (lanes->len == 0)
        return;
    TlEntityId lane = g_array_index(lanes, TlEntityId, 0);
    TlEntityKind kind = tl_document_get_snapshot(self->document)->entities[lane].kind;
    gtk_button_set_label(GTK_BUTTON(self->lanes_button),
                         tl_document_is_pinned(self->document, lane) ? _("Remove the Pinned Lane")
                         : kind == TL_ENTITY_HOLDER_LANE             ? _("Show Its Holders as a Lane")
                         : kind == TL_ENTITY_STACK_LANE              ? _("Show Its Stack as a Lane")
                                                                     : _("Show Its Level as a Lane"));
}

static void go_to_link(void *data)
{
    g_autoptr(GtkLabel) label = data;
    TlDetails *self = TL_DETAILS(gtk_widget_get_ancestor(GTK_WIDGET(label), TL_TYPE_DETAILS));
    guint index = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(label), "index"));
    if (self != NULL && index < self->targets->len)
        tl_document_go_to(self->document, g_array_index(self->targets, TlItem, index));
}

/* Going there rewrites the label, which GTK still uses while it tells of the click. */
static gboolean on_link(GtkLabel *label)
{
    g_idle_add_once(go_to_link, g_object_ref(label));
    return TRUE;
}

static void tl_details_finalize(GObject *object)
{
    g_array_unref(TL_DETAILS(object)->targets);
    G_OBJECT_CLASS(tl_details_parent_class)->finalize(object);
}

static void tl_details_class_init(TlDetailsClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-details.ui");
    gtk_widget_class_bind_template_child(widget_class, TlDetails, title);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, subtitle);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, facts);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, history_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, lanes_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, bookmark_button);
    gtk_widget_class_bind_template_callback(widget_class, on_lanes_clicked);
    G_OBJECT_CLASS(klass)->finalize = tl_details_finalize;
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void tl_details_init(TlDetails *self)
{
    self->targets = g_array_new(FALSE, FALSE, sizeof(TlItem));
    gtk_widget_init_template(GTK_WIDGET(self));
}

static GtkWidget *add_row(TlDetails *self)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    GtkWidget *value =
        g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "selectable", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
    g_object_set_data(G_OBJECT(value), "index", GUINT_TO_POINTER(self->targets->len));
    g_signal_connect(value, "activate-link", G_CALLBACK(on_link), NULL);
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
    g_autofree char *markup = fact->target.kind != TL_ITEM_NONE
                                  ? g_markup_printf_escaped("<a href=\"\">%s</a>", fact->value)
                                  : g_markup_escape_text(fact->value, -1);
    gtk_label_set_selectable(value, fact->target.kind == TL_ITEM_NONE);
    if (!g_str_equal(gtk_label_get_label(value), markup))
        gtk_label_set_markup(value, markup);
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

    update_buttons(self);
    g_array_set_size(self->targets, 0);
    GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->facts));
    for (size_t i = 0; i < description->facts->len; i++, row = gtk_widget_get_next_sibling(row)) {
        if (row == NULL)
            row = add_row(self);
        fill_row(row, &g_array_index(description->facts, TlFact, i));
        g_array_append_val(self->targets, g_array_index(description->facts, TlFact, i).target);
    }
    while (row != NULL) {
        GtkWidget *next = gtk_widget_get_next_sibling(row);
        gtk_box_remove(self->facts, row);
        row = next;
    }
}

void tl_details_set_document(TlDetails *self, TlDocument *document)
{
    self->document = document;
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
}
