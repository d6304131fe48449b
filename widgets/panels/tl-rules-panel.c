#include "tl-rules-panel.h"

#include "tl-dialogs.h"
#include "tl-go-to.h"
#include "tl-inputs.h"
#include "tl-saving.h"
#include "tl-text.h"
#include "tl-worker.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct {
    TlInputs *inputs;
    GArray *rules;
    GError *error;
} RulesFile;

struct _TlRulesPanel {
    TlPanel parent_instance;
    TlWorker *worker; /* reads the file */
    GFile *file;
    TlInputs *inputs;
    GFileMonitor *monitor;
    char *failure; /* why the file could not be read */
};

G_DEFINE_FINAL_TYPE(TlRulesPanel, tl_rules_panel, TL_TYPE_PANEL)

static TlTable *make_table(const TlRulesPanel *self, TlQuery *query)
{
    if (self->failure != NULL)
        return tl_table_new_empty(self->failure);
    if (query->analysis->verdicts == NULL)
        return tl_table_new_empty(_("Open a rules file to mark each miss, or save a first one from this trace."));
    TlTable *table = tl_report_verdicts(query);
    if (self->file == NULL) /* it has only the intervals that were defined in the window */
        return table;
    g_autofree char *name = g_filename_display_basename(g_file_peek_path(self->file));
    g_autofree char *summary = table->remark;
    table->remark = g_strjoin(" · ", name, summary, NULL);
    return table;
}

static void update(TlPanel *panel)
{
    g_autoptr(TlQuery) query = tl_panel_query_analysis(panel);
    if (query != NULL)
        tl_panel_take_table(panel, make_table(TL_RULES_PANEL(panel), query), false);
}

/* First the worst; then, with each further click, one miss after another. */
static void tl_rules_panel_choose(TlPanel *panel, const TlTarget *target)
{
    TlDocument *document = tl_panel_get_document(panel);
    const TlSnapshot *snapshot = document->snapshot;
    const TlVerdict *verdict =
        &g_array_index(tl_results_get_analysis(document->results)->verdicts, TlVerdict, target->index);
    unsigned n_repeats = tl_panel_count_repeats(panel, target->index);
    const TlSample *sample = n_repeats > 0 && verdict->misses->len > 0
                                 ? &g_array_index(verdict->misses, TlSample, (n_repeats - 1) % verdict->misses->len)
                                 : &verdict->worst;
    if (verdict->finding != NULL)
        tl_go_to_finding(document, verdict->finding, verdict->finding->range);
    else if (!verdict->has_moment)
        tl_go_to_item(document, tl_item_for_entity(snapshot, sample->lane));
    else
        tl_go_to_item(document, sample->lane != TL_NO_ENTITY ? tl_item_for_sample(sample)
                                                             : tl_item_find_loss(snapshot, sample->range.start_ns, 0));
}

static void *read_file(const void *path, TlProgress *progress G_GNUC_UNUSED)
{
    RulesFile *read = g_new0(RulesFile, 1);
    read->inputs = tl_inputs_new_for_path(TL_INPUT_RULES, path);
    read->rules = tl_rules_load(path, &read->error);
    return read;
}

static void free_rules_file(void *data)
{
    RulesFile *read = data;
    g_clear_pointer(&read->inputs, tl_inputs_unref);
    g_clear_pointer(&read->rules, g_array_unref);
    g_clear_error(&read->error);
    g_free(read);
}

static void on_read(void *owner, const void *path G_GNUC_UNUSED, void *result)
{
    TlRulesPanel *self = owner;
    RulesFile *read = result;
    g_autoptr(TlInputs) old_inputs = self->inputs;
    g_autofree char *old_failure = self->failure;
    self->inputs = g_steal_pointer(&read->inputs);
    self->failure = read->error != NULL ? tl_text_dup_printable(read->error->message) : NULL;
    tl_panel_take_table(TL_PANEL(self), NULL, true);
    tl_results_set_rules(tl_panel_get_document(TL_PANEL(self))->results, read->rules);
    free_rules_file(read);
}

static void read_rules(TlRulesPanel *self)
{
    tl_worker_start(self->worker, g_file_get_path(self->file));
}

static void on_file_changed(TlRulesPanel *self, GFile *file G_GNUC_UNUSED, GFile *other G_GNUC_UNUSED,
                            GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
        read_rules(self);
}

static void stop_watching(TlRulesPanel *self)
{
    if (self->monitor != NULL)
        g_file_monitor_cancel(self->monitor);
    g_clear_object(&self->monitor);
    g_clear_object(&self->file);
}

void tl_rules_panel_load(TlRulesPanel *self, GFile *file)
{
    if (g_file_peek_path(file) == NULL) {
        tl_tell(GTK_WIDGET(self), _("The rules must be on a drive of this computer."));
        return;
    }
    stop_watching(self);
    self->file = g_object_ref(file);
    self->monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (self->monitor != NULL)
        g_signal_connect_object(self->monitor, "changed", G_CALLBACK(on_file_changed), self, G_CONNECT_SWAPPED);
    read_rules(self);
}

static void on_open_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    tl_rules_panel_load(TL_RULES_PANEL(self), file);
}

static void on_open(GtkWidget *self)
{
    tl_ask_for_files(self, _("Open Rules"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_open_chosen, NULL);
}

static void on_saved(GtkWidget *self, GFile *file)
{
    if (gtk_widget_get_root(self) != NULL) /* or its tab has been closed meanwhile */
        tl_rules_panel_load(TL_RULES_PANEL(self), file);
}

/* Limits that were measured on the first part of a file would not suit the rest. */
static void on_save_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    TlDocument *document = tl_panel_get_document(TL_PANEL(self));
    const TlAnalysis *analysis = tl_results_get_analysis(document->results);
    if (analysis == NULL || !(analysis->snapshot->is_finished || tl_navigator_is_live(document->navigator))) {
        tl_tell(self, _("Nothing was saved, since the trace has not been analysed yet."));
        return;
    }
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    g_autofree char *text = tl_rules_propose(analysis);
    tl_save_bytes(self, file, text, strlen(text), on_saved);
}

static void on_save(GtkWidget *self)
{
    tl_ask_for_files(self, _("Save Rules"), GTK_FILE_CHOOSER_ACTION_SAVE, _("rules.ini"), on_save_chosen, NULL);
}

static void tl_rules_panel_dispose(GObject *object)
{
    TlRulesPanel *self = TL_RULES_PANEL(object);
    stop_watching(self);
    g_clear_pointer(&self->worker, tl_worker_free);
    g_clear_pointer(&self->inputs, tl_inputs_unref);
    G_OBJECT_CLASS(tl_rules_panel_parent_class)->dispose(object);
    g_clear_pointer(&self->failure, g_free);
}

static void tl_rules_panel_class_init(TlRulesPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_rules_panel_dispose;
    TL_PANEL_CLASS(klass)->choose = tl_rules_panel_choose;
}

static void tl_rules_panel_init(TlRulesPanel *self)
{
    static const TlWorkerFuncs funcs = { read_file, on_read, g_free, free_rules_file };
    self->worker = tl_worker_new(&funcs, self);
}

GtkWidget *tl_rules_panel_new(TlDocument *document, const char *title)
{
    TlPanel *panel = g_object_new(TL_TYPE_RULES_PANEL, NULL);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->results, update);
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Open Rules…")), NULL, "clicked", G_CALLBACK(on_open));
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Save Rules from This Trace…")), NULL, "clicked",
                         G_CALLBACK(on_save));
    return GTK_WIDGET(panel);
}
