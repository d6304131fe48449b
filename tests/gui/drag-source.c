/* A window that offers its arguments as dragged files, as a file manager does. */
#include <gtk/gtk.h>

int main(int argc, char **argv)
{
    gtk_init();
    GString *uris = g_string_new(NULL);
    for (int i = 1; i < argc; i++) {
        g_autofree char *uri = g_filename_to_uri(argv[i], NULL, NULL);
        g_string_append_printf(uris, "%s\r\n", uri);
    }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(uris);
    g_autoptr(GdkContentProvider) content = gdk_content_provider_new_for_bytes("text/uri-list", bytes);
    GtkDragSource *source = gtk_drag_source_new();
    gtk_drag_source_set_content(source, content);

    GtkWidget *label = gtk_label_new("Files");
    gtk_widget_add_controller(label, GTK_EVENT_CONTROLLER(source));
    gtk_window_present(
        g_object_new(GTK_TYPE_WINDOW, "child", label, "default-width", 200, "default-height", 200, NULL));
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}
