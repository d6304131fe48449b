/* GTK 4.8 has no calls for a column view's rows or titles, so they are found among its children. */
#include "tl-table-columns.h"

enum {
    LEAST_SENTENCE_CHARS = 24,
    WIDEST_NAME_CHARS = 48, /* a longer text is cut where room is short, and has a tooltip */
    WIDEST_CHARS = 120,
    SHARE_CHARS = 13, /* with its bar */
    LEAST_WIDTH_PX = 32,
};

typedef struct {
    TlTableColumns *columns;
    GtkColumnViewColumn *column;
    TlCell heading;
    int chars; /* it only grows, so that live figures do not push their neighbours to and fro */
} Column;

struct TlTableColumns {
    GtkColumnView *view;
    void (*on_sorted)(void *owner);
    void *owner;
    Column all[TL_TABLE_MOST_SHOWN];
    size_t n_columns;
    GtkColumnViewColumn *filler; /* takes the spare width after a last column of numbers */
    GHashTable *widths;          /* by title: those that the user gave */
    TlSorting sorting;
    const Column *compared;
    bool is_making;

    TlTable *table;
    uint64_t first_row;
    int64_t looked_row; /* the row that `looks` are of, or -1. GTK asks for one cell at a time */
    TlCellLook looks[TL_TABLE_MOST_SHOWN];
};

/* Cells */

static bool look_at_row(TlTableColumns *self, uint64_t row)
{
    if (self->looked_row == (int64_t)row)
        return true;
    const TlCell *cells = self->table != NULL ? tl_table_get_row(self->table, row) : NULL;
    if (cells == NULL)
        return false;
    for (size_t i = 0; i < self->n_columns; i++) {
        g_free(self->looks[i].text);
        self->looks[i] = tl_cell_look_make(self->table, &cells[self->table->shown[i].index], i > 0);
    }
    self->looked_row = (int64_t)row;
    return true;
}

GtkWidget *tl_table_columns_get_row(GtkWidget *cell)
{
    GtkWidget *holder = gtk_widget_get_parent(cell);
    return holder != NULL ? gtk_widget_get_parent(holder) : NULL;
}

/* A screen reader says this when the row gets the focus. */
static void name_row(const TlTableColumns *self, GtkWidget *row)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < self->n_columns; i++)
        if (self->looks[i].text[0] != '\0')
            g_string_append_printf(name, "%s%s: %s", name->len > 0 ? "; " : "", self->all[i].heading.title,
                                   self->looks[i].text);
    if (row == NULL || g_strcmp0(g_object_get_data(G_OBJECT(row), "name"), name->str) == 0)
        return;
    gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, name->str, -1);
    g_object_set_data_full(G_OBJECT(row), "name", g_strdup(name->str), g_free);
}

static void fill_cell(TlTableColumns *self, TlTableCell *cell)
{
    size_t i = tl_table_cell_get_column(cell);
    if (!look_at_row(self, self->first_row + tl_table_cell_get_position(cell)))
        return;
    Column *column = &self->all[i];
    column->chars = MAX(column->chars, (int)MIN(g_utf8_strlen(self->looks[i].text, -1), WIDEST_CHARS));
    bool is_text = tl_cell_is_text(&column->heading);
    bool may_shrink = is_text && i > 0 && (column->chars > WIDEST_NAME_CHARS || i + 1 == self->n_columns);
    int chars = column->chars + (is_text ? 1 + column->chars / 12 : 0); /* capitals are wider than digits */
    tl_table_cell_show(cell, &self->looks[i], MIN(chars, may_shrink ? LEAST_SENTENCE_CHARS : WIDEST_NAME_CHARS), chars);
    if (i == 0)
        name_row(self, tl_table_columns_get_row(GTK_WIDGET(cell)));
}

static void on_set_up(Column *column, GtkListItem *item)
{
    gtk_list_item_set_child(item, GTK_WIDGET(tl_table_cell_new(item, column - column->columns->all, &column->heading)));
}

static void on_bound(Column *column, GtkListItem *item)
{
    fill_cell(column->columns, TL_TABLE_CELL(gtk_list_item_get_child(item)));
}

GtkWidget *tl_table_columns_get_list(const TlTableColumns *self)
{
    return gtk_widget_get_last_child(GTK_WIDGET(self->view));
}

/* The cell in the @column of a row, or the label's box in that of the titles. */
static GtkWidget *get_part(GtkWidget *row, size_t column)
{
    GtkWidget *holder = gtk_widget_get_first_child(row);
    for (; holder != NULL && column > 0; column--)
        holder = gtk_widget_get_next_sibling(holder);
    return holder != NULL ? gtk_widget_get_first_child(holder) : NULL;
}

GtkWidget *tl_table_columns_find_cell(const TlTableColumns *self, guint position, size_t column)
{
    for (GtkWidget *row = gtk_widget_get_first_child(tl_table_columns_get_list(self)); row != NULL;
         row = gtk_widget_get_next_sibling(row)) {
        GtkWidget *cell = get_part(row, column);
        if (cell != NULL && tl_table_cell_get_position(TL_TABLE_CELL(cell)) == position)
            return cell;
    }
    return NULL;
}

void tl_table_columns_fill(TlTableColumns *self, TlTable *table, uint64_t first_row)
{
    self->table = table;
    self->first_row = first_row;
    self->looked_row = -1;
    for (size_t i = 0; table != NULL && tl_table_can_sort(table) && i < self->n_columns; i++)
        self->all[i].chars = MAX(self->all[i].chars, MIN(table->shown[i].width_chars, WIDEST_CHARS));
    for (GtkWidget *row = gtk_widget_get_first_child(tl_table_columns_get_list(self)); row != NULL && table != NULL;
         row = gtk_widget_get_next_sibling(row)) {
        GtkWidget *cell;
        for (size_t i = 0; (cell = get_part(row, i)) != NULL; i++)
            fill_cell(self, TL_TABLE_CELL(cell));
    }
}

/* Sorting. The table sorts itself, and GTK's sorters only serve to learn what the user wants. */

static int note_comparison(const void *a G_GNUC_UNUSED, const void *b G_GNUC_UNUSED, void *column)
{
    ((Column *)column)->columns->compared = column;
    return -1;
}

static void sort_by(TlTableColumns *self, const Column *column, bool is_falling)
{
    gtk_column_view_sort_by_column(self->view, column->column, is_falling ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

/* Numbers begin with the greatest, where GTK would begin with the least. */
static void on_sorter_changed(TlTableColumns *self, GtkSorterChange change G_GNUC_UNUSED, GtkSorter *sorter)
{
    self->compared = NULL;
    bool is_falling = gtk_sorter_compare(sorter, self->view, sorter) == GTK_ORDERING_LARGER;
    const Column *column = self->compared;
    if (self->is_making || column == NULL)
        return;
    if (column->heading.title != self->sorting.title && !is_falling && !tl_cell_is_text(&column->heading)) {
        sort_by(self, column, true);
        return;
    }
    self->sorting = (TlSorting){ column->heading.title, is_falling };
    self->on_sorted(self->owner);
}

void tl_table_columns_sort_by(TlTableColumns *self, size_t column)
{
    if (gtk_column_view_column_get_sorter(self->all[column].column) != NULL)
        sort_by(self, &self->all[column],
                self->all[column].heading.title == self->sorting.title && !self->sorting.is_falling);
}

TlSorting tl_table_columns_get_sorting(const TlTableColumns *self)
{
    return self->sorting;
}

/* Columns */

static GtkWidget *get_title(const TlTableColumns *self, size_t column)
{
    return get_part(gtk_widget_get_first_child(GTK_WIDGET(self->view)), column);
}

bool tl_table_columns_suit(const TlTableColumns *self, const TlTable *table)
{
    for (size_t i = 0; i < MIN(table->n_shown, self->n_columns); i++) {
        const TlCell *heading = &table->columns[table->shown[i].index];
        if (heading->title != self->all[i].heading.title || heading->kind != self->all[i].heading.kind)
            return false;
    }
    return table->n_shown == self->n_columns;
}

static void add_column(TlTableColumns *self, const TlCell *heading, bool can_sort, bool is_last)
{
    Column *column = &self->all[self->n_columns++];
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_set_up), column);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bound), column);
    *column = (Column){ self, gtk_column_view_column_new(heading->title, factory), *heading,
                        heading->kind == TL_CELL_SHARE ? SHARE_CHARS : 1 };
    g_autoptr(GtkCustomSorter) sorter = can_sort ? gtk_custom_sorter_new(note_comparison, column, NULL) : NULL;
    int width = GPOINTER_TO_INT(g_hash_table_lookup(self->widths, heading->title));
    g_object_set(column->column, "resizable", TRUE, "sorter", sorter, "fixed-width", width > 0 ? width : -1, "expand",
                 is_last && tl_cell_is_text(heading), NULL);
    gtk_column_view_append_column(self->view, column->column);
    g_object_unref(column->column);
    if (can_sort && heading->title == self->sorting.title)
        sort_by(self, column, self->sorting.is_falling);
    GtkWidget *title = get_title(self, self->n_columns - 1);
    if (title != NULL && !tl_cell_is_text(heading))
        gtk_widget_set_halign(title, GTK_ALIGN_END);
}

static void add_filler(TlTableColumns *self)
{
    self->filler = NULL;
    if (tl_cell_is_text(&self->all[self->n_columns - 1].heading))
        return;
    self->filler = gtk_column_view_column_new(NULL, NULL);
    gtk_column_view_column_set_expand(self->filler, TRUE);
    gtk_column_view_append_column(self->view, self->filler);
    g_object_unref(self->filler);
}

void tl_table_columns_make(TlTableColumns *self, const TlTable *table)
{
    self->is_making = true;
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    if (self->filler != NULL)
        gtk_column_view_remove_column(self->view, self->filler);
    while (self->n_columns > 0) {
        const Column *column = &self->all[--self->n_columns];
        g_hash_table_insert(self->widths, (char *)column->heading.title,
                            GINT_TO_POINTER(gtk_column_view_column_get_fixed_width(column->column)));
        gtk_column_view_remove_column(self->view, column->column);
    }
    for (size_t i = 0; i < table->n_shown; i++)
        add_column(self, &table->columns[table->shown[i].index], tl_table_can_sort(table), i + 1 == table->n_shown);
    add_filler(self);
    self->is_making = false;
}

void tl_table_columns_mark(TlTableColumns *self, size_t column)
{
    for (size_t i = 0; i < self->n_columns; i++)
        (i == column ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(get_title(self, i), "marked");
    graphene_rect_t bounds;
    GtkWidget *titles = gtk_widget_get_first_child(GTK_WIDGET(self->view));
    if (gtk_widget_compute_bounds(gtk_widget_get_parent(get_title(self, column)), titles, &bounds))
        gtk_adjustment_clamp_page(gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->view)), bounds.origin.x,
                                  bounds.origin.x + bounds.size.width);
}

void tl_table_columns_widen(TlTableColumns *self, size_t column, int by_px)
{
    int width = gtk_widget_get_allocated_width(gtk_widget_get_parent(get_title(self, column)));
    gtk_column_view_column_set_fixed_width(self->all[column].column, MAX(width + by_px, LEAST_WIDTH_PX));
}

TlTableColumns *tl_table_columns_new(GtkColumnView *view, void (*on_sorted)(void *owner), void *owner)
{
    TlTableColumns *self = g_new(TlTableColumns, 1);
    *self = (TlTableColumns){ view, on_sorted, owner, .widths = g_hash_table_new(g_str_hash, g_str_equal) };
    g_signal_connect_swapped(gtk_column_view_get_sorter(view), "changed", G_CALLBACK(on_sorter_changed), self);
    return self;
}

void tl_table_columns_free(TlTableColumns *self)
{
    g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->view), self);
    for (size_t i = 0; i < TL_TABLE_MOST_SHOWN; i++)
        g_free(self->looks[i].text);
    g_hash_table_unref(self->widths);
    g_free(self);
}
