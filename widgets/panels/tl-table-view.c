/* GTK's lists scroll by pixels, which fails beyond 67 million rows. So a table that may be longer, as the event log, is
 * paged: the list holds only the rows in view, and a scrollbar of our own moves them through the table. */
#include "tl-table-view.h"

#include "tl-fact-list.h"
#include "tl-row-list.h"
#include "tl-scrollbar.h"
#include "tl-table-columns.h"
#include "tl-table-rows.h"

#include <math.h>

enum {
    MOST_UNPAGED_ROWS = 1000000,
    WHEEL_ROWS = 3,
    WIDENING_PX = 24,
};

struct _TlTableView {
    GtkWidget parent_instance;
    TlTable *table;
    TlTableColumns *columns;
    TlRowList *rows;
    GtkSingleSelection *selection;
    bool is_paged;
    GtkAdjustment *pager; /* in rows; its page is what fits, also while the table is not paged */
    guint fit_source;
    int64_t scroll_frame; /* in which the list was last told to scroll, which it does in the next */
    int64_t selected;
    bool has_identity; /* of the selected row; it outlasts a while without rows */
    TlRowIdentity identity;
    size_t column; /* that the keys act on */

    GtkScrolledWindow *scroller; /* these are owned by the template */
    GtkColumnView *view;
    GtkScrollbar *scrollbar;
    GtkLabel *empty;
};

G_DEFINE_FINAL_TYPE(TlTableView, tl_table_view, GTK_TYPE_WIDGET)

static int64_t get_length(const TlTableView *self)
{
    return self->table != NULL ? (int64_t)self->table->length : 0;
}

static int64_t get_first(const TlTableView *self)
{
    return self->is_paged ? (int64_t)gtk_adjustment_get_value(self->pager) : 0;
}

static int64_t get_page(const TlTableView *self)
{
    return (int64_t)gtk_adjustment_get_page_size(self->pager);
}

static guint get_position(const TlTableView *self, int64_t row)
{
    int64_t position = row - get_first(self);
    return row >= 0 && position >= 0 && position < g_list_model_get_n_items(G_LIST_MODEL(self->rows))
               ? (guint)position
               : GTK_INVALID_LIST_POSITION;
}

static GtkWidget *find_cell(const TlTableView *self, int64_t row, size_t column)
{
    guint position = get_position(self, row);
    return position != GTK_INVALID_LIST_POSITION ? tl_table_columns_find_cell(self->columns, position, column) : NULL;
}

/* Of all rows; 0 while there are none. */
static int get_row_height(const TlTableView *self)
{
    GtkWidget *row = gtk_widget_get_first_child(tl_table_columns_get_list(self->columns));
    int height = 0;
    if (row != NULL)
        gtk_widget_measure(row, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
    return height;
}

static int64_t find_top_row(const TlTableView *self)
{
    double top = gtk_adjustment_get_value(gtk_scrolled_window_get_vadjustment(self->scroller));
    return self->is_paged ? get_first(self) : (int64_t)ceil(top / MAX(get_row_height(self), 1));
}

static bool is_in_view(const TlTableView *self, int64_t row)
{
    int64_t top = find_top_row(self);
    return row >= top && row < top + get_page(self);
}

static int64_t count_frames(TlTableView *self)
{
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(self));
    return clock != NULL ? gdk_frame_clock_get_frame_counter(clock) : 0;
}

/* Whether the user can see some of the selected row, or is about to. */
static bool is_watching_selection(TlTableView *self)
{
    return is_in_view(self, self->selected - 1) || is_in_view(self, self->selected + 1) ||
           self->scroll_frame == count_frames(self) || get_length(self) == 0;
}

/* Focus */

static bool holds_focus(TlTableView *self)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    GtkWidget *focus = root != NULL ? gtk_root_get_focus(root) : NULL;
    return focus != NULL && (focus == GTK_WIDGET(self) || gtk_widget_is_ancestor(focus, GTK_WIDGET(self)));
}

static gboolean focus_whole(TlTableView *self)
{
    return GTK_WIDGET_CLASS(tl_table_view_parent_class)->grab_focus(GTK_WIDGET(self));
}

/* A screen reader follows the focus, so that goes to the selected row, or to its cell in the marked column. */
static gboolean tl_table_view_grab_focus(GtkWidget *widget)
{
    TlTableView *self = TL_TABLE_VIEW(widget);
    GtkWidget *cell = find_cell(self, self->selected, self->column);
    if (cell == NULL)
        return focus_whole(self);
    GtkWidget *part = self->column > 0 ? cell : tl_table_columns_get_row(cell);
    if (!gtk_widget_is_focus(part))
        gtk_root_set_focus(gtk_widget_get_root(widget), part);
    return TRUE;
}

/* Tab stops once at a table, and not at each of its rows. */
static gboolean tl_table_view_focus(GtkWidget *widget, GtkDirectionType direction G_GNUC_UNUSED)
{
    return !holds_focus(TL_TABLE_VIEW(widget)) && gtk_widget_grab_focus(widget);
}

/* Rows */

static void show_selection(TlTableView *self)
{
    gtk_single_selection_set_selected(self->selection, get_position(self, self->selected));
}

static void set_list_length(TlTableView *self, int64_t length)
{
    if (length < g_list_model_get_n_items(G_LIST_MODEL(self->rows)) && holds_focus(self))
        focus_whole(self); /* since the row that has it may go */
    tl_row_list_set_length(self->rows, (guint)length);
}

static void show_rows(TlTableView *self)
{
    tl_table_columns_fill(self->columns, get_length(self) > 0 ? self->table : NULL, get_first(self));
    set_list_length(self, self->is_paged ? MIN(get_length(self), get_page(self)) : get_length(self));
    show_selection(self);
}

static void configure_pager(TlTableView *self, double value, double page)
{
    double upper = MAX((double)get_length(self), page);
    g_signal_handlers_block_by_func(self->pager, show_rows, self);
    gtk_adjustment_configure(self->pager, MIN(value, upper - page), 0, upper, 1, page, page);
    g_signal_handlers_unblock_by_func(self->pager, show_rows, self);
    show_rows(self);
}

static void fit_page(void *data)
{
    TlTableView *self = data;
    self->fit_source = 0;
    int row_height = get_row_height(self);
    int page = MAX(gtk_widget_get_height(tl_table_columns_get_list(self->columns)) / MAX(row_height, 1), 1);
    if (row_height == 0 || page == get_page(self))
        return;
    bool was_in_view = is_in_view(self, self->selected);
    bool is_at_end = get_first(self) > 0 && get_first(self) + get_page(self) >= get_length(self);
    configure_pager(self, (double)(is_at_end ? get_length(self) : get_first(self)), page);
    if (was_in_view)
        tl_table_view_scroll_to(self, self->selected);
}

/* Rows must not come or go while sizes are allocated. */
static void on_list_resized(TlTableView *self)
{
    if (self->fit_source == 0)
        self->fit_source = g_idle_add_once(fit_page, self);
}

void tl_table_view_scroll_to(TlTableView *self, uint64_t row)
{
    if (get_length(self) == 0)
        return;
    int64_t wanted = MIN((int64_t)row, get_length(self) - 1);
    int64_t first = get_first(self);
    self->scroll_frame = count_frames(self);
    if (!self->is_paged)
        gtk_widget_activate_action(tl_table_columns_get_list(self->columns), "list.scroll-to-item", "u", (guint)wanted);
    else if (wanted < first - 1 || wanted > first + get_page(self))
        gtk_adjustment_set_value(self->pager, (double)wanted - floor((double)get_page(self) / 2));
    else if (!is_in_view(self, wanted))
        gtk_adjustment_set_value(self->pager, (double)(wanted < first ? wanted : first + 1));
}

static void set_selected(TlTableView *self, int64_t row)
{
    self->selected = row < get_length(self) ? row : -1;
    self->has_identity = self->selected >= 0 && tl_table_can_sort(self->table);
    if (self->has_identity)
        self->identity = tl_table_identify_row(self->table, row);
}

void tl_table_view_select(TlTableView *self, int64_t row)
{
    set_selected(self, row);
    if (self->selected >= 0)
        tl_table_view_scroll_to(self, row);
    show_selection(self);
    if (holds_focus(self))
        gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void show_emptiness(TlTableView *self)
{
    bool is_empty = get_length(self) == 0;
    const char *text = is_empty && self->table != NULL ? self->table->empty_text : NULL;
    if (g_strcmp0(gtk_label_get_text(self->empty), text != NULL ? text : "") != 0)
        gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                       text != NULL ? text : "", -1);
    tl_label_update(self->empty, text != NULL ? text : "");
    gtk_widget_set_visible(GTK_WIDGET(self->empty), is_empty);
    gtk_widget_set_visible(GTK_WIDGET(self->scroller), !is_empty);
    gtk_widget_set_visible(GTK_WIDGET(self->scrollbar), !is_empty && self->is_paged);
    gtk_scrolled_window_set_policy(self->scroller, GTK_POLICY_AUTOMATIC,
                                   self->is_paged ? GTK_POLICY_EXTERNAL : GTK_POLICY_AUTOMATIC);
}

static void remake_columns(TlTableView *self)
{
    tl_table_columns_fill(self->columns, NULL, 0);
    set_list_length(self, 0);
    tl_table_columns_make(self->columns, self->table);
    self->column = 0;
}

void tl_table_view_set_table(TlTableView *self, TlTable *table, bool is_new)
{
    int64_t old_top = is_new ? 0 : find_top_row(self);
    int64_t old_selected = self->selected;
    bool was_in_view = is_watching_selection(self);
    self->table = table;
    self->has_identity &= !is_new;
    if (is_new || get_length(self) == 0)
        self->selected = -1;
    else
        set_selected(self, self->has_identity && tl_table_can_sort(table) ? tl_table_find_row(table, self->identity)
                                                                          : self->selected);
    bool is_remade = get_length(self) > 0 && !tl_table_columns_suit(self->columns, table);
    if (is_remade)
        remake_columns(self);
    self->is_paged = table != NULL && (!tl_table_can_sort(table) || table->length > MOST_UNPAGED_ROWS);
    configure_pager(self, (double)old_top, (double)get_page(self));
    show_emptiness(self);
    if (!self->is_paged && (is_new || is_remade))
        tl_table_view_scroll_to(self, old_top);
    if (self->selected >= 0 && was_in_view && (self->selected != old_selected || is_remade))
        tl_table_view_select(self, self->selected);
    else if (self->selected != old_selected && holds_focus(self))
        focus_whole(self);
    on_list_resized(self);
}

/* Input */

static const TlTarget *get_target(const TlTableView *self, const TlCell *cells, size_t column)
{
    return &cells[self->table->shown[column].index].target;
}

/* A cell that leads nowhere stands for its row. */
static void choose_cell(TlTableView *self, int64_t row, size_t column, bool is_activated)
{
    const TlCell *cells = tl_table_get_row(self->table, row);
    bool is_link = column > 0 && get_target(self, cells, column)->kind != TL_TARGET_NONE;
    TlTarget target = *get_target(self, cells, is_link ? column : 0);
    tl_table_view_select(self, row);
    g_signal_emit_by_name(self, "chosen", &target);
    if (is_activated)
        g_signal_emit_by_name(self, "activated");
}

void tl_table_view_choose(TlTableView *self, int64_t row)
{
    if (get_length(self) > 0)
        choose_cell(self, CLAMP(row, 0, get_length(self) - 1), 0, false);
}

/* From the first column, Enter follows the row's first link. */
static void activate(TlTableView *self)
{
    const TlCell *cells = tl_table_get_row(self->table, self->selected);
    size_t link = self->column;
    for (size_t i = 1; link == 0 && i < self->table->n_shown; i++)
        link = get_target(self, cells, i)->kind != TL_TARGET_NONE ? i : 0;
    choose_cell(self, self->selected, link, true);
}

static void on_pressed(TlTableView *self, int n_presses, double x, double y, GtkGesture *click)
{
    GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);
    GtkWidget *list = tl_table_columns_get_list(self->columns);
    if (picked == NULL || !gtk_widget_is_ancestor(picked, list)) {
        if (!holds_focus(self))
            focus_whole(self);
        return;
    }
    GtkWidget *row = picked;
    while (gtk_widget_get_parent(row) != list)
        row = gtk_widget_get_parent(row);
    TlTableCell *cell = TL_TABLE_CELL(gtk_widget_get_ancestor(picked, TL_TYPE_TABLE_CELL));
    if (cell == NULL) /* beside the columns */
        cell = TL_TABLE_CELL(gtk_widget_get_first_child(gtk_widget_get_first_child(row)));
    gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
    focus_whole(self);
    choose_cell(self, get_first(self) + tl_table_cell_get_position(cell), tl_table_cell_get_column(cell),
                n_presses == 2);
}

static gboolean on_scroll(TlTableView *self, double dx G_GNUC_UNUSED, double dy, GtkEventControllerScroll *controller)
{
    if (!self->is_paged ||
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller)) & GDK_SHIFT_MASK)
        return FALSE;
    double rows = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL
                      ? WHEEL_ROWS
                      : 1.0 / MAX(get_row_height(self), 1);
    gtk_adjustment_set_value(self->pager, gtk_adjustment_get_value(self->pager) + dy * rows);
    return dy != 0;
}

static void move_sideways(TlTableView *self, int step, bool resizes)
{
    if (resizes)
        tl_table_columns_widen(self->columns, self->column, step * WIDENING_PX);
    else
        self->column = CLAMP((int)self->column + step, 0, (int)self->table->n_shown - 1);
    tl_table_columns_mark(self->columns, self->column);
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static gboolean on_key(TlTableView *self, guint key, guint code G_GNUC_UNUSED, GdkModifierType modifiers)
{
    if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK) || get_length(self) == 0)
        return FALSE;
    int64_t from = self->selected >= 0 ? self->selected : find_top_row(self) - (key == GDK_KEY_Down);
    const int64_t moves[][2] = {
        { GDK_KEY_Up, from - 1 },
        { GDK_KEY_Down, from + 1 },
        { GDK_KEY_Page_Up, from - get_page(self) },
        { GDK_KEY_Page_Down, from + get_page(self) },
        { GDK_KEY_Home, 0 },
        { GDK_KEY_End, INT64_MAX },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        if (key == moves[i][0]) {
            tl_table_view_choose(self, moves[i][1]);
            return TRUE;
        }
    }
    if (key == GDK_KEY_Left || key == GDK_KEY_Right)
        move_sideways(self, key == GDK_KEY_Left ? -1 : 1, modifiers & GDK_SHIFT_MASK);
    else if (key == GDK_KEY_space)
        tl_table_columns_sort_by(self->columns, self->column);
    else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && self->selected >= 0)
        activate(self);
    else
        return FALSE;
    return TRUE;
}

static void on_sorted(void *self)
{
    g_signal_emit_by_name(self, "sorted");
}

static void tl_table_view_dispose(GObject *object)
{
    TlTableView *self = TL_TABLE_VIEW(object);
    if (self->columns != NULL) {
        gtk_column_view_set_model(self->view, NULL);
        g_signal_handlers_disconnect_by_data(gtk_scrolled_window_get_vadjustment(self->scroller), self);
    }
    g_clear_pointer(&self->columns, tl_table_columns_free);
    g_clear_handle_id(&self->fit_source, g_source_remove);
    gtk_widget_dispose_template(GTK_WIDGET(self), TL_TYPE_TABLE_VIEW);
    g_clear_object(&self->selection);
    g_clear_object(&self->pager);
    G_OBJECT_CLASS(tl_table_view_parent_class)->dispose(object);
}

static void tl_table_view_class_init(TlTableViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_table_view_dispose;
    widget_class->focus = tl_table_view_focus;
    widget_class->grab_focus = tl_table_view_grab_focus;
    g_signal_new("chosen", TL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_signal_new("activated", TL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("sorted", TL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_css_name(widget_class, "sheet");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
    gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BOX_LAYOUT);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-table-view.ui");
    gtk_widget_class_bind_template_child(widget_class, TlTableView, scroller);
    gtk_widget_class_bind_template_child(widget_class, TlTableView, view);
    gtk_widget_class_bind_template_child(widget_class, TlTableView, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, TlTableView, empty);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    gtk_widget_class_bind_template_callback(widget_class, on_pressed);
    gtk_widget_class_bind_template_callback(widget_class, on_scroll);
}

static void tl_table_view_init(TlTableView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->selected = -1;
    self->columns = tl_table_columns_new(self->view, on_sorted, self);
    self->rows = g_object_new(TL_TYPE_ROW_LIST, NULL);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->rows));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(self->selection));
    self->pager = g_object_ref_sink(gtk_adjustment_new(0, 0, 1, 1, 1, 1));
    tl_scrollbar_follow(self->scrollbar, self->pager);
    g_signal_connect_object(self->pager, "value-changed", G_CALLBACK(show_rows), self, G_CONNECT_SWAPPED);
    g_signal_connect_swapped(gtk_scrolled_window_get_vadjustment(self->scroller), "changed",
                             G_CALLBACK(on_list_resized), self);
}

TlSorting tl_table_view_get_sorting(TlTableView *self)
{
    return tl_table_columns_get_sorting(self->columns);
}

int64_t tl_table_view_get_selected(TlTableView *self)
{
    return self->selected;
}
