#include "tl-panel.h"

#include "tl-arrangement.h"
#include "tl-dialogs.h"
#include "tl-fact-list.h"
#include "tl-go-to.h"
#include "tl-table-export.h"
#include "tl-table-rows.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

enum {
    MOST_QUICK_ROWS = 1000, /* that are sorted between two frames */
};

typedef struct {
    void *source;
    void (*update)(TlPanel *self);
} Observation;

/* A long table on its way through the arranger. */
typedef struct {
    TlTable *table;
    TlArrangement arrangement;
} Arranging;

typedef struct {
    TlDocument *document;
    GArray *observations;
    GtkBox *controls;
    GtkDropDown *scope;
    GtkWidget *stand_in;
    TlSharedTable *shown;
    TlWorker *arranger;
    uint64_t chosen_key;
    unsigned n_times_chosen;

    GtkPaned *paned; /* these are owned by the template */
    GtkWidget *caption;
    GtkLabel *so_far, *narrowed, *remark;
    TlTableView *view;
} TlPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(TlPanel, tl_panel, ADW_TYPE_BIN)

static TlPanelPrivate *get(void *self)
{
    return tl_panel_get_instance_private(self);
}

static void on_copy(GtkWidget *self, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
    if (get(self)->shown->table != NULL)
        tl_shared_table_copy(get(self)->shown, self);
}

static void on_save_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    if (get(self)->shown->table != NULL)
        tl_shared_table_save(get(self)->shown, self, file);
}

static void on_save(GtkWidget *self, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
    tl_ask_for_files(self, _("Save Table"), GTK_FILE_CHOOSER_ACTION_SAVE, _("table.csv"), on_save_chosen, NULL);
}

/* Showing a table */

/* Its filter is borrowed. */
static TlArrangement get_arrangement(TlPanel *self)
{
    return (TlArrangement){ (char *)tl_lanes_get_filter(get(self)->document->lanes),
                            tl_table_view_get_sorting(get(self)->view) };
}

/* A table that cannot be sorted is narrowed by whoever makes it, so its whole length is not known. */
static void update_caption(TlPanel *self)
{
    const TlTable *table = get(self)->shown->table;
    const char *filter = get_arrangement(self).filter;
    bool is_narrowed = filter != NULL && table != NULL && get(self)->stand_in == NULL &&
                       (!tl_table_can_sort(table) || table->length < tl_table_count_all(table));
    g_autofree char *text = NULL;
    if (is_narrowed && tl_table_can_sort(table))
        text = g_strdup_printf(_("Filtered by “%s”: %'lu of %'lu"), filter, (unsigned long)table->length,
                               (unsigned long)tl_table_count_all(table));
    else if (is_narrowed)
        text = g_strdup_printf(_("Filtered by “%s”"), filter);
    tl_label_update(get(self)->narrowed, is_narrowed ? text : "");
    gtk_widget_set_visible(GTK_WIDGET(get(self)->narrowed), is_narrowed);
    gtk_widget_set_visible(get(self)->caption, is_narrowed || gtk_widget_get_visible(GTK_WIDGET(get(self)->so_far)) ||
                                                   gtk_label_get_text(get(self)->remark)[0] != '\0');
}

static void show_table(TlPanel *self, TlTable *table, bool is_new)
{
    g_autoptr(TlSharedTable) old = get(self)->shown;
    get(self)->shown = tl_shared_table_new(table);
    if (is_new)
        get(self)->n_times_chosen = 0;
    if (table != NULL && table->length == 0 && tl_table_count_all(table) > 0)
        table->empty_text = _("Nothing matches.");
    tl_table_view_set_table(get(self)->view, table, is_new);
    tl_panel_set_remark(self, table != NULL && table->remark != NULL ? table->remark : "");
    if (table != NULL && TL_PANEL_GET_CLASS(self)->show_table != NULL)
        TL_PANEL_GET_CLASS(self)->show_table(self);
}

void tl_panel_take_table(TlPanel *self, TlTable *table, bool is_new)
{
    TlArrangement arrangement = get_arrangement(self);
    tl_worker_cancel(get(self)->arranger);
    if (table != NULL)
        tl_arrangement_apply(&arrangement, table);
    show_table(self, table, is_new);
}

static void arranging_free(void *data)
{
    Arranging *self = data;
    g_clear_pointer(&self->table, tl_table_free);
    g_free(self->arrangement.filter);
    g_free(self);
}

static void *arrange(const void *request, TlProgress *progress G_GNUC_UNUSED)
{
    Arranging *self = (Arranging *)request;
    tl_arrangement_apply(&self->arrangement, self->table);
    return g_steal_pointer(&self->table);
}

void tl_panel_queue_table(TlPanel *self, TlTable *table, bool is_new)
{
    if (tl_table_count_all(table) <= MOST_QUICK_ROWS) {
        tl_panel_take_table(self, table, is_new);
        return;
    }
    if (is_new)
        tl_panel_take_table(self, tl_table_new_empty(_("Sorting…")), true);
    Arranging request = { table, get_arrangement(self) };
    request.arrangement.filter = g_strdup(request.arrangement.filter);
    tl_worker_queue(get(self)->arranger, g_memdup2(&request, sizeof request));
    if (table->query->snapshot->is_finished || get(self)->shown->table == NULL || get(self)->shown->table->length == 0)
        tl_worker_skip_rest(get(self)->arranger);
}

/* If the user has asked for something else meanwhile, it goes round again, unless a newer table is on its way. */
static void on_arranged(void *owner, const void *request, void *table)
{
    TlArrangement wanted = get_arrangement(owner);
    if (tl_arrangement_equal(&((const Arranging *)request)->arrangement, &wanted))
        show_table(owner, table, false);
    else if (tl_worker_get_progress(get(owner)->arranger) < 0)
        tl_panel_queue_table(owner, table, false);
    else
        tl_table_free(table);
}

/* A long table cannot be read while a thread sorts it, so it leaves the screen for that time. */
static void rearrange(TlPanel *self)
{
    TlSharedTable *shown = get(self)->shown;
    if (shown->table == NULL || !tl_table_can_sort(shown->table) || tl_worker_get_progress(get(self)->arranger) >= 0)
        return;
    TlTable *table = g_steal_pointer(&shown->table);
    shown->n_changes++;
    if (tl_table_count_all(table) > MOST_QUICK_ROWS)
        show_table(self, tl_table_new_empty(_("Sorting…")), false);
    tl_panel_queue_table(self, table, false);
}

/* A hidden panel gets a new table when it is shown. */
static void on_filtered(TlPanel *self)
{
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        rearrange(self);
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

void tl_panel_set_stand_in(TlPanel *self, GtkWidget *widget)
{
    GtkWidget *view = GTK_WIDGET(get(self)->view);
    if (widget != NULL && gtk_widget_get_parent(widget) == NULL)
        gtk_box_prepend(GTK_BOX(gtk_widget_get_parent(view)), widget);
    if (get(self)->stand_in != NULL)
        gtk_widget_set_visible(get(self)->stand_in, FALSE);
    get(self)->stand_in = widget;
    gtk_widget_set_visible(widget != NULL ? widget : view, TRUE);
    gtk_widget_set_visible(view, widget == NULL);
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
    g_clear_pointer(&get(object)->arranger, tl_worker_free);
    g_clear_object(&get(object)->controls);
    g_clear_pointer(&get(object)->observations, g_array_unref);
    g_clear_object(&get(object)->document);
    G_OBJECT_CLASS(tl_panel_parent_class)->dispose(object);
    g_clear_pointer(&get(object)->shown, tl_shared_table_unref);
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
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, caption);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, so_far);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, remark);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, paned);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, view);
    gtk_widget_class_bind_template_child_private(widget_class, TlPanel, narrowed);
    gtk_widget_class_bind_template_callback(widget_class, rearrange);
    gtk_widget_class_bind_template_callback(widget_class, on_chosen);
    gtk_widget_class_install_action(widget_class, "panel.copy", NULL, on_copy);
    gtk_widget_class_install_action(widget_class, "panel.save", NULL, on_save);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "panel.copy", NULL);
}

static void tl_panel_init(TlPanel *self)
{
    static const TlWorkerFuncs funcs = { arrange, on_arranged, arranging_free, (GDestroyNotify)tl_table_free };
    get(self)->arranger = tl_worker_new(&funcs, self);
    get(self)->shown = tl_shared_table_new(NULL);
    get(self)->controls = g_object_ref_sink(g_object_new(GTK_TYPE_BOX, "spacing", 2, NULL));
    get(self)->observations = g_array_new(FALSE, FALSE, sizeof(Observation));
    gtk_widget_init_template(GTK_WIDGET(self));
}

void tl_panel_set_up(TlPanel *self, TlDocument *document, const char *title)
{
    g_autofree char *label = g_strdup_printf(_("Table of %s"), title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(get(self)->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    get(self)->document = g_object_ref(document);
    g_signal_connect_object(document, "replaced", G_CALLBACK(on_replaced), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->lanes, "filtered", G_CALLBACK(on_filtered), self, G_CONNECT_SWAPPED);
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

TlTable *tl_panel_get_table(TlPanel *self)
{
    return get(self)->shown->table;
}

GtkWidget *tl_panel_get_controls(TlPanel *self)
{
    return GTK_WIDGET(get(self)->controls);
}

void *tl_panel_add_control(TlPanel *self, GtkWidget *control, const char *label, const char *signal, GCallback callback)
{
    gtk_widget_set_tooltip_text(control, label);
    if (label != NULL)
        gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    if (signal != NULL)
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
    update_caption(self);
}
