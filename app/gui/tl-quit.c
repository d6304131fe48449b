#include "tl-quit.h"

#define KEY "<Control>q"

/* Dialogs go first, as if cancelled. Closing a main window stops its recordings and stores its bookmarks. */
static gboolean close_windows(void *application)
{
    g_autolist(GtkWindow) windows = gtk_window_list_toplevels();
    for (GList *window = windows; window != NULL; window = window->next)
        g_object_ref(window->data);
    for (GList *window = windows; window != NULL; window = window->next)
        if (!GTK_IS_APPLICATION_WINDOW(window->data) && gtk_widget_get_visible(window->data))
            gtk_window_close(window->data);
    for (GList *window = windows; window != NULL; window = window->next)
        if (gtk_window_get_application(window->data) == application)
            gtk_window_close(window->data);
    return G_SOURCE_REMOVE;
}

/* Not at once, since a menu or a dialog may still be handling the key. */
static void on_quit(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED, void *application)
{
    g_idle_add_full(G_PRIORITY_HIGH, close_windows, application, NULL);
}

static gboolean on_key(GtkWidget *widget G_GNUC_UNUSED, GVariant *arguments G_GNUC_UNUSED, void *application)
{
    g_action_group_activate_action(application, "quit", NULL);
    return TRUE;
}

/* A modal dialog or a popover keeps keys from the main window, and GTK makes some of those out of our reach, such as
 * its file chooser and an entry's menu. So each gets the key when it first appears. */
static gboolean on_realize(GSignalInvocationHint *hint G_GNUC_UNUSED, guint n_values G_GNUC_UNUSED,
                           const GValue *values, void *application)
{
    GObject *widget = g_value_get_object(values);
    if (!GTK_IS_NATIVE(widget) || g_object_get_data(widget, "quit-key") != NULL)
        return TRUE;
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_event_controller_set_propagation_limit(keys, GTK_LIMIT_NONE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(KEY), gtk_callback_action_new(on_key, application, NULL)));
    gtk_widget_add_controller(GTK_WIDGET(widget), keys);
    g_object_set_data(widget, "quit-key", keys);
    return TRUE;
}

void tl_quit_install(GtkApplication *application)
{
    g_action_map_add_action_entries(G_ACTION_MAP(application), &(GActionEntry){ "quit", on_quit }, 1, application);
    gtk_application_set_accels_for_action(application, "app.quit", (const char *[]){ KEY, NULL }); /* menus show it */
    g_autoptr(GTypeClass) widget_class = g_type_class_ref(GTK_TYPE_WIDGET);
    g_signal_add_emission_hook(g_signal_lookup("realize", G_TYPE_FROM_CLASS(widget_class)), 0, on_realize, application,
                               NULL);
}
