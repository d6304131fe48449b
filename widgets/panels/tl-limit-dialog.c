#include "tl-limit-dialog.h"

#include "tl-dialogs.h"
#include "tl-limit-row.h"
#include "tl-rules-saving.h"
#include "tl-text.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

typedef struct {
    TlDocument *document;
    TlAnalysis *analysis;
    TlRule subject;   /* its key, if it has one, is the rule that the user came for */
    TlEntityId stage; /* whose chains are listed too, or none */
    const char *title;
} Request;

struct _TlLimitDialog {
    AdwWindow parent_instance;
    GtkWidget *owner;
    TlDocument *document;
    GPtrArray *rows;
    AdwWindowTitle *title; /* these are owned by the template */
    GtkWidget *save_button;
    GtkLabel *failure, *doubt;
    AdwPreferencesGroup *measures, *chains, *findings;
};

G_DEFINE_FINAL_TYPE(TlLimitDialog, tl_limit_dialog, ADW_TYPE_WINDOW)

/* Saving */

/* Returns: (transfer full): TlRuleChange; none while a field holds no limit. */
static GArray *list_changes(TlLimitDialog *self)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(TlRuleChange));
    for (guint i = 0; i < self->rows->len; i++) {
        if (!tl_limit_row_is_valid(self->rows->pdata[i]))
            return g_array_set_size(changes, 0);
        if (tl_limit_row_get_change(self->rows->pdata[i]) != NULL)
            g_array_append_vals(changes, tl_limit_row_get_change(self->rows->pdata[i]), 1);
    }
    return changes;
}

static void on_row_changed(TlLimitDialog *self)
{
    g_autoptr(GArray) changes = list_changes(self);
    gtk_widget_set_sensitive(self->save_button, changes->len > 0);
}

/* After a failure the dialog stays, so that what was typed is not lost. */
static void on_saved(GtkWidget *dialog, GFile *file, const GError *error)
{
    TlLimitDialog *self = TL_LIMIT_DIALOG(dialog);
    bool is_open = gtk_widget_get_visible(dialog);
    if (error != NULL && is_open) {
        g_autofree char *name =
            g_filename_display_basename(g_file_peek_path(file) != NULL ? g_file_peek_path(file) : "");
        g_autofree char *text = g_strdup_printf(_("Could not save “%s”: %s"), name, error->message);
        g_autofree char *printable = tl_text_dup_printable(text);
        g_object_set(self->failure, "label", printable, "visible", TRUE, NULL);
        return;
    }
    tl_tell_saved(self->owner, file, error);
    if (is_open) {
        gtk_widget_activate_action(self->owner, "view.panel", "s", "rules");
        gtk_window_destroy(GTK_WINDOW(self));
    }
}

static void on_save(TlLimitDialog *self)
{
    g_autoptr(GArray) changes = list_changes(self);
    tl_save_rules(GTK_WIDGET(self), self->document, changes, on_saved);
}

/* Filling */

static AdwPreferencesGroup *get_group(TlLimitDialog *self, const TlRule *rule)
{
    return rule->test == TL_RULE_LATENCY  ? self->chains
           : rule->test == TL_RULE_FORBID ? self->findings
                                          : self->measures;
}

static void add_row(TlLimitDialog *self, const TlLimit *limit, const TlRule *subject)
{
    const TlRule *rule = &limit->present.rule;
    TlLimitRow *row = tl_limit_row_new(limit);
    g_signal_connect_object(row, "changed", G_CALLBACK(on_row_changed), self, G_CONNECT_SWAPPED);
    adw_preferences_group_add(get_group(self, rule), GTK_WIDGET(row));
    gtk_widget_set_visible(GTK_WIDGET(get_group(self, rule)), TRUE);
    g_ptr_array_add(self->rows, row);
    if (self->rows->len == 1 ||
        (tl_rule_shares_key(rule, subject) && (subject->limit == 0 || rule->limit == subject->limit)))
        tl_limit_row_focus(row);
    if (limit->has_value && limit->doubt != NULL && !gtk_widget_get_visible(GTK_WIDGET(self->doubt)))
        g_object_set(self->doubt, "label", limit->doubt, "visible", TRUE, NULL);
}

/* A measure that the trace does not show is left out, unless it has a limit or there is nothing else. */
static void add_rows(TlLimitDialog *self, const GArray *limits, const TlRule *subject)
{
    bool has_values = false;
    for (guint i = 0; i < limits->len; i++)
        has_values |= g_array_index(limits, TlLimit, i).has_value;
    for (guint i = 0; i < limits->len; i++) {
        const TlLimit *limit = &g_array_index(limits, TlLimit, i);
        if (limit->has_value || limit->present.is_set || limit->present.rule.from != NULL || !has_values)
            add_row(self, limit, subject);
    }
}

static void on_listed(void *owner, const void *data, void *result)
{
    const Request *request = data;
    g_autoptr(GArray) limits = result;
    if (gtk_widget_get_root(owner) == NULL) /* its tab has been closed meanwhile */
        return;
    TlLimitDialog *self = g_object_new(TL_TYPE_LIMIT_DIALOG, "transient-for", gtk_widget_get_root(owner), NULL);
    self->owner = g_object_ref(owner);
    self->document = g_object_ref(request->document);
    g_autofree char *title = tl_text_dup_printable(request->title[0] != '\0' ? request->title : _("This Trace"));
    adw_window_title_set_subtitle(self->title, title);
    add_rows(self, limits, &request->subject);
    gtk_window_present(GTK_WINDOW(self));
}

static void *list_limits(const void *data, TlProgress *progress)
{
    const Request *request = data;
    return tl_limits_list(request->analysis, &request->subject, request->stage, progress);
}

static void free_request(void *data)
{
    Request *self = data;
    g_object_unref(self->document);
    tl_analysis_unref(self->analysis);
    g_free(self);
}

static Request *dup_request(const Request *request)
{
    g_object_ref(request->document);
    tl_analysis_ref(request->analysis);
    return g_memdup2(request, sizeof *request);
}

static void start(GtkWidget *owner, const Request *request)
{
    static const TlWorkerFuncs funcs = { list_limits, on_listed, free_request, (GDestroyNotify)g_array_unref };
    tl_worker_run_once(&funcs, owner, dup_request(request));
}

/* Finding the subject */

static void on_all_chosen(GObject *question, const char *response G_GNUC_UNUSED, GtkWidget *owner)
{
    start(owner, g_object_get_data(question, "request"));
}

static void ask_about_namesakes(GtkWidget *owner, const Request *request, unsigned count)
{
    AdwMessageDialog *question =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(owner)), _("Limit Them All?"), NULL));
    adw_message_dialog_format_body(question,
                                   _("A rule goes by name, and cannot tell apart the %u that are named “%s”."), count,
                                   request->subject.name);
    adw_message_dialog_add_responses(question, "close", _("_Cancel"), "apply", _("_Limit All"), NULL);
    g_object_set_data_full(G_OBJECT(question), "request", dup_request(request), free_request);
    g_signal_connect_object(question, "response::apply", G_CALLBACK(on_all_chosen), owner, 0);
    gtk_window_present(GTK_WINDOW(question));
}

static bool name_selection(Request *request, GError **error)
{
    const TlAnalysis *analysis = request->analysis;
    TlItem item = tl_selection_get_item(request->document->selection);
    if (item.kind == TL_ITEM_NONE) {
        request->subject = (TlRule){ "", .name = (char *)"" };
        request->title = "";
        return true;
    }
    const TlTrail *trail = tl_highlights_get_trail(request->document->highlights);
    if (trail != NULL && trail->is_chain && item.kind != TL_ITEM_SAMPLE) {
        g_autofree char *label = tl_chain_dup_label(&trail->chain, request->document->snapshot);
        request->title = g_intern_string(label);
        return tl_limits_name_chain(analysis, &trail->chain, &request->subject, error);
    }
    TlEntityId id = tl_selection_get_subject(request->document->selection);
    const TlRegionTiming *region =
        item.kind != TL_ITEM_LANE && item.lane < analysis->snapshot->n_entities
            ? tl_regions_find_call(analysis->regions, analysis->snapshot, item.lane, item.range)
            : NULL;
    bool is_task_itself = item.kind == TL_ITEM_INTERVAL && item.lane == id;
    if (region != NULL && !is_task_itself) {
        request->title = g_intern_string(region->name);
        return tl_limits_name_region(region, &request->subject, error);
    }
    if (!tl_limits_name_entity(analysis, id, &request->subject, error))
        return false;
    TlEntityKind kind = request->subject.subject_kind;
    bool is_stack = request->document->snapshot->entities[item.lane].kind == TL_ENTITY_STACK_LANE;
    request->subject.key = is_stack ? "min-free-stack" : "";
    request->stage = kind == TL_ENTITY_TASK || kind == TL_ENTITY_INTERRUPT ? id : TL_NO_ENTITY;
    request->title = g_intern_string(analysis->snapshot->entities[id].name);
    return true;
}

void tl_limit_dialog_present(GtkWidget *owner, TlDocument *document, const TlRule *rule)
{
    Request request = { document, tl_results_get_analysis(document->results) };
    g_autoptr(GError) error = NULL;
    if (request.analysis == NULL) {
        tl_tell(owner, _("The trace has not been analysed yet."));
    } else if (rule != NULL) {
        request.subject = tl_rule_change_make(rule, true).rule;
        request.title = request.subject.name;
        start(owner, &request);
    } else if (!name_selection(&request, &error)) {
        tl_tell(owner, "%s", error->message);
    } else {
        unsigned count = tl_limits_count_namesakes(request.analysis, &request.subject);
        if (count > 1)
            ask_about_namesakes(owner, &request, count);
        else
            start(owner, &request);
    }
}

static void tl_limit_dialog_finalize(GObject *object)
{
    TlLimitDialog *self = TL_LIMIT_DIALOG(object);
    g_ptr_array_unref(self->rows);
    g_object_unref(self->owner);
    g_object_unref(self->document);
    G_OBJECT_CLASS(tl_limit_dialog_parent_class)->finalize(object);
}

static void tl_limit_dialog_class_init(TlLimitDialogClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = tl_limit_dialog_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-limit-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, title);
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, save_button);
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, failure);
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, doubt);
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, measures);
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, chains);
    gtk_widget_class_bind_template_child(widget_class, TlLimitDialog, findings);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void tl_limit_dialog_init(TlLimitDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->rows = g_ptr_array_new();
}
