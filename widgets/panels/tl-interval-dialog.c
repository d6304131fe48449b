#include "tl-interval-dialog.h"

#include "tl-dialogs.h"
#include "tl-panel.h"
#include "tl-rules-saving.h"

#include <glib/gi18n.h>

enum {
    NAME,
    FROM,
    TO,
    N_FIELDS,
    SPACING = 8,
};

typedef struct {
    GtkEditable *entries[N_FIELDS];
    TlIntervalFunc func;
} Form;

static Form *get_form(AdwMessageDialog *dialog)
{
    return g_object_get_data(G_OBJECT(dialog), "form");
}

static char *dup_field(const Form *form, size_t field)
{
    return g_strstrip(g_strdup(gtk_editable_get_text(form->entries[field])));
}

static void check_fields(AdwMessageDialog *dialog)
{
    gboolean is_complete = TRUE;
    for (size_t i = 0; i < N_FIELDS; i++) {
        g_autofree char *text = dup_field(get_form(dialog), i);
        is_complete &= text[0] != '\0';
    }
    adw_message_dialog_set_response_enabled(dialog, "apply", is_complete);
}

static void on_saved(GtkWidget *owner, GFile *file, const GError *error)
{
    tl_tell_saved(owner, file, error);
}

/* It is measured at once, even if the user then names no file to keep it in. */
static void on_apply(AdwMessageDialog *dialog, const char *response G_GNUC_UNUSED, GtkWidget *owner)
{
    const Form *form = get_form(dialog);
    g_autofree char *name = dup_field(form, NAME);
    const char *from = gtk_editable_get_text(form->entries[FROM]), *to = gtk_editable_get_text(form->entries[TO]);
    form->func(owner, name, from, to);
    g_autoptr(GArray) interval = tl_rules_new_interval(name, from, to);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(TlRuleChange));
    TlRuleChange change = tl_rule_change_make(&g_array_index(interval, TlRule, 0), false);
    change.is_set = true;
    g_array_append_val(changes, change);
    tl_save_rules(owner, tl_panel_get_document(TL_PANEL(gtk_widget_get_ancestor(owner, TL_TYPE_PANEL))), changes,
                  on_saved);
}

static GtkWidget *new_fields(Form *form, AdwMessageDialog *dialog)
{
    const char *titles[N_FIELDS] = { _("Name"), _("From"), _("To") };
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", SPACING, "column-spacing", SPACING, NULL);
    for (int i = 0; i < N_FIELDS; i++) {
        GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "activates-default", TRUE, "hexpand", TRUE, NULL);
        gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, titles[i], -1);
        g_signal_connect_object(entry, "changed", G_CALLBACK(check_fields), dialog, G_CONNECT_SWAPPED);
        gtk_grid_attach(grid, g_object_new(GTK_TYPE_LABEL, "label", titles[i], "xalign", 0.0, NULL), 0, i, 1, 1);
        gtk_grid_attach(grid, entry, 1, i, 1, 1);
        form->entries[i] = GTK_EDITABLE(entry);
    }
    return GTK_WIDGET(grid);
}

void tl_ask_for_interval(GtkWidget *owner, TlIntervalFunc func)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(owner)), _("Add an Interval"),
        _("It runs from an event or message that holds one text to the next that holds the other.")));
    Form *form = g_memdup2(&(Form){ .func = func }, sizeof *form);
    g_object_set_data_full(G_OBJECT(dialog), "form", form, g_free);
    adw_message_dialog_set_extra_child(dialog, new_fields(form, dialog));
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "apply", _("_Add"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "apply", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "apply");
    check_fields(dialog);
    g_signal_connect_object(dialog, "response::apply", G_CALLBACK(on_apply), owner, 0);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(GTK_WIDGET(form->entries[NAME]));
}
