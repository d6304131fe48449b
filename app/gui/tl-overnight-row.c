#include "tl-overnight-row.h"

#include "tl-dialogs.h"
#include "tl-rules.h"
#include "tl-settings.h"
#include "tl-text.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

struct _TlOvernightRow {
    AdwExpanderRow parent_instance;
    GSettings *settings;
    TlWorker *rules_checker;

    GtkSpinButton *megabytes, *minutes, *n_files; /* these are owned by the template */
    AdwActionRow *rules_row;
    GtkWidget *forget_button, *ring_row, *stop_row;
    GtkEditable *message;
    GtkSwitch *findings, *stops;
};

G_DEFINE_FINAL_TYPE(TlOvernightRow, tl_overnight_row, ADW_TYPE_EXPANDER_ROW)

/* The choices are remembered, so the folded row must say if they delete files or end the recording. */
static void show_summary(TlOvernightRow *self)
{
    GSettings *settings = self->settings;
    g_autofree char *rules_path = tl_settings_dup_rules_path(settings);
    g_autofree char *message = g_settings_get_string(settings, "trigger-message");
    int n_files = g_settings_get_int(settings, "ring-files");
    bool rotates =
        g_settings_get_int(settings, "rotate-megabytes") > 0 || g_settings_get_int(settings, "rotate-minutes") > 0;
    bool watches = rules_path != NULL || message[0] != '\0' || g_settings_get_boolean(settings, "trigger-on-findings");
    bool stops = g_settings_get_boolean(settings, "stop-on-trigger");
    g_autofree char *ring =
        n_files == 1
            ? g_strdup(_("Only the last file is kept."))
            : g_strdup_printf(ngettext("Only the last %d file is kept.", "Only the last %d files are kept.", n_files),
                              n_files);
    g_autofree char *summary = g_strjoin(" ", rotates && n_files > 0 ? ring : _("Everything is kept."),
                                         !watches ? _("No trigger is set.")
                                         : stops  ? _("A trigger stops the recording.")
                                                  : _("A trigger is set."),
                                         NULL);
    adw_expander_row_set_subtitle(ADW_EXPANDER_ROW(self), summary);
    gtk_widget_set_sensitive(self->ring_row, rotates);
    gtk_widget_set_sensitive(self->stop_row, watches);
}

static void show_rules_text(TlOvernightRow *self, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *printable = tl_text_dup_printable(valid);
    adw_action_row_set_subtitle(self->rules_row, printable);
}

static void *check_rules(const void *path, TlProgress *progress G_GNUC_UNUSED)
{
    GError *error = NULL;
    g_autoptr(GArray) rules = path != NULL ? tl_rules_load(path, &error) : NULL;
    return error;
}

static void on_rules_checked(void *self, const void *path G_GNUC_UNUSED, void *result)
{
    g_autoptr(GError) error = result;
    if (error == NULL)
        return;
    show_rules_text(self, error->message);
    gtk_widget_add_css_class(GTK_WIDGET(TL_OVERNIGHT_ROW(self)->rules_row), "error");
    adw_expander_row_set_expanded(self, TRUE);
}

static void show_rules(TlOvernightRow *self)
{
    char *path = tl_settings_dup_rules_path(self->settings);
    g_autofree char *name = path != NULL ? g_filename_display_basename(path) : NULL;
    show_rules_text(self, name != NULL ? name : _("No rules file is chosen"));
    gtk_widget_remove_css_class(GTK_WIDGET(self->rules_row), "error");
    gtk_widget_set_visible(self->forget_button, path != NULL);
    tl_worker_start(self->rules_checker, path);
}

static void on_rules_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    const char *path = g_file_peek_path(file);
    g_autofree char *uri = path != NULL ? g_filename_to_uri(path, NULL, NULL) : NULL;
    if (uri != NULL)
        g_settings_set_string(TL_OVERNIGHT_ROW(self)->settings, "trigger-rules", uri);
}

static void on_choose_rules(TlOvernightRow *self)
{
    tl_ask_for_files(GTK_WIDGET(self), _("Open Rules"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_rules_chosen, NULL);
}

static void on_forget_rules(TlOvernightRow *self)
{
    g_settings_set_string(self->settings, "trigger-rules", "");
}

static void tl_overnight_row_dispose(GObject *object)
{
    TlOvernightRow *self = TL_OVERNIGHT_ROW(object);
    g_clear_pointer(&self->rules_checker, tl_worker_free);
    g_clear_object(&self->settings);
    G_OBJECT_CLASS(tl_overnight_row_parent_class)->dispose(object);
}

static void tl_overnight_row_class_init(TlOvernightRowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_overnight_row_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-overnight-row.ui");
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, megabytes);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, minutes);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, n_files);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, ring_row);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, rules_row);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, forget_button);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, message);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, findings);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, stop_row);
    gtk_widget_class_bind_template_child(widget_class, TlOvernightRow, stops);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_rules);
    gtk_widget_class_bind_template_callback(widget_class, on_forget_rules);
}

static void tl_overnight_row_init(TlOvernightRow *self)
{
    static const TlWorkerFuncs checker = { check_rules, on_rules_checked, g_free, (GDestroyNotify)g_error_free };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->rules_checker = tl_worker_new(&checker, self);
}

void tl_overnight_row_bind(TlOvernightRow *self, GSettings *settings)
{
    self->settings = g_object_ref(settings);
    g_settings_bind(settings, "rotate-megabytes", self->megabytes, "value", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(settings, "rotate-minutes", self->minutes, "value", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(settings, "ring-files", self->n_files, "value", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(settings, "trigger-message", self->message, "text", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(settings, "trigger-on-findings", self->findings, "active", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(settings, "stop-on-trigger", self->stops, "active", G_SETTINGS_BIND_DEFAULT);
    g_signal_connect_object(settings, "changed", G_CALLBACK(show_summary), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "changed::trigger-rules", G_CALLBACK(show_rules), self, G_CONNECT_SWAPPED);
    show_summary(self);
    show_rules(self);
}

void tl_overnight_row_finish_typing(TlOvernightRow *self)
{
    gtk_spin_button_update(self->megabytes);
    gtk_spin_button_update(self->minutes);
    gtk_spin_button_update(self->n_files);
}
