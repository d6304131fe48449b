#include "tl-welcome.h"

#include "tl-recent.h"

enum {
    MOST_ROWS = 5,
};

struct _TlWelcome {
    AdwBin parent_instance;
    GtkWidget *recent_group; /* these are owned by the template */
    GtkListBox *recent_list;
};

G_DEFINE_FINAL_TYPE(TlWelcome, tl_welcome, ADW_TYPE_BIN)

static void tl_welcome_class_init(TlWelcomeClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-welcome.ui");
    gtk_widget_class_bind_template_child(widget_class, TlWelcome, recent_group);
    gtk_widget_class_bind_template_child(widget_class, TlWelcome, recent_list);
}

static void tl_welcome_init(TlWelcome *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static GtkWidget *new_row(GFile *file)
{
    g_autofree char *title = tl_file_dup_title(file);
    g_autofree char *folder = tl_file_dup_folder_title(file);
    g_autofree char *uri = g_file_get_uri(file);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE, "title-lines", 1,
                                  "subtitle-lines", 1, NULL);
    g_object_set(row, "title", title, "subtitle", folder, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "s", uri);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-uri");
    return row;
}

void tl_welcome_set_recent(TlWelcome *self, const GPtrArray *files)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->recent_list, 0)) != NULL;)
        gtk_list_box_remove(self->recent_list, GTK_WIDGET(row));
    for (size_t i = 0; i < MIN(files->len, MOST_ROWS); i++)
        gtk_list_box_append(self->recent_list, new_row(files->pdata[i]));
    gtk_widget_set_visible(self->recent_group, files->len > 0);
}
