#include "tl-overnight-row.h"

#include "tl-dialogs.h"
#include "tl-settings.h"
#include "tl-text.h"

#include <glib/gi18n.h>

struct _TlOvernightRow {
    AdwExpanderRow parent_instance;
    char *rules_path; /* "" for none */

    GtkSpinButton *megabytes, *minutes, *n_files; /* these are owned by the template */
    AdwActionRow *rules_row;
    GtkWidget *forget_button, *ring_row, *stop_row;
    GtkEditable *message;
    GtkSwitch *findings, *stops;
};

G_DEFINE_FINAL_TYPE(TlOvernightRow, tl_overnight_row, ADW_TYPE_EXPANDER_ROW)

/* The texts are borrowed. */
static TlOvernight read_choices(TlOvernightRow *self)
{
    return (TlOvernight){
        .megabytes = gtk_spin_button_get_value_as_int(self->megabytes),
        .minutes = gtk_spin_button_get_value_as_int(self->minutes),
        .n_files = gtk_spin_button_get_value_as_int(self->n_files),
        .rules_path = self->rules_path,
        .message = (char *)gtk_editable_get_text(self->message),
        .on_findings = gtk_switch_get_active(self->findings),
        .stops = gtk_switch_get_active(self->stops),
    };
}

/* The choices are remembered, so the folded row must say if they delete files or end the recording. */
static void on_edited(TlOvernightRow *self)
{
    TlOvernight chosen = read_choices(self);
    bool rotates = chosen.megabytes > 0 || chosen.minutes > 0;
    bool watches = chosen.rules_path[0] != '\0' || chosen.message[0] != '\0' || chosen.on_findings;
    g_autofree char *ring = chosen.n_files == 1
                                ? g_strdup(_("Only the last file is kept."))
                                : g_strdup_printf(ngettext("Only the last %d file is kept.",
                                                           "Only the last %d files are kept.", chosen.n_files),
                                                  chosen.n_files);
    g_autofree char *summary = g_strjoin(" ", rotates && chosen.n_files > 0 ? ring : _("Everything is kept."),
                                         !watches       ? _("No trigger is set.")
                                         : chosen.stops ? _("A trigger stops the recording.")
                                                        : _("A trigger is set."),
                                         NULL);
    adw_expander_row_set_subtitle(ADW_EXPANDER_ROW(self), summary);
    gtk_widget_set_sensitive(self->ring_row, rotates);
    gtk_widget_set_sensitive(self->stop_row, watches);
}

static void set_rules(TlOvernightRow *self, const char *path)
{
    g_free(self->rules_path);
    self->rules_path = g_strdup(path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) rules = path[0] != '\0' ? tl_rules_load(path, &error) : NULL;
    g_autofree char *text = rules != NULL   ? g_filename_display_basename(path)
                            : error != NULL ? g_utf8_make_valid(error->message, -1)
                                            : g_strdup(_("No rules file is chosen"));
    g_autofree char *printable = tl_text_dup_printable(text);
    adw_action_row_set_subtitle(self->rules_row, printable);
    (error != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self->rules_row), "error");
    gtk_widget_set_visible(self->forget_button, path[0] != '\0');
    if (error != NULL)
        adw_expander_row_set_expanded(ADW_EXPANDER_ROW(self), TRUE);
    on_edited(self);
}

static void on_rules_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    if (g_file_peek_path(file) != NULL)
        set_rules(TL_OVERNIGHT_ROW(self), g_file_peek_path(file));
}

static void on_choose_rules(TlOvernightRow *self)
{
    tl_ask_for_files(GTK_WIDGET(self), _("Open Rules"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_rules_chosen, NULL);
}

static void on_forget_rules(TlOvernightRow *self)
{
    set_rules(self, "");
}

static void tl_overnight_row_finalize(GObject *object)
{
    g_free(TL_OVERNIGHT_ROW(object)->rules_path);
    G_OBJECT_CLASS(tl_overnight_row_parent_class)->finalize(object);
}

static void tl_overnight_row_class_init(TlOvernightRowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = tl_overnight_row_finalize;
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
    gtk_widget_class_bind_template_callback(widget_class, on_edited);
    gtk_widget_class_bind_template_callback(widget_class, on_choose_rules);
    gtk_widget_class_bind_template_callback(widget_class, on_forget_rules);
}

static void tl_overnight_row_init(TlOvernightRow *self)
{
    self->rules_path = g_strdup("");
    gtk_widget_init_template(GTK_WIDGET(self));
    g_auto(TlOvernight) last = tl_settings_dup_overnight();
    gtk_spin_button_set_value(self->megabytes, last.megabytes);
    gtk_spin_button_set_value(self->minutes, last.minutes);
    gtk_spin_button_set_value(self->n_files, last.n_files);
    gtk_editable_set_text(self->message, last.message);
    gtk_switch_set_active(self->findings, last.on_findings);
    gtk_switch_set_active(self->stops, last.stops);
    set_rules(self, last.rules_path);
}

void tl_overnight_row_save(TlOvernightRow *self)
{
    gtk_spin_button_update(self->megabytes); /* a number may have been typed and not left */
    gtk_spin_button_update(self->minutes);
    gtk_spin_button_update(self->n_files);
    TlOvernight chosen = read_choices(self);
    tl_settings_set_overnight(&chosen);
}
