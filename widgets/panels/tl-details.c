#include "tl-details.h"

#include "tl-fact-list.h"
#include "tl-naming.h"
#include "tl-path-view.h"
#include "tl-summary-view.h"
#include "tl-why-view.h"

#include <glib/gi18n.h>

struct _TlDetails {
    AdwBin parent_instance;
    GtkLabel *title, *subtitle; /* owned by the template */
    TlFactList *facts;
    TlWhyView *why;
    TlPathView *path;
    TlSummaryView *summary;
    GtkScrolledWindow *summary_window;
    GtkWidget *selection_window, *causes;
    GtkWidget *limit_button, *history_button, *lanes_button, *rename_button, *bookmark_button, *remove_button;
    TlDocument *document; /* the trace view keeps it */
};

G_DEFINE_FINAL_TYPE(TlDetails, tl_details, ADW_TYPE_BIN)

/* A task's stack has no row unless it is pinned. */
static TlEntityId find_stack_lane(TlDetails *self)
{
    return tl_snapshot_next_lane(self->document->snapshot, tl_selection_get_subject(self->document->selection),
                                 TL_ENTITY_STACK_LANE, TL_NO_ENTITY);
}

/* Nor has a semaphore's count. */
static TlEntityId find_extra_lane(TlDetails *self)
{
    TlEntityId id = tl_selection_get_subject(self->document->selection);
    const TlEntity *subject = &self->document->snapshot->entities[id];
    bool has_count = subject->kind == TL_ENTITY_SEMAPHORE && !(subject->flags & TL_ENTITY_IS_LOCK) &&
                     tl_series_is_used(&subject->series);
    return has_count ? id : find_stack_lane(self);
}

static void on_lanes_clicked(TlDetails *self)
{
    TlEntityId lane = find_extra_lane(self);
    tl_lanes_set_pinned(self->document->lanes, lane, !tl_lanes_is_pinned(self->document->lanes, lane));
}

static const char *find_note(TlDetails *self)
{
    TlRange range;
    return tl_selection_get_range(self->document->selection, &range)
               ? tl_bookmarks_get_note(self->document->bookmarks, range)
               : NULL;
}

static void on_remove_clicked(TlDetails *self)
{
    TlRange range;
    if (tl_selection_get_range(self->document->selection, &range))
        tl_bookmarks_set_note(self->document->bookmarks, range, NULL);
}

/* The trail of the chain's item that the user has gone to, or NULL. A job that happens to be one stays a job. */
static const TlTrail *find_chain_item(TlDetails *self)
{
    const TlTrail *trail = tl_highlights_get_trail(self->document->highlights);
    bool is_job = tl_selection_get_item(self->document->selection).kind == TL_ITEM_SAMPLE;
    return trail != NULL && trail->is_chain && !is_job ? trail : NULL;
}

static void update_buttons(TlDetails *self)
{
    TlRange range;
    bool has_lane = tl_selection_get_item(self->document->selection).lane != TL_NO_ENTITY &&
                    !tl_selection_get_measure(self->document->selection, &range);
    TlEntityId lane = find_extra_lane(self);
    gtk_widget_set_visible(self->limit_button, has_lane);
    has_lane &= find_chain_item(self) == NULL;
    gtk_widget_set_visible(self->history_button, has_lane);
    gtk_widget_set_visible(
        self->rename_button,
        has_lane && tl_entity_can_be_renamed(
                        &self->document->snapshot->entities[tl_selection_get_subject(self->document->selection)]));
    gtk_widget_set_visible(self->lanes_button, has_lane && lane != TL_NO_ENTITY);
    gtk_widget_set_visible(self->bookmark_button, tl_selection_get_range(self->document->selection, &range));
    gtk_widget_set_visible(self->remove_button, find_note(self) != NULL);
    gtk_button_set_label(GTK_BUTTON(self->bookmark_button), find_note(self) != NULL ? _("Edit Note…") : _("Bookmark…"));
    gtk_button_set_label(GTK_BUTTON(self->lanes_button),
                         tl_lanes_is_pinned(self->document->lanes, lane) ? _("Remove the Pinned Lane")
                         : lane == find_stack_lane(self)                 ? _("Show Its Stack as a Lane")
                                                                         : _("Show Its Level as a Lane"));
}

static void tl_details_class_init(TlDetailsClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    g_type_ensure(TL_TYPE_FACT_LIST);
    g_type_ensure(TL_TYPE_PATH_VIEW);
    g_type_ensure(TL_TYPE_SUMMARY_VIEW);
    g_type_ensure(TL_TYPE_WHY_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-details.ui");
    gtk_widget_class_bind_template_child(widget_class, TlDetails, title);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, subtitle);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, facts);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, why);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, causes);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, path);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, history_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, lanes_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, bookmark_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, limit_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, rename_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, remove_button);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, summary);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, summary_window);
    gtk_widget_class_bind_template_child(widget_class, TlDetails, selection_window);
    gtk_widget_class_bind_template_callback(widget_class, on_lanes_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_remove_clicked);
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
    bool has_measure = tl_selection_get_measure(document->selection, &range);
    bool has_selection = has_measure || selection.kind != TL_ITEM_NONE;
    if (gtk_widget_get_focus_child(adw_bin_get_child(ADW_BIN(self))) != NULL &&
        has_selection != gtk_widget_get_visible(self->selection_window))
        gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->summary_window), !has_selection);
    gtk_widget_set_visible(self->selection_window, has_selection);
    if (!has_selection)
        return;

    const TlTrail *trail = find_chain_item(self);
    bool is_chain = !has_measure && trail != NULL;
    g_autoptr(TlDescription) description = has_measure ? tl_description_new_for_range(snapshot, range)
                                           : is_chain  ? tl_description_new_for_chain_item(snapshot, trail)
                                                       : tl_description_new_for_item(snapshot, &selection);
    if (find_note(self) != NULL)
        tl_description_add(description, _("Bookmark"), find_note(self));
    tl_label_update(self->title, description->title);
    tl_label_update(self->subtitle, description->subtitle);
    gtk_widget_set_visible(GTK_WIDGET(self->subtitle), description->subtitle[0] != '\0');
    tl_fact_list_show(self->facts, document, description->facts);
    update_buttons(self);

    /* For a selected job, where its time went comes first. For a state within a job, that state's facts do. */
    gtk_widget_set_visible(self->causes, !is_chain);
    gtk_box_reorder_child_after(GTK_BOX(gtk_widget_get_parent(self->causes)), self->causes,
                                selection.kind == TL_ITEM_SAMPLE ? GTK_WIDGET(self->subtitle)
                                                                 : GTK_WIDGET(self->facts));
}

void tl_details_set_document(TlDetails *self, TlDocument *document)
{
    self->document = document;
    tl_summary_view_set_document(self->summary, document);
    tl_path_view_set_document(self->path, document);
    tl_why_view_set_document(self->why, document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->selection, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->highlights, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->bookmarks, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->lanes, "moved", G_CALLBACK(update_buttons), self, G_CONNECT_SWAPPED);
}

/* The section has its place only once the summary is laid out. */
static gboolean scroll_to_section(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED, void *section)
{
    TlDetails *self = TL_DETAILS(widget);
    graphene_rect_t bounds;
    if (gtk_widget_get_mapped(section) && gtk_widget_get_height(section) == 0)
        return G_SOURCE_CONTINUE;
    if (gtk_widget_compute_bounds(section, GTK_WIDGET(self->summary), &bounds))
        gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->summary_window), bounds.origin.y);
    return G_SOURCE_REMOVE;
}

void tl_details_show_section(TlDetails *self, const char *name)
{
    tl_selection_set_item(self->document->selection, (TlItem){ .kind = TL_ITEM_NONE });
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_section, tl_summary_view_open_section(self->summary, name),
                                 NULL);
}
