#include "tl-page-bar.h"

#include <stdbool.h>

enum {
    TABS,
    CONTROLS,
    BUTTONS,
    N_PARTS
};

typedef struct {
    GtkWidget *widget;
    int least_width, width, height;
} Part;

static void measure_parts(GtkWidget *bar, Part parts[N_PARTS])
{
    GtkWidget *child = gtk_widget_get_first_child(bar);
    for (Part *part = parts; part < parts + N_PARTS; part++, child = gtk_widget_get_next_sibling(child)) {
        part->widget = child;
        gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &part->least_width, &part->width, NULL, NULL);
        gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, -1, NULL, &part->height, NULL, NULL);
    }
}

static int sum_widths(const Part parts[N_PARTS])
{
    return parts[TABS].width + parts[CONTROLS].width + parts[BUTTONS].width;
}

static GtkSizeRequestMode get_request_mode(GtkWidget *bar G_GNUC_UNUSED)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void measure(GtkWidget *bar, GtkOrientation orientation, int for_width, int *least, int *natural,
                    int *least_baseline G_GNUC_UNUSED, int *natural_baseline G_GNUC_UNUSED)
{
    Part parts[N_PARTS];
    measure_parts(bar, parts);
    int first_line = MAX(parts[TABS].height, parts[BUTTONS].height);
    if (orientation == GTK_ORIENTATION_HORIZONTAL) {
        *least = MAX(parts[TABS].least_width + parts[BUTTONS].width, parts[CONTROLS].least_width);
        *natural = sum_widths(parts);
    } else {
        bool fits = for_width < 0 || for_width >= sum_widths(parts);
        *least = *natural = fits ? MAX(first_line, parts[CONTROLS].height) : first_line + parts[CONTROLS].height;
    }
}

static void place(GtkWidget *bar, const Part *part, GtkAllocation box)
{
    if (gtk_widget_get_direction(bar) == GTK_TEXT_DIR_RTL)
        box.x = gtk_widget_get_width(bar) - box.x - box.width;
    gtk_widget_size_allocate(part->widget, &box, -1);
}

static void allocate(GtkWidget *bar, int width, int height, int baseline G_GNUC_UNUSED)
{
    Part parts[N_PARTS];
    measure_parts(bar, parts);
    bool fits = width >= sum_widths(parts);
    int line = fits ? height : MAX(parts[TABS].height, parts[BUTTONS].height);
    int end = width - parts[BUTTONS].width;
    int start = MIN(parts[TABS].width, end);
    place(bar, &parts[TABS], (GtkAllocation){ 0, 0, start, line });
    place(bar, &parts[BUTTONS], (GtkAllocation){ end, 0, parts[BUTTONS].width, line });
    place(bar, &parts[CONTROLS],
          fits ? (GtkAllocation){ start, 0, end - start, line }
               : (GtkAllocation){ 0, line, width, parts[CONTROLS].height });
}

GtkLayoutManager *tl_page_bar_layout_new(void)
{
    return gtk_custom_layout_new(get_request_mode, measure, allocate);
}
