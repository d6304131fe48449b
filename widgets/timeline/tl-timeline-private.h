/* Shared by the timeline's drawing and its input. */
#pragma once

#include "tl-timeline.h"
#include "tl-widget-painter.h"

typedef enum {
    TL_DRAG_NONE,
    TL_DRAG_CLICK, /* it has not moved far yet */
    TL_DRAG_MEASURE,
    TL_DRAG_PAN,
    TL_DRAG_LANE,
    TL_DRAG_DIVIDER,
} TlDragKind;

struct _TlTimeline {
    GtkWidget parent_instance;
    TlDocument *document;
    TlWidgetPainter painter;
    GtkAdjustment *rows;
    GtkWidget *menu;
    guint announce_source, settle_source;

    bool has_pointer;
    double pointer_x, pointer_y;
    struct {
        TlDragKind kind;
        double x, y;
        TlViewport viewport;
        double scroll_y;
        int64_t time_ns;
        TlEntityId lane;
    } drag;
    double pinch_scale;
};

/* What lies at a point of the widget. */
typedef struct {
    TlScene scene;
    TlGeometry geometry;
    double x, y; /* in device pixels */
    double place;
    int64_t time_ns;
    double pixel_ns; /* of the widget's pixels */
    const TlRow *row;
    bool is_on_names;
} TlSpot;

TlScene tl_timeline_get_scene(TlTimeline *self);
TlSpot tl_timeline_locate(TlTimeline *self, double x, double y);
TlItem tl_timeline_find_item(TlTimeline *self, const TlSpot *spot);

void tl_timeline_add_input(TlTimeline *self);
