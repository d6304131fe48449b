#include "tl-rules-panel.h"

#include "tl-dialogs.h"
#include "tl-go-to.h"
#include "tl-limit-dialog.h"
#include "tl-saving.h"

#include <glib/gi18n.h>
#include <string.h>

struct _TlRulesPanel {
    TlPanel parent_instance;
    GtkWidget *change_button;
    GArray *chosen_in; /* the rules of the row that was last chosen, or NULL; and its index in them */
    guint chosen;
};

G_DEFINE_FINAL_TYPE(TlRulesPanel, tl_rules_panel, TL_TYPE_PANEL)

static TlRulesFile *get_file(TlRulesPanel *self)
{
    return tl_results_get_rules_file(tl_panel_get_document(TL_PANEL(self))->results);
}

static TlTable *make_table(TlRulesPanel *self, TlQuery *query)
{
    const char *failure = tl_rules_file_get_failure(get_file(self));
    GFile *file = tl_rules_file_get_location(get_file(self));
    if (failure != NULL)
        return tl_table_new_empty(failure);
    if (query->analysis->verdicts == NULL)
        return tl_table_new_empty(
            _("Select a task and choose “Set a Limit…”, or open a rules file, to mark each miss."));
    TlTable *table = tl_report_verdicts(query);
    if (file == NULL) /* it has only the intervals that were defined in the window */
        return table;
    g_autofree char *name = g_filename_display_basename(g_file_peek_path(file));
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

static void note_choice(TlRulesPanel *self, GArray *rules, guint index)
{
    g_autoptr(GArray) old = self->chosen_in;
    self->chosen_in = g_array_ref(rules);
    self->chosen = index;
    gtk_widget_set_sensitive(self->change_button, TRUE);
}

/* First the worst; then, with each further click, one miss after another. */
static void tl_rules_panel_choose(TlPanel *panel, const TlTarget *target)
{
    TlDocument *document = tl_panel_get_document(panel);
    const TlAnalysis *analysis = tl_results_get_analysis(document->results);
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, target->index);
    note_choice(TL_RULES_PANEL(panel), analysis->rules, (guint)target->index);
    unsigned n_repeats = tl_panel_count_repeats(panel, target->index);
    const TlSample *sample = n_repeats > 0 && verdict->misses->len > 0
                                 ? &g_array_index(verdict->misses, TlSample, (n_repeats - 1) % verdict->misses->len)
                                 : &verdict->worst;
    tl_go_to_verdict(document, verdict, sample);
}

static void forget_choice(TlPanel *panel)
{
    TlRulesPanel *self = TL_RULES_PANEL(panel);
    g_clear_pointer(&self->chosen_in, g_array_unref);
    gtk_widget_set_sensitive(self->change_button, FALSE);
}

static void on_read(TlPanel *panel)
{
    forget_choice(panel);
    tl_panel_take_table(panel, NULL, true);
    if (gtk_widget_get_mapped(GTK_WIDGET(panel)))
        update(panel);
}

static gboolean change_chosen(GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    TlRulesPanel *self = TL_RULES_PANEL(widget);
    if (self->chosen_in != NULL)
        tl_limit_dialog_present(widget, tl_panel_get_document(TL_PANEL(self)),
                                &g_array_index(self->chosen_in, TlRule, self->chosen));
    return self->chosen_in != NULL;
}

static void on_change(GtkWidget *self)
{
    change_chosen(self, NULL, NULL);
}

void tl_rules_panel_load(TlRulesPanel *self, GFile *file)
{
    if (g_file_peek_path(file) == NULL)
        tl_tell(GTK_WIDGET(self), _("The rules must be on a drive of this computer."));
    else
        tl_rules_file_open(get_file(self), file);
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

static void tl_rules_panel_finalize(GObject *object)
{
    g_clear_pointer(&TL_RULES_PANEL(object)->chosen_in, g_array_unref);
    G_OBJECT_CLASS(tl_rules_panel_parent_class)->finalize(object);
}

static void tl_rules_panel_class_init(TlRulesPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_rules_panel_finalize;
    TL_PANEL_CLASS(klass)->choose = tl_rules_panel_choose;
    TL_PANEL_CLASS(klass)->reset = forget_choice;
    /* Here the key of “Set a Limit” is about the row's rule, which may hold for more than what is selected. */
    gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_l, 0, change_chosen, NULL);
}

static void tl_rules_panel_init(TlRulesPanel *self)
{
    self->change_button = g_object_new(GTK_TYPE_BUTTON, "label", _("Change This Rule…"), "sensitive", FALSE, NULL);
}

GtkWidget *tl_rules_panel_new(TlDocument *document, const char *title)
{
    TlPanel *panel = g_object_new(TL_TYPE_RULES_PANEL, NULL);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->results, update);
    g_signal_connect_object(tl_results_get_rules_file(document->results), "read", G_CALLBACK(on_read), panel,
                            G_CONNECT_SWAPPED);
    tl_panel_add_control(panel, TL_RULES_PANEL(panel)->change_button, NULL, "clicked", G_CALLBACK(on_change));
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Open Rules…")), NULL, "clicked", G_CALLBACK(on_open));
    tl_panel_add_control(panel, gtk_button_new_with_label(_("Save Rules from This Trace…")), NULL, "clicked",
                         G_CALLBACK(on_save));
    return GTK_WIDGET(panel);
}
