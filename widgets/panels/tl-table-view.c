#include "tl-table-view.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
    CELL_PADDING = 8,
    ROW_PADDING = 3,
    LEAST_TEXT_CHARS = 12,
    WIDEST_CHARS = 36,
    SHARE_CHARS = 15, /* with its bar */
    ANNOUNCE_DELAY_MS = 150,
};

struct _TlTableView {
    GtkWidget parent_instance;
    TlTable *table;
    GtkAdjustment *adjustment;
    int64_t selected;
    const char *sorted_title; /* of the column that the user sorted by */
    bool is_falling;
    guint announce_source;
};

G_DEFINE_FINAL_TYPE(TlTableView, tl_table_view, GTK_TYPE_WIDGET)

static guint chosen_signal;

typedef struct {
    int row_height;
    size_t n_columns; /* for which there is room */
    int edges[TL_TABLE_MOST_SHOWN + 1];
    uint64_t first, end;
} Grid;

static uint64_t get_length(const TlTableView *self)
{
    return self->table != NULL ? self->table->length : 0;
}

/* Here, a column's number is its place on screen. */
static const TlCell *get_column(const TlTableView *self, size_t column)
{
    return &self->table->columns[self->table->shown[column].index];
}

static const TlCell *get_cell(const TlTableView *self, const TlCell *cells, size_t column)
{
    return &cells[self->table->shown[column].index];
}

/* Letters are wider than digits. A title needs room for the arrow of sorting. */
static int measure_column(const TlTableView *self, size_t i, int digit_width)
{
    const TlCell *column = get_column(self, i);
    int title_chars = (int)g_utf8_strlen(column->title, -1) + tl_table_can_sort(self->table);
    int chars = column->kind == TL_CELL_SHARE ? SHARE_CHARS : MIN(self->table->shown[i].width_chars, WIDEST_CHARS);
    return MAX(chars, title_chars) * digit_width * (tl_cell_is_text(column) ? 6 : 5) / 5 + 2 * CELL_PADDING;
}

/* Where room is short, optional columns go first. Then text columns shrink, since a cut number says nothing. */
static void place_columns(const TlTableView *self, int digit_width, int width, Grid *grid)
{
    int widths[TL_TABLE_MOST_SHOWN] = { 0 };
    int spares[TL_TABLE_MOST_SHOWN] = { 0 };
    int wanted = 0;
    int spare = 0;
    for (size_t i = 0; i < self->table->n_shown; i = ++grid->n_columns) {
        widths[i] = measure_column(self, i, digit_width);
        spares[i] = tl_cell_is_text(get_column(self, i)) ? MAX(widths[i] - LEAST_TEXT_CHARS * digit_width, 0) : 0;
        if (get_column(self, i)->position == TL_POSITION_IF_ROOM && wanted + widths[i] > width)
            break;
        wanted += widths[i];
        spare += spares[i];
    }
    int taken = CLAMP(wanted - width, 0, spare);
    for (size_t i = 0; i < grid->n_columns; i++) {
        widths[i] -= spares[i] * taken / MAX(spare, 1);
        grid->edges[i + 1] = grid->edges[i] + widths[i] * width / MAX(wanted - taken, MAX(width, 1));
    }
    if (grid->n_columns > 0 && tl_cell_is_text(get_column(self, grid->n_columns - 1)))
        grid->edges[grid->n_columns] = width;
}

static Grid measure_grid(TlTableView *self)
{
    Grid grid = { 0 };
    g_autoptr(PangoLayout) digit = gtk_widget_create_pango_layout(GTK_WIDGET(self), "0");
    int digit_width;
    pango_layout_get_pixel_size(digit, &digit_width, &grid.row_height);
    grid.row_height += 2 * ROW_PADDING;
    grid.first = (uint64_t)gtk_adjustment_get_value(self->adjustment);
    uint64_t n_fitting = gtk_widget_get_height(GTK_WIDGET(self)) / grid.row_height;
    grid.end = MIN(grid.first + n_fitting, get_length(self));

    if (self->table != NULL)
        place_columns(self, digit_width, gtk_widget_get_width(GTK_WIDGET(self)), &grid);
    return grid;
}

static GdkRGBA get_color(TlTableView *self, const char *name, double alpha)
{
    GdkRGBA color = { 0 };
    GtkStyleContext *style = gtk_widget_get_style_context(GTK_WIDGET(self));
    if (name == NULL || !gtk_style_context_lookup_color(style, name, &color))
        gtk_style_context_get_color(style, &color);
    color.alpha *= (float)alpha;
    return color;
}

static void fill(GtkSnapshot *snapshot, GdkRGBA color, double x, double y, double width, double height)
{
    gtk_snapshot_append_color(snapshot, &color, &GRAPHENE_RECT_INIT(x, y, width, height));
}

static void write_text(TlTableView *self, GtkSnapshot *snapshot, const char *text, PangoAlignment alignment,
                       GdkRGBA color, int left, int right, int y)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_width(layout, MAX(right - left - 2 * CELL_PADDING, 1) * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_alignment(layout, alignment);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    pango_layout_set_attributes(layout, attributes);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(left + CELL_PADDING, y + ROW_PADDING));
    gtk_snapshot_append_layout(snapshot, layout, &color);
    gtk_snapshot_restore(snapshot);
}

static PangoAlignment get_alignment(const TlCell *cell)
{
    return tl_cell_is_text(cell) ? PANGO_ALIGN_LEFT : PANGO_ALIGN_RIGHT;
}

static void draw_row(TlTableView *self, GtkSnapshot *snapshot, const Grid *grid, uint64_t row)
{
    int y = (int)(row - grid->first + 1) * grid->row_height;
    bool is_selected = (int64_t)row == self->selected;
    fill(snapshot, is_selected ? get_color(self, "accent_bg_color", 0.25) : get_color(self, NULL, row % 2 ? 0.035 : 0),
         0, y, gtk_widget_get_width(GTK_WIDGET(self)), grid->row_height);
    const TlCell *cells = tl_table_get_row(self->table, row);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < grid->n_columns; i++) {
        const TlCell *cell = get_cell(self, cells, i);
        if (cell->kind == TL_CELL_SHARE && cell->is_known && cell->number > 0) {
            double room = (grid->edges[i + 1] - grid->edges[i]) * 0.45;
            double part = MIN((double)cell->number / (double)cell->whole, 1);
            fill(snapshot, get_color(self, NULL, 0.1), grid->edges[i] + CELL_PADDING, y + grid->row_height / 3.0, room,
                 grid->row_height / 3.0);
            fill(snapshot, get_color(self, "accent_bg_color", 1), grid->edges[i] + CELL_PADDING,
                 y + grid->row_height / 3.0, ceil(part * room), grid->row_height / 3.0);
        }
        tl_table_append_label(self->table, cell, g_string_truncate(text, 0));
        bool is_link = i > 0 && cell->target.kind != TL_TARGET_NONE;
        const char *color = cell->is_alarming ? "error_color" : is_link ? "accent_color" : NULL;
        write_text(self, snapshot, text->str, get_alignment(cell), get_color(self, color, 1), grid->edges[i],
                   grid->edges[i + 1], y);
    }
}

static const char *get_empty_text(const TlTableView *self)
{
    return self->table != NULL && self->table->empty_text != NULL ? self->table->empty_text : "";
}

static void tl_table_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlTableView *self = TL_TABLE_VIEW(widget);
    Grid grid = measure_grid(self);
    int width = gtk_widget_get_width(widget);
    if (get_length(self) == 0) {
        write_text(self, snapshot, get_empty_text(self), PANGO_ALIGN_CENTER, get_color(self, NULL, 0.7), 0, width,
                   (gtk_widget_get_height(widget) - grid.row_height) / 2);
        return;
    }
    for (size_t i = 0; i < grid.n_columns; i++) {
        const TlCell *column = get_column(self, i);
        g_autofree char *title = g_strconcat(column->title,
                                             column->title != self->sorted_title ? ""
                                             : self->is_falling                  ? "▾"
                                                                                 : "▴",
                                             NULL);
        write_text(self, snapshot, title, get_alignment(column), get_color(self, NULL, 0.7), grid.edges[i],
                   grid.edges[i + 1], 0);
    }
    fill(snapshot, get_color(self, NULL, 0.15), 0, grid.row_height - 1, width, 1);
    for (uint64_t row = grid.first; row < grid.end; row++)
        draw_row(self, snapshot, &grid, row);
}

static void append_row(TlTableView *self, uint64_t row, GString *out)
{
    const TlCell *cells = tl_table_get_row(self->table, row);
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t i = 0; i < self->table->n_shown; i++) {
        tl_table_append_label(self->table, get_cell(self, cells, i), g_string_truncate(label, 0));
        if (label->len > 0)
            g_string_append_printf(out, "%s%s: %s", i > 0 ? "; " : "", get_column(self, i)->title, label->str);
    }
}

/* A screen reader gets the selected row, then those in view. */
static void announce(void *data)
{
    TlTableView *self = data;
    self->announce_source = 0;
    Grid grid = measure_grid(self);
    g_autoptr(GString) text = g_string_new(get_length(self) == 0 ? get_empty_text(self) : "");
    if (self->selected >= 0 && (uint64_t)self->selected < get_length(self)) {
        append_row(self, self->selected, g_string_append(text, _("Selected: ")));
        g_string_append_c(text, '\n');
    }
    for (uint64_t row = grid.first; row < grid.end; row++) {
        append_row(self, row, text);
        g_string_append_c(text, '\n');
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text->str, -1);
}

static void show_news(TlTableView *self)
{
    if (self->announce_source == 0)
        self->announce_source = g_timeout_add_once(ANNOUNCE_DELAY_MS, announce, self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void update_adjustment(TlTableView *self)
{
    int row_height = measure_grid(self).row_height;
    int n_fitting = gtk_widget_get_height(GTK_WIDGET(self)) / row_height - 1;
    double page = MAX(n_fitting, 1);
    double upper = MAX((double)get_length(self), page);
    double value = gtk_adjustment_get_value(self->adjustment);
    gtk_adjustment_configure(self->adjustment, MIN(value, upper - page), 0, upper, 1, page, page);
    show_news(self);
}

static void tl_table_view_size_allocate(GtkWidget *widget, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED,
                                        int baseline G_GNUC_UNUSED)
{
    update_adjustment(TL_TABLE_VIEW(widget));
}

static void apply_sorting(TlTableView *self)
{
    for (size_t i = 0; get_length(self) > 0 && i < self->table->n_shown; i++)
        if (get_column(self, i)->title == self->sorted_title)
            tl_table_sort(self->table, self->table->shown[i].index, self->is_falling);
}

void tl_table_view_set_table(TlTableView *self, TlTable *table)
{
    self->table = table;
    apply_sorting(self);
    if (self->selected >= (int64_t)get_length(self))
        self->selected = -1;
    update_adjustment(self);
}

void tl_table_view_scroll_to(TlTableView *self, uint64_t row)
{
    double first = gtk_adjustment_get_value(self->adjustment);
    double page = gtk_adjustment_get_page_size(self->adjustment);
    if ((double)row < first - 1 || (double)row > first + page)
        gtk_adjustment_set_value(self->adjustment, (double)row - floor(page / 2));
    else
        gtk_adjustment_clamp_page(self->adjustment, (double)row, (double)row + 1);
}

void tl_table_view_select(TlTableView *self, int64_t row)
{
    self->selected = row < (int64_t)get_length(self) ? row : -1;
    if (self->selected >= 0)
        tl_table_view_scroll_to(self, row);
    show_news(self);
}

static void choose_cell(TlTableView *self, int64_t row, size_t column)
{
    const TlCell *cells = tl_table_get_row(self->table, row);
    TlTarget target =
        get_cell(self, cells, get_cell(self, cells, column)->target.kind != TL_TARGET_NONE ? column : 0)->target;
    tl_table_view_select(self, row);
    g_signal_emit(self, chosen_signal, 0, &target);
}

void tl_table_view_choose(TlTableView *self, int64_t row)
{
    if (get_length(self) > 0)
        choose_cell(self, CLAMP(row, 0, (int64_t)get_length(self) - 1), 0);
}

/* The row at a point, or -1 for the titles. Returns false where there is neither. */
static bool find_cell(TlTableView *self, double x, double y, int64_t *row, size_t *column)
{
    Grid grid = measure_grid(self);
    int64_t line = (int64_t)(y / grid.row_height);
    *row = line > 0 ? (int64_t)grid.first + line - 1 : -1;
    for (*column = 0; *column + 1 < grid.n_columns && x >= grid.edges[*column + 1];)
        (*column)++;
    return get_length(self) > 0 && *row < (int64_t)grid.end;
}

static void on_pressed(TlTableView *self, int n_presses G_GNUC_UNUSED, double x, double y)
{
    int64_t row;
    size_t column;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (!find_cell(self, x, y, &row, &column))
        return;
    if (row >= 0) {
        choose_cell(self, row, column);
    } else if (tl_table_can_sort(self->table)) {
        const TlCell *chosen = get_column(self, column);
        self->is_falling = chosen->title == self->sorted_title ? !self->is_falling : !tl_cell_is_text(chosen);
        self->sorted_title = chosen->title;
        apply_sorting(self);
        tl_table_view_select(self, -1);
    }
}

/* It gives what the cell may have no room for: all of a text, and every digit of a duration. */
static gboolean tl_table_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    TlTableView *self = TL_TABLE_VIEW(widget);
    int64_t row;
    size_t column;
    if (by_keyboard || !find_cell(self, x, y, &row, &column) || row < 0)
        return FALSE;
    const TlCell *cell = get_cell(self, tl_table_get_row(self->table, row), column);
    g_autoptr(GString) text = g_string_new(NULL);
    if (cell->kind == TL_CELL_DURATION && cell->is_known && cell->label == NULL)
        g_string_append(text, tl_bound_format(tl_duration_format_exact(cell->number), cell->is_bound).text);
    else if (tl_cell_is_text(cell))
        tl_table_append_label(self->table, cell, text);
    gtk_tooltip_set_text(tooltip, text->str);
    return text->len > 0;
}

static gboolean on_scroll(TlTableView *self, double dx G_GNUC_UNUSED, double dy, GtkEventControllerScroll *controller)
{
    double rows = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL
                      ? 3
                      : 1.0 / measure_grid(self).row_height;
    gtk_adjustment_set_value(self->adjustment, gtk_adjustment_get_value(self->adjustment) + dy * rows);
    return TRUE;
}

/* Enter follows the row's first link. */
static gboolean on_key(TlTableView *self, guint key, guint code G_GNUC_UNUSED, GdkModifierType modifiers)
{
    int64_t page = (int64_t)gtk_adjustment_get_page_size(self->adjustment);
    int64_t from = self->selected >= 0 ? self->selected
                                       : (int64_t)gtk_adjustment_get_value(self->adjustment) - (key == GDK_KEY_Down);
    const int64_t moves[][2] = {
        { GDK_KEY_Up, from - 1 },           { GDK_KEY_Down, from + 1 }, { GDK_KEY_Page_Up, from - page },
        { GDK_KEY_Page_Down, from + page }, { GDK_KEY_Home, 0 },        { GDK_KEY_End, INT64_MAX },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(moves) && !(modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)); i++) {
        if (key == moves[i][0]) {
            tl_table_view_choose(self, moves[i][1]);
            return TRUE;
        }
    }
    if (key != GDK_KEY_Return || self->selected < 0)
        return FALSE;
    const TlCell *cells = tl_table_get_row(self->table, self->selected);
    size_t link = 1;
    while (link < self->table->n_shown && get_cell(self, cells, link)->target.kind == TL_TARGET_NONE)
        link++;
    choose_cell(self, self->selected, link < self->table->n_shown ? link : 0);
    return TRUE;
}

static void tl_table_view_dispose(GObject *object)
{
    TlTableView *self = TL_TABLE_VIEW(object);
    g_clear_handle_id(&self->announce_source, g_source_remove);
    g_clear_object(&self->adjustment);
    G_OBJECT_CLASS(tl_table_view_parent_class)->dispose(object);
}

static void tl_table_view_class_init(TlTableViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_table_view_dispose;
    widget_class->snapshot = tl_table_view_snapshot;
    widget_class->size_allocate = tl_table_view_size_allocate;
    widget_class->query_tooltip = tl_table_view_query_tooltip;
    chosen_signal = g_signal_new("chosen", TL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                 G_TYPE_POINTER);
    gtk_widget_class_set_css_name(widget_class, "sheet");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TABLE);
}

static void add_input(TlTableView *self, void *controller, const char *signal, GCallback callback)
{
    g_signal_connect_swapped(controller, signal, callback, self);
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

static void tl_table_view_init(TlTableView *self)
{
    self->selected = -1;
    self->adjustment = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->adjustment, "value-changed", G_CALLBACK(show_news), self, G_CONNECT_SWAPPED);
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    add_input(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
    add_input(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
              G_CALLBACK(on_scroll));
    add_input(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
}

GtkAdjustment *tl_table_view_get_adjustment(TlTableView *self)
{
    return self->adjustment;
}
