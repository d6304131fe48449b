/* The timeline's drawing, scrolling, tooltips and accessible description. */
#include "tl-timeline-private.h"

#include "tl-description.h"

#include <glib/gi18n.h>

enum {
    ROW_STEP = 24,
    ANNOUNCE_DELAY_MS = 100,
    SETTLE_DELAY_MS = 400,
};

G_DEFINE_FINAL_TYPE(TlTimeline, tl_timeline, GTK_TYPE_WIDGET)

static bool has_trace(TlTimeline *self)
{
    return self->document->snapshot != NULL;
}

static void tl_timeline_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlTimeline *self = TL_TIMELINE(widget);
    if (!has_trace(self))
        return;
    TlScene scene = tl_timeline_get_scene(self);
    tl_widget_painter_draw(&self->painter, snapshot, tl_painter_draw, &scene);
}

static void update_rows(TlTimeline *self)
{
    if (!has_trace(self))
        return;
    TlSpot spot = tl_timeline_locate(self, 0, 0);
    double page = (spot.geometry.lanes.bottom - spot.geometry.lanes.top) / spot.geometry.unit;
    double upper = MAX(spot.scene.layout->height, page);
    gtk_adjustment_configure(self->rows, MIN(spot.scene.scroll_y, upper - page), 0, upper, ROW_STEP, page * 0.9, page);
}

static void tl_timeline_size_allocate(GtkWidget *widget, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED,
                                      int baseline G_GNUC_UNUSED)
{
    update_rows(TL_TIMELINE(widget));
    gtk_popover_present(GTK_POPOVER(TL_TIMELINE(widget)->menu));
}

static gboolean tl_timeline_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    TlTimeline *self = TL_TIMELINE(widget);
    if (by_keyboard || !has_trace(self) || self->drag.kind != TL_DRAG_NONE)
        return FALSE;
    TlSpot spot = tl_timeline_locate(self, x, y);
    TlItem item = tl_timeline_find_item(self, &spot);
    if (item.kind == TL_ITEM_NONE || (item.kind == TL_ITEM_LANE && !spot.is_on_names))
        return FALSE;

    g_autoptr(TlDescription) description = NULL;
    if (item.kind == TL_ITEM_INTERVAL) {
        TlRange column = { spot.time_ns, tl_timeline_locate(self, x + 1, y).time_ns };
        description = tl_description_new_for_column(spot.scene.snapshot, item.lane, column);
    }
    if (description == NULL)
        description = tl_description_new_for_item(spot.scene.snapshot, &item);
    g_autofree char *markup = tl_description_dup_markup(description);
    gtk_tooltip_set_markup(tooltip, markup);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){ x - 8, y - 8, 16, 16 });
    return TRUE;
}

static void announce(void *data)
{
    TlTimeline *self = data;
    self->announce_source = 0;
    TlScene scene = tl_timeline_get_scene(self);
    TlRange trace = scene.snapshot->range;
    TlRange view = tl_range_clip(tl_viewport_get_range(&scene.viewport), trace);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, _("Showing %s to %s."), tl_duration_format_exact(view.start_ns - trace.start_ns).text,
                    tl_duration_format_exact(view.end_ns - trace.start_ns).text);
    if (scene.selection.kind != TL_ITEM_NONE) {
        g_autoptr(TlDescription) description = tl_description_new_for_item(scene.snapshot, &scene.selection);
        g_autofree char *selected = tl_description_dup_text(description);
        g_string_append_printf(text, "\n%s", selected);
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text->str, -1);
}

static const TlRow *get_row_of(TlTimeline *self, TlEntityId lane)
{
    return tl_layout_get_row_of(tl_lanes_get_layout(self->document->lanes), lane);
}

static const TlRow *get_selected_row(TlTimeline *self)
{
    return get_row_of(self, tl_selection_get_item(self->document->selection).lane);
}

static void scroll_to_selection(TlTimeline *self)
{
    const TlRow *row = get_selected_row(self);
    if (row != NULL && self->drag.kind == TL_DRAG_NONE)
        gtk_adjustment_clamp_page(self->rows, row->top, row->top + row->height);
}

/* If the row and its regions fit on the first page, that stays, since it has the CPUs. */
static void center_selection(TlTimeline *self)
{
    const TlLayout *layout = tl_lanes_get_layout(self->document->lanes);
    const TlRow *row = get_selected_row(self);
    if (row == NULL)
        return;
    const TlRow *first = row;
    const TlRow *last = row;
    while (first->kind == TL_ROW_REGIONS)
        first--;
    while (last + 1 < layout->rows + layout->n_rows && last[1].kind == TL_ROW_REGIONS)
        last++;
    double page = gtk_adjustment_get_page_size(self->rows);
    double bottom = last->top + last->height;
    gtk_adjustment_set_value(self->rows,
                             bottom + ROW_STEP <= page ? 0 : MIN((first->top + bottom - page) / 2, first->top));
    gtk_adjustment_clamp_page(self->rows, row->top, row->top + row->height);
}

/* The row that the user is looking at: the selected one if it is in view, else the one under the pointer. */
static const TlRow *find_anchor(TlTimeline *self)
{
    const TlRow *row = get_selected_row(self);
    double top = gtk_adjustment_get_value(self->rows);
    if (row != NULL && row->top >= top && row->top < top + gtk_adjustment_get_page_size(self->rows))
        return row;
    return self->has_pointer && top > 0 ? tl_timeline_locate(self, self->pointer_x, self->pointer_y).row : NULL;
}

static gboolean settle(void *data)
{
    TlTimeline *self = data;
    if (self->drag.kind != TL_DRAG_NONE)
        return G_SOURCE_CONTINUE;
    self->settle_source = 0;
    const TlRow *anchor = find_anchor(self);
    TlEntityId lane = anchor != NULL ? anchor->lane : TL_NO_ENTITY;
    double offset = anchor != NULL ? anchor->top - gtk_adjustment_get_value(self->rows) : 0;
    tl_lanes_settle(self->document->lanes, tl_selection_get_subject(self->document->selection));
    anchor = get_row_of(self, lane);
    if (anchor != NULL)
        gtk_adjustment_set_value(self->rows, anchor->top - offset);
    return G_SOURCE_REMOVE;
}

static void on_view_moved(TlTimeline *self)
{
    g_clear_handle_id(&self->settle_source, g_source_remove);
    if (has_trace(self))
        self->settle_source = g_timeout_add(SETTLE_DELAY_MS, settle, self);
}

static void on_scene_changed(TlTimeline *self)
{
    if (self->announce_source == 0 && has_trace(self))
        self->announce_source = g_timeout_add_once(ANNOUNCE_DELAY_MS, announce, self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void tl_timeline_dispose(GObject *object)
{
    g_clear_handle_id(&TL_TIMELINE(object)->settle_source, g_source_remove);
    g_clear_pointer(&TL_TIMELINE(object)->menu, gtk_widget_unparent);
    G_OBJECT_CLASS(tl_timeline_parent_class)->dispose(object);
}

static void tl_timeline_finalize(GObject *object)
{
    TlTimeline *self = TL_TIMELINE(object);
    g_clear_handle_id(&self->announce_source, g_source_remove);
    tl_widget_painter_clear(&self->painter);
    g_clear_object(&self->rows);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(tl_timeline_parent_class)->finalize(object);
}

static void tl_timeline_class_init(TlTimelineClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_timeline_dispose;
    G_OBJECT_CLASS(klass)->finalize = tl_timeline_finalize;
    widget_class->snapshot = tl_timeline_snapshot;
    widget_class->size_allocate = tl_timeline_size_allocate;
    widget_class->query_tooltip = tl_timeline_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "timeline");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void tl_timeline_init(TlTimeline *self)
{
    tl_widget_painter_init(&self->painter, GTK_WIDGET(self));
    self->rows = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->rows, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
    tl_timeline_add_input(self);
}

void tl_timeline_set_document(TlTimeline *self, TlDocument *document)
{
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(update_rows), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->lanes, "changed", G_CALLBACK(update_rows), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->highlights, "changed", G_CALLBACK(update_rows), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->lanes, "moved", G_CALLBACK(scroll_to_selection), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->selection, "changed", G_CALLBACK(scroll_to_selection), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->lanes, "revealed", G_CALLBACK(center_selection), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->navigator, "changed", G_CALLBACK(on_view_moved), self, G_CONNECT_SWAPPED);
    tl_document_observe_scene(document, G_CALLBACK(on_scene_changed), self);
}

TlDocument *tl_timeline_get_document(TlTimeline *self)
{
    return self->document;
}

GtkAdjustment *tl_timeline_get_rows_adjustment(TlTimeline *self)
{
    return self->rows;
}

void tl_timeline_set_menu(TlTimeline *self, GMenuModel *menu)
{
    self->menu =
        g_object_new(GTK_TYPE_POPOVER_MENU, "menu-model", menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
    gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
}

GBytes *tl_timeline_encode(TlTimeline *self, TlPictureFormat format, GError **error)
{
    TlPainter *painter = tl_widget_painter_get_painter(&self->painter);
    TlScene scene = tl_timeline_get_scene(self);
    int64_t full_height = tl_painter_measure_full_height(painter, &scene);
    scene.height = (int)MIN(scene.height, full_height);
    scene.pointer_x = 0;
    return tl_picture_encode(painter, &scene, format, error);
}
