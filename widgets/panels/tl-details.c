#include "tl-details.h"

#include "tl-fact-list.h"
#include "tl-path-view.h"
#include "tl-why-view.h"

#include <glib/gi18n.h>

struct _TlDetails {
    AdwBin parent_instance;
    GtkLabel *title, *subtitle; /* owned by the template */
    TlFactList *facts;
    TlWhyView *why;
    TlPathView *path;
    GtkWidget *history_button, *lanes_button, *bookmark_button;
    TlDocument *document; /* the trace view keeps it */
};

G_DEFINE_FINAL_TYPE(TlDetails, tl_details, ADW_TYPE_BIN)

/* The lanes of the selection that have no row unless they are pinned. */
static GArray *list_extra_lanes(TlDetails *self)
{
    const TlSnapshot *snapshot = self->document->snapshot;
    TlEntityId id = tl_selection_get_subject(self->document->selection);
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
        tl_lanes_set_pinned(self->document->lanes, lane, !tl_lanes_is_pinned(self->document->lanes, lane));
    }
}

static void update_buttons(TlDetails *self)
{
    TlRange range;
    bool has_lane = tl_selection_get_item(self->document->selection).lane != TL_NO_ENTITY &&
                    !tl_selection_get_measure(self->document->selection, &range);
    g_autoptr(GArray) lanes = list_extra_lanes(self);
    gtk_widget_set_visible(self->history_button, has_lane);
    gtk_widget_set_visible(self->bookmark_button, tl_selection_get_range(self->document->selection, &range));
    gtk_widget_set_visible(self->lanes_button, has_lane && lanes->len > 0);
    if (lanes->len == 0)
        return;
    TlEntityId lane = g_array_index(lanes, TlEntityId, 0);
    TlEntityKind kind = self->document->snapshot->entities[lane].kind;
    gtk_button_set_label(GTK_BUTTON(self->lanes_button),
                         tl_lanes_is_pinned(self->document->lanes, lane) ? _("Remove the Pinned Lane")
                         : kind == TL_ENTITY_HOLDER_LANE                 ? _("Show Its Holders as a Lane")
                         : kind == TL_ENTITY_STACK_LANE                  ? _("Show Its Stack as a Lane")
                                                                         : _("Show Its Level as a Lane"));
}

static void tl_details_class_init(TlDetailsClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    g_type_ensure(TL_TYPE_FACT_LIST);
    g_type_ensure(TL_TYPE_PATH_VIEW);
    g_type_ensure(TL_TYPE_WHY_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-details.ui");
    gtk_widget_class_bind_template_child(widget_class, TlDetails, title);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, subtitle);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, facts);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, why);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, path);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, history_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, lanes_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, bookmark_button);
    gtk_widget_class_bind_template_callback(widget_class, on_lanes_clicked);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void tl_details_init(TlDetails *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static void on_changed(TlDetails *self)
{
    TlDocument *document = self->document;
    const TlSnapshot *snapshot = document->snapshot;
    TlItem selection = tl_selection_get_item(document->selection);
    TlRange range;
    g_autoptr(TlDescription) description = tl_selection_get_measure(document->selection, &range)
                                               ? tl_description_new_for_range(snapshot, range)
                                               : tl_description_new_for_item(snapshot, &selection);
    tl_label_update(self->title, description->title);
    tl_label_update(self->subtitle, description->subtitle);
    gtk_widget_set_visible(GTK_WIDGET(self->subtitle), description->subtitle[0] != '\0');
    tl_fact_list_show(self->facts, document, description->facts);
    update_buttons(self);

    /* For a selected job, where its time went comes first. For a state within a job, that state's facts do. */
    GtkWidget *why = GTK_WIDGET(self->why);
    gtk_box_reorder_child_after(GTK_BOX(gtk_widget_get_parent(why)), why,
                                selection.kind == TL_ITEM_SAMPLE ? GTK_WIDGET(self->subtitle) : GTK_WIDGET(self->path));
}

void tl_details_set_document(TlDetails *self, TlDocument *document)
{
    self->document = document;
    tl_path_view_set_document(self->path, document);
    tl_why_view_set_document(self->why, document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->selection, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->lanes, "moved", G_CALLBACK(update_buttons), self, G_CONNECT_SWAPPED);
}
