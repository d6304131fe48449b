#include "tl-panel.h"

#include "tl-dialogs.h"
#include "tl-fact-list.h"
#include "tl-go-to.h"
#include "tl-saving.h"
#include "tl-scrollbar.h"

#include <glib/gi18n.h>

enum {
    MOST_COPIED_ROWS = 10000,
    SLICE_ROWS = 4000, /* saved between two frames */
};

typedef struct {
    void *source;
    void (*update)(TlPanel *self);
} Observation;

typedef struct {
    unsigned generation;
    int64_t next_row, n_rows;
} Export;

typedef struct {
    TlDocument *document;
    GArray *observations;
    GtkDropDown *scope;
    TlTable *table;
    uint64_t chosen_key;
    unsigned n_times_chosen;
    unsigned generation; /* goes up whenever the table gets other rows, or goes away */

    GtkBox *controls; /* these are owned by the template */
    GtkPaned *paned;
    GtkLabel *so_far, *remark;
    TlTableView *view;
    GtkScrollbar *scrollbar;
} TlPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(TlPanel, tl_panel, ADW_TYPE_BIN)

static TlPanelPrivate *get(void *self)
{
    return tl_panel_get_instance_private(self);
}

/* With a @row of -1, the header. */
static void append_line(TlTable *table, int64_t row, GString *out)
{
    tl_table_append_csv(table, row >= 0 ? tl_table_get_row(table, row) : NULL, out);
}

static void on_copy(GtkWidget *self, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
    TlTable *table = get(self)->table;
    if (table == NULL)
        return;
    unsigned long count = MIN(table->length, MOST_COPIED_ROWS);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int64_t row = -1; row < (int64_t)count; row++)
        append_line(table, row, text);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(self), text->str);
    if (count < table->length)
        tl_tell(self,
                ngettext("Copied the first %'lu row. Save the table to get all.",
                         "Copied the first %'lu rows. Save the table to get all.", count),
                count);
    else
        tl_tell(self, ngettext("Copied %'lu row", "Copied %'lu rows", count), count);
}

/* A table of a few rows is made anew as its trace grows, so it has to go in one piece. */
static bool append_rows(GtkWidget *self, void *data, GString *out, GError **error)
{
    Export *export = data;
    if (export->generation != get(self)->generation) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("The table changed meanwhile."));
        return false;
    }
    TlTable *table = get(self)->table;
    int64_t end = tl_table_can_sort(table) ? export->n_rows : MIN(export->next_row + SLICE_ROWS, export->n_rows);
    while (export->next_row < end)
        append_line(table, export->next_row++, out);
    return end < export->n_rows;
}

static void on_save_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    if (get(self)->table == NULL)
        return;
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    Export export = { get(self)->generation, -1, (int64_t)get(self)->table->length };
    tl_save_pieces(self, file, append_rows, g_memdup2(&export, sizeof export));
}

static void on_save(GtkWidget *self, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
    tl_ask_for_files(self, _("Save Table"), GTK_FILE_CHOOSER_ACTION_SAVE, _("table.csv"), on_save_chosen, NULL);
}

void tl_panel_take_table(TlPanel *self, TlTable *table, bool is_new)
{
    g_autoptr(TlTable) old = get(self)->table;
    get(self)->table = table;
    if (table != NULL)
        tl_table_arrange(table);
    if (is_new) {
        get(self)->n_times_chosen = 0;
        get(self)->generation++;
        tl_table_view_select(get(self)->view, -1);
        gtk_adjustment_set_value(tl_table_view_get_adjustment(get(self)->view), 0);
    }
    tl_table_view_set_table(get(self)->view, table);
    tl_panel_set_remark(self, table != NULL && table->remark != NULL ? table->remark : "");
}

TlQuery *tl_panel_query_analysis(TlPanel *self)
{
    TlDocument *document = get(self)->document;
    const char *text = tl_results_is_cancelled(document->results) ? _("The analysis was cancelled.") : _("Analysing…");
    TlAnalysis *analysis = tl_results_get_analysis(document->results);
    gtk_widget_set_visible(GTK_WIDGET(get(self)->so_far), analysis != NULL && !analysis->snapshot->is_finished);
    if (analysis == NULL)
        tl_panel_take_table(self, tl_table_new_empty(text), true);
    return analysis != NULL ? tl_query_new_for_analysis(analysis) : NULL;
}

unsigned tl_panel_count_repeats(TlPanel *self, uint64_t row_key)
{
    if (row_key != get(self)->chosen_key)
        get(self)->n_times_chosen = 0;
    get(self)->chosen_key = row_key;
    return get(self)->n_times_chosen++;
}

void tl_panel_set_side(TlPanel *self, GtkWidget *widget)
{
    gtk_paned_set_end_child(get(self)->paned, widget);
}

static TlScope get_chosen_scope(TlPanel *self)
{
    return get(self)->scope != NULL ? gtk_drop_down_get_selected(get(self)->scope) : TL_SCOPE_WHOLE;
}

/* A @source of NULL stands for all. */
static void on_changed(TlPanel *self, void *source)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || get(self)->document->snapshot == NULL)
        return;
    for (guint i = 0; i < get(self)->observations->len; i++) {
        const Observation *observation = &g_array_index(get(self)->observations, Observation, i);
        if (source == NULL || source == observation->source)
            observation->update(self);
    }
}

static void on_replaced(TlPanel *self)
{
    tl_panel_take_table(self, NULL, true);
    if (TL_PANEL_GET_CLASS(self)->reset != NULL)
        TL_PANEL_GET_CLASS(self)->reset(self);
    on_changed(self, NULL);
}

/* GTK 4.8 offers a screen reader every page of a stack. */
static void set_offered(TlPanel *self, bool is_offered)
{
    gtk_widget_set_visible(adw_bin_get_child(ADW_BIN(self)), is_offered);
}

static void tl_panel_unmap(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(tl_panel_parent_class)->unmap(widget);
    if (adw_bin_get_child(ADW_BIN(widget)) != NULL)
        set_offered(TL_PANEL(widget), false);
}

static void tl_panel_map(GtkWidget *widget)
{
    set_offered(TL_PANEL(widget), true);
    GTK_WIDGET_CLASS(tl_panel_parent_class)->map(widget);
    on_changed(TL_PANEL(widget), NULL);
}

static void on_chosen(TlPanel *self, const TlTarget *target)
{
    TL_PANEL_GET_CLASS(self)->choose(self, target);
}

static TlItem find_item(const TlSnapshot *snapshot, const TlTarget *target)
{
    switch (target->kind) {
    case TL_TARGET_ENTITY:
        return tl_item_for_entity(snapshot, target->entity);
    case TL_TARGET_MOMENT:
    case TL_TARGET_STRETCH:
        return tl_item_for_moment(snapshot, target->entity, target->range.start_ns);
    case TL_TARGET_EVENT:
        return (TlItem){ TL_ITEM_EVENT, target->entity, target->range, target->index };
    case TL_TARGET_SAMPLE:
        return (TlItem){ TL_ITEM_SAMPLE, target->entity, target->range, target->index };
    default:
        return (TlItem){ .kind = TL_ITEM_NONE };
    }
}

/* Going through the table of a measured range must not lose that range. */
static void go_to_target(TlPanel *self, const TlTarget *target)
{
    TlItem item = find_item(get(self)->document->snapshot, target);
    if (get_chosen_scope(self) == TL_SCOPE_MEASURED)
        tl_selection_set_item_within_measure(get(self)->document->selection, item);
    else if (target->kind == TL_TARGET_STRETCH)
        tl_go_to_stretch(get(self)->document, item, target->range);
    else
        tl_go_to_item(get(self)->document, item);
}

static void tl_panel_dispose(GObject *object)
{
    get(object)->generation++;
    g_clear_pointer(&get(object)->observations, g_array_unref);
    g_clear_object(&get(object)->document);
    G_OBJECT_CLASS(tl_panel_parent_class)->dispose(object);
    g_clear_pointer(&get(object)->table, tl_table_free);
}

static void tl_panel_class_init(TlPanelClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_panel_dispose;
    widget_class->map = tl_panel_map;
    widget_class->unmap = tl_panel_unmap;
    klass->choose = go_to_target;
    g_type_ensure(TL_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-panel.ui");
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, controls);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, so_far);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, remark);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, paned);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, view);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, scrollbar);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_install_action(widget_class, "panel.copy", NULL, on_copy);
    gtk_widget_class_install_action(widget_class, "panel.save", NULL, on_save);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "panel.copy", NULL);
}

static void tl_panel_init(TlPanel *self)
{
    get(self)->observations = g_array_new(FALSE, FALSE, sizeof(Observation));
    gtk_widget_init_template(GTK_WIDGET(self));
    tl_scrollbar_follow(get(self)->scrollbar, tl_table_view_get_adjustment(get(self)->view));
}

void tl_panel_set_up(TlPanel *self, TlDocument *document, const char *title)
{
    g_autofree char *label = g_strdup_printf(_("Table of %s"), title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(get(self)->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    get(self)->document = g_object_ref(document);
    g_signal_connect_object(document, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
}

void tl_panel_observe(TlPanel *self, void *source, void (*update)(TlPanel *self))
{
    if (g_signal_handler_find(source, G_SIGNAL_MATCH_FUNC | G_SIGNAL_MATCH_DATA, 0, 0, NULL, on_changed, self) == 0)
        g_signal_connect_object(source, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_array_append_vals(get(self)->observations, &(Observation){ source, update }, 1);
}

TlDocument *tl_panel_get_document(TlPanel *self)
{
    return get(self)->document;
}

TlTableView *tl_panel_get_view(TlPanel *self)
{
    return get(self)->view;
}

void *tl_panel_add_control(TlPanel *self, GtkWidget *control, const char *label, const char *signal, GCallback callback)
{
    gtk_widget_set_tooltip_text(control, label);
    if (label != NULL)
        gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    g_signal_connect_object(control, signal, callback, self, G_CONNECT_SWAPPED);
    gtk_box_append(get(self)->controls, control);
    return control;
}

static void on_view_moved(TlPanel *self)
{
    if (get_chosen_scope(self) == TL_SCOPE_VIEW)
        g_object_notify(G_OBJECT(get(self)->scope), "selected");
}

static void on_selected(TlPanel *self)
{
    if (get_chosen_scope(self) == TL_SCOPE_MEASURED)
        g_object_notify(G_OBJECT(get(self)->scope), "selected");
}

GtkDropDown *tl_panel_add_scope(TlPanel *self, GCallback callback)
{
    tl_panel_observe(self, get(self)->document->navigator, on_view_moved);
    tl_panel_observe(self, get(self)->document->selection, on_selected);
    const char *const names[] = { [TL_SCOPE_WHOLE] = _("Whole Trace"),
                                  [TL_SCOPE_VIEW] = _("In View"),
                                  [TL_SCOPE_MEASURED] = _("Measured Range"),
                                  NULL };
    return get(self)->scope = tl_panel_add_control(self, gtk_drop_down_new_from_strings(names), _("Range"),
                                                   "notify::selected", callback);
}

TlRange tl_panel_get_scope(TlPanel *self)
{
    TlDocument *document = get(self)->document;
    TlRange whole = document->snapshot->range;
    TlViewport viewport = tl_navigator_get_viewport(document->navigator);
    TlRange measure;
    if (get_chosen_scope(self) == TL_SCOPE_VIEW)
        return tl_range_clip(tl_viewport_get_range(&viewport), whole);
    return get_chosen_scope(self) == TL_SCOPE_MEASURED && tl_selection_get_measure(document->selection, &measure)
               ? measure
               : whole;
}

bool tl_panel_is_narrowed(TlPanel *self)
{
    return get_chosen_scope(self) != TL_SCOPE_WHOLE;
}

void tl_panel_set_remark(TlPanel *self, const char *text)
{
    tl_label_update(get(self)->remark, text);
}
