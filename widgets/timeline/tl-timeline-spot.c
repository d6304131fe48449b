/* What lies at a point of the timeline. */
#include "tl-timeline-private.h"

enum {
    REACH_PX = 3,
};

TlScene tl_timeline_get_scene(TlTimeline *self)
{
    TlScene scene = tl_widget_painter_get_scene(&self->painter, self->document);
    scene.scroll_y = gtk_adjustment_get_value(self->rows);
    if (self->has_pointer)
        scene.pointer_x = (int)(self->pointer_x * gtk_widget_get_scale_factor(GTK_WIDGET(self)));
    return scene;
}

TlSpot tl_timeline_locate(TlTimeline *self, double x, double y)
{
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    TlSpot spot = { .scene = tl_timeline_get_scene(self), .x = x * scale, .y = y * scale };
    spot.geometry = tl_painter_measure(tl_widget_painter_get_painter(&self->painter), &spot.scene);
    TlBox lanes = spot.geometry.lanes;
    int width = MAX(lanes.right - lanes.left, 1);
    spot.place = (spot.x - lanes.left) / width;
    spot.time_ns = tl_viewport_get_time(&spot.scene.viewport, CLAMP(spot.place, 0, 1));
    spot.pixel_ns = spot.scene.viewport.span_ns * scale / width;
    spot.is_on_names = spot.x < lanes.left;

    size_t index =
        tl_layout_find_row_at(spot.scene.layout, spot.scene.scroll_y + (spot.y - lanes.top) / spot.geometry.unit);
    if (spot.y >= lanes.top && spot.y < lanes.bottom && index < spot.scene.layout->n_rows)
        spot.row = &spot.scene.layout->rows[index];
    return spot;
}

TlItem tl_timeline_find_item(TlTimeline *self, const TlSpot *spot)
{
    const TlSnapshot *snapshot = spot->scene.snapshot;
    int64_t reach_ns = (int64_t)MIN(REACH_PX * spot->pixel_ns, (double)TL_TIME_MAX / 2);
    TlItem item = { .kind = TL_ITEM_NONE };
    if (spot->is_on_names) {
        if (spot->row != NULL && spot->row->lane != TL_NO_ENTITY)
            item = (TlItem){ .kind = TL_ITEM_LANE, .lane = spot->row->lane };
        return item;
    }
    if (spot->y < spot->geometry.lanes.top)
        return tl_item_find_loss(snapshot, spot->time_ns, reach_ns);
    if (spot->row == NULL)
        return item;

    TlPainter *painter = tl_widget_painter_get_painter(&self->painter);
    item = tl_painter_find_overlay(painter, &spot->scene, spot->row, spot->x, spot->y);
    if (item.kind == TL_ITEM_NONE && spot->row->kind == TL_ROW_CPU) {
        item = tl_item_find_loss(snapshot, spot->time_ns, 0);
        TlEntityId cpu = item.kind == TL_ITEM_LOSS ? tl_item_get_span(&item, snapshot)->from : TL_NO_ENTITY;
        if (cpu != TL_NO_ENTITY && cpu != spot->row->lane)
            item.kind = TL_ITEM_NONE;
    }
    return item.kind != TL_ITEM_NONE ? item : tl_item_find(snapshot, spot->row, spot->time_ns, reach_ns);
}
