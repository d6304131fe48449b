/* What the pointer, the wheel and the touchpad do on the timeline. It is shown only once it has a trace. */
#include "tl-timeline-private.h"

#include "tl-navigation.h"

#include <math.h>

#define WHEEL_ZOOM 1.4
#define PIXELS_PER_NOTCH 60.0

enum {
    LEAST_DRAG_PX = 4,
    SNAP_PX = 6,
    DIVIDER_REACH_PX = 4,
    EXPANDER_REACH = 44, /* from the left edge, in the layout's units */
};

static GdkModifierType get_modifiers(void *controller)
{
    return gtk_event_controller_get_current_event_state(controller);
}

static bool is_on_divider(const TlSpot *spot)
{
    return fabs(spot->x - spot->geometry.names.right + DIVIDER_REACH_PX / 2.0) <=
           DIVIDER_REACH_PX * spot->geometry.unit;
}

static void show_menu(TlTimeline *self, double x, double y)
{
    gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){ (int)x, (int)y, 1, 1 });
    gtk_popover_popup(GTK_POPOVER(self->menu));
}

static void on_motion(TlTimeline *self, double x, double y)
{
    self->has_pointer = true;
    self->pointer_x = x;
    self->pointer_y = y;
    TlSpot spot = tl_timeline_locate(self, x, y);
    tl_navigator_set_pointer(self->document->navigator, MIN(spot.place, 1));
    if (self->drag.kind == TL_DRAG_NONE && is_on_divider(&spot) != (gtk_widget_get_cursor(GTK_WIDGET(self)) != NULL))
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), is_on_divider(&spot) ? "col-resize" : NULL);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_leave(TlTimeline *self)
{
    self->has_pointer = false;
    tl_navigator_set_pointer(self->document->navigator, -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void pan_by(TlTimeline *self, const TlSpot *spot, TlViewport from, double pixels)
{
    tl_navigator_set_viewport(self->document->navigator, tl_viewport_pan(from, spot->scene.snapshot->range,
                                                                         pixels * spot->pixel_ns / from.span_ns));
}

static void scroll_by(TlTimeline *self, const TlSpot *spot, double from_y, double pixels)
{
    gtk_adjustment_set_value(self->rows,
                             from_y + pixels * gtk_widget_get_scale_factor(GTK_WIDGET(self)) / spot->geometry.unit);
}

static gboolean on_scroll(TlTimeline *self, double dx, double dy, GtkEventControllerScroll *controller)
{
    TlSpot spot = tl_timeline_locate(self, self->pointer_x, self->pointer_y);
    double pixels = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL ? PIXELS_PER_NOTCH : 1;
    GdkModifierType modifiers = get_modifiers(controller);
    if (modifiers & GDK_CONTROL_MASK) {
        double factor = pow(WHEEL_ZOOM, -dy * pixels / PIXELS_PER_NOTCH);
        tl_navigator_zoom(self->document->navigator, factor, CLAMP(spot.place, 0, 1));
    } else if (modifiers & GDK_SHIFT_MASK || fabs(dx) > fabs(dy)) {
        pan_by(self, &spot, spot.scene.viewport, (fabs(dx) > fabs(dy) ? dx : dy) * pixels * 1.5);
    } else {
        scroll_by(self, &spot, spot.scene.scroll_y, dy * pixels);
    }
    return TRUE;
}

static void on_pinch_begin(TlTimeline *self)
{
    self->pinch_scale = 1;
}

static void on_pinch(TlTimeline *self, double scale, GtkGesture *gesture)
{
    double x = self->pointer_x;
    double y = self->pointer_y;
    gtk_gesture_get_bounding_box_center(gesture, &x, &y);
    TlSpot spot = tl_timeline_locate(self, x, y);
    tl_navigator_zoom(self->document->navigator, pow(scale / self->pinch_scale, 2), CLAMP(spot.place, 0, 1));
    self->pinch_scale = scale;
}

/* The time at a point, drawn to the edge of an interval nearby unless Alt is held. */
static int64_t get_snapped_time(TlTimeline *self, double x, double y, GtkGesture *gesture)
{
    TlSpot spot = tl_timeline_locate(self, x, y);
    if (spot.row == NULL || get_modifiers(gesture) & GDK_ALT_MASK)
        return spot.time_ns;
    int64_t reach_ns = (int64_t)MIN(SNAP_PX * spot.pixel_ns, (double)TL_TIME_MAX / 2);
    return tl_item_snap(spot.scene.snapshot, spot.row, spot.time_ns, reach_ns);
}

static void on_drag_begin(TlTimeline *self, double x, double y, GtkGesture *gesture)
{
    guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));
    gtk_widget_grab_focus(GTK_WIDGET(self));
    TlSpot spot = tl_timeline_locate(self, x, y);
    TlRange measure;
    if (button == GDK_BUTTON_SECONDARY) {
        if (!tl_selection_get_measure(self->document->selection, &measure) || spot.time_ns < measure.start_ns ||
            spot.time_ns > measure.end_ns)
            tl_selection_set_item(self->document->selection, tl_timeline_find_item(self, &spot));
        show_menu(self, x, y);
    }
    if (button != GDK_BUTTON_PRIMARY && button != GDK_BUTTON_MIDDLE)
        return;
    self->drag.lane = spot.is_on_names && spot.row != NULL ? spot.row->lane : TL_NO_ENTITY;
    bool pans = button == GDK_BUTTON_MIDDLE || get_modifiers(gesture) & GDK_SHIFT_MASK;
    self->drag.kind = pans ? TL_DRAG_PAN : is_on_divider(&spot) ? TL_DRAG_DIVIDER : TL_DRAG_CLICK;
    self->drag.x = x;
    self->drag.y = y;
    self->drag.viewport = tl_navigator_get_viewport(self->document->navigator);
    self->drag.scroll_y = gtk_adjustment_get_value(self->rows);
    self->drag.time_ns = get_snapped_time(self, x, y, gesture);
    if (pans)
        gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "grabbing");
}

static void on_drag_update(TlTimeline *self, double dx, double dy, GtkGesture *gesture)
{
    TlSpot start = tl_timeline_locate(self, self->drag.x, self->drag.y);
    if (self->drag.kind == TL_DRAG_CLICK && MAX(fabs(dx), fabs(dy)) >= LEAST_DRAG_PX) {
        bool is_finger = gtk_gesture_single_get_current_sequence(GTK_GESTURE_SINGLE(gesture)) != NULL;
        self->drag.kind = is_finger ? TL_DRAG_PAN : start.is_on_names ? TL_DRAG_LANE : TL_DRAG_MEASURE;
    }
    if (self->drag.kind == TL_DRAG_PAN) {
        if (!start.is_on_names)
            pan_by(self, &start, self->drag.viewport, -dx);
        scroll_by(self, &start, self->drag.scroll_y, -dy);
    } else if (self->drag.kind == TL_DRAG_DIVIDER || self->drag.kind == TL_DRAG_LANE) {
        TlSpot now = tl_timeline_locate(self, self->drag.x + dx, self->drag.y + dy);
        if (self->drag.kind == TL_DRAG_DIVIDER)
            tl_lanes_set_names_width(self->document->lanes, (int)MAX(now.x / now.geometry.unit, 1));
        else if (now.row != NULL)
            tl_lanes_move(self->document->lanes, self->drag.lane, now.row->lane);
    } else if (self->drag.kind == TL_DRAG_MEASURE) {
        int64_t end_ns = get_snapped_time(self, self->drag.x + dx, self->drag.y + dy, gesture);
        tl_selection_set_measure(self->document->selection, (TlRange){ self->drag.time_ns, end_ns });
    }
}

static void click(TlTimeline *self, double x, double y)
{
    TlSpot spot = tl_timeline_locate(self, x, y);
    const TlRow *row = spot.row;
    bool folds = row != NULL && row->fold_key != 0 &&
                 (row->kind == TL_ROW_HEADING ||
                  (spot.is_on_names && (row->kind == TL_ROW_PROCESS || spot.x < EXPANDER_REACH * spot.geometry.unit)));
    if (folds)
        tl_lanes_set_folded(self->document->lanes, row->fold_key, !row->is_folded);
    else
        tl_selection_set_item(self->document->selection, tl_timeline_find_item(self, &spot));
}

static void on_drag_end(TlTimeline *self)
{
    TlDragKind kind = self->drag.kind;
    self->drag.kind = TL_DRAG_NONE;
    gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
    if (kind == TL_DRAG_CLICK)
        click(self, self->drag.x, self->drag.y);
}

static void on_pressed(TlTimeline *self, int n_presses, double x, double y)
{
    TlSpot spot = tl_timeline_locate(self, x, y);
    if (n_presses != 2 || spot.is_on_names || (spot.row != NULL && spot.row->kind == TL_ROW_HEADING))
        return;
    self->drag.kind = TL_DRAG_NONE; /* the first click has selected; after the zoom the second would pick another */
    tl_navigation_frame(self->document);
}

static gboolean on_key(TlTimeline *self, guint key, guint code G_GNUC_UNUSED, GdkModifierType modifiers)
{
    if (key == GDK_KEY_Menu) {
        show_menu(self, gtk_widget_get_width(GTK_WIDGET(self)) / 3.0, 0);
        return TRUE;
    }
    if ((key != GDK_KEY_Page_Up && key != GDK_KEY_Page_Down) || modifiers & GDK_CONTROL_MASK)
        return FALSE;
    double page = gtk_adjustment_get_page_increment(self->rows);
    gtk_adjustment_set_value(self->rows,
                             gtk_adjustment_get_value(self->rows) + (key == GDK_KEY_Page_Up ? -page : page));
    return TRUE;
}

static void *add(TlTimeline *self, void *controller, const char *signal, GCallback callback)
{
    g_signal_connect_swapped(controller, signal, callback, self);
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
    return controller;
}

void tl_timeline_add_input(TlTimeline *self)
{
    void *motion = add(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    add(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll", G_CALLBACK(on_scroll));
    void *pinch = add(self, gtk_gesture_zoom_new(), "scale-changed", G_CALLBACK(on_pinch));
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), self);

    /* The controller that is added last sees an event first, so the drag has begun when a double click calls it off. */
    add(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
    void *drag = add(self, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin));
    gtk_gesture_single_set_button(drag, 0);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);

    add(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
    gtk_widget_add_controller(GTK_WIDGET(self), tl_navigation_new_timeline_keys());
}
