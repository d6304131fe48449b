#include "tl-help.h"

#include "tl-installation.h"

#include <adwaita.h>
#include <glib/gi18n.h>

static void on_shown(GObject *parent, GAsyncResult *result, void *data)
{
    g_autoptr(GFile) page = data;
    g_autoptr(GError) error = NULL;
    if (gtk_show_uri_full_finish(GTK_WINDOW(parent), result, &error) || !gtk_widget_get_visible(GTK_WIDGET(parent)) ||
        g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    g_autofree char *name = g_file_get_parse_name(page);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(parent), _("Could Not Open the Manual"), NULL));
    adw_message_dialog_format_body(dialog, _("%s\n\nOpen “%s” in a web browser."), error->message, name);
    adw_message_dialog_add_response(dialog, "close", _("_Close"));
    gtk_window_present(GTK_WINDOW(dialog));
}

static void on_help(GSimpleAction *action G_GNUC_UNUSED, GVariant *name, void *application)
{
    GtkWindow *parent = gtk_application_get_active_window(application);
    if (parent == NULL)
        return;
    g_autofree char *folder = tl_installation_find("data/manual/html", TL_MANUAL_DIR);
    GFile *page = g_file_new_build_filename(folder, g_variant_get_string(name, NULL), NULL);
    g_autofree char *uri = g_file_get_uri(page);
    gtk_show_uri_full(parent, uri, GDK_CURRENT_TIME, NULL, on_shown, page);
}

void tl_help_install(GtkApplication *application)
{
    static const GActionEntry entry = { "help", on_help, "s" };
    g_action_map_add_action_entries(G_ACTION_MAP(application), &entry, 1, application);
    gtk_application_set_accels_for_action(application, "app.help::index.html", (const char *[]){ "F1", NULL });
}
