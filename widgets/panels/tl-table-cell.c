#include "tl-table-cell.h"

#include <math.h>

#define BAR_WIDTH 0.42F /* of the cell */
#define BAR_HEIGHT 0.3F

struct _TlTableCell {
    GtkWidget parent_instance;
    GtkListItem *item;
    size_t column;
    bool is_text;
    GtkInscription *inscription; /* unlike a label, it changes its text without a new layout of the table */
    TlTimeText exact;
    double share;
};

G_DEFINE_FINAL_TYPE(TlTableCell, tl_table_cell, GTK_TYPE_WIDGET)

TlCellLook tl_cell_look_make(const TlTable *table, const TlCell *cell, bool may_be_link)
{
    GString *text = g_string_new(NULL);
    tl_table_append_label(table, cell, text);
    TlCellLook look = { g_string_free(text, FALSE), .share = -1, .is_alarming = cell->is_alarming,
                        .is_link = may_be_link && cell->target.kind != TL_TARGET_NONE };
    if (cell->kind == TL_CELL_DURATION && cell->is_known && cell->label == NULL)
        look.exact = tl_bound_format(tl_duration_format_exact(cell->number), cell->is_bound);
    if (cell->kind == TL_CELL_SHARE && cell->is_known && cell->number > 0)
        look.share = MIN((double)cell->number / (double)cell->whole, 1);
    return look;
}

static void tl_table_cell_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    TlTableCell *self = TL_TABLE_CELL(widget);
    if (self->share >= 0) {
        float height = (float)gtk_widget_get_height(widget);
        graphene_rect_t bar =
            GRAPHENE_RECT_INIT(0, roundf(height * (1 - BAR_HEIGHT) / 2),
                               roundf((float)gtk_widget_get_width(widget) * BAR_WIDTH), roundf(height * BAR_HEIGHT));
        GtkStyleContext *style = gtk_widget_get_style_context(widget);
        GdkRGBA color;
        gtk_style_context_get_color(style, &color);
        color.alpha *= 0.12F;
        gtk_snapshot_append_color(snapshot, &color, &bar);
        gtk_style_context_lookup_color(style, "accent_bg_color", &color);
        bar.size.width = ceilf(bar.size.width * (float)self->share);
        gtk_snapshot_append_color(snapshot, &color, &bar);
    }
    GTK_WIDGET_CLASS(tl_table_cell_parent_class)->snapshot(widget, snapshot);
}

/* It gives what the cell may have no room for: all of a text, and every digit of a duration. */
static gboolean tl_table_cell_query_tooltip(GtkWidget *widget, int x G_GNUC_UNUSED, int y G_GNUC_UNUSED,
                                            gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip)
{
    TlTableCell *self = TL_TABLE_CELL(widget);
    const char *text = self->is_text ? gtk_inscription_get_text(self->inscription) : self->exact.text;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL && text[0] != '\0';
}

static void tl_table_cell_dispose(GObject *object)
{
    if (TL_TABLE_CELL(object)->inscription != NULL)
        gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&TL_TABLE_CELL(object)->inscription)));
    G_OBJECT_CLASS(tl_table_cell_parent_class)->dispose(object);
}

static void tl_table_cell_class_init(TlTableCellClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_table_cell_dispose;
    widget_class->snapshot = tl_table_cell_snapshot;
    widget_class->query_tooltip = tl_table_cell_query_tooltip;
    gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
    gtk_widget_class_set_css_name(widget_class, "value");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void tl_table_cell_init(TlTableCell *self)
{
    self->share = -1;
    self->inscription = g_object_new(GTK_TYPE_INSCRIPTION, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                                     "wrap-mode", PANGO_WRAP_CHAR, NULL);
    gtk_widget_set_parent(GTK_WIDGET(self->inscription), GTK_WIDGET(self));
}

TlTableCell *tl_table_cell_new(GtkListItem *item, size_t column, const TlCell *heading)
{
    TlTableCell *self = g_object_new(TL_TYPE_TABLE_CELL, "has-tooltip", TRUE, "focusable", TRUE, NULL);
    self->item = item;
    self->column = column;
    self->is_text = tl_cell_is_text(heading);
    gtk_inscription_set_xalign(self->inscription, self->is_text ? 0 : 1);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, heading->title, -1);
    return self;
}

static void set_class(TlTableCell *self, const char *name, bool has_it)
{
    (has_it ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self), name);
}

void tl_table_cell_show(TlTableCell *self, const TlCellLook *look, int least_chars, int natural_chars)
{
    if (g_strcmp0(gtk_inscription_get_text(self->inscription), look->text) != 0) {
        gtk_inscription_set_text(self->inscription, look->text);
        gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, look->text, -1);
    }
    gtk_inscription_set_min_chars(self->inscription, least_chars);
    gtk_inscription_set_nat_chars(self->inscription, natural_chars);
    set_class(self, "leads", look->is_link);
    set_class(self, "error", look->is_alarming);
    if (self->share != look->share)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->share = look->share;
    self->exact = look->exact;
}

guint tl_table_cell_get_position(TlTableCell *self)
{
    return gtk_list_item_get_position(self->item);
}

size_t tl_table_cell_get_column(TlTableCell *self)
{
    return self->column;
}
