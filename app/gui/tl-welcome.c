#include "tl-welcome.h"

#include "tl-recent.h"

#include <glib/gi18n.h>

enum {
    MOST_ROWS = 5,
};

struct _TlWelcome {
    AdwBin parent_instance;
    GtkWidget *snapshot_button, *recent_group; /* these are owned by the template */
    GtkListBox *recent_list;
};

G_DEFINE_FINAL_TYPE(TlWelcome, tl_welcome, ADW_TYPE_BIN)

static void tl_welcome_class_init(TlWelcomeClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-welcome.ui");
    gtk_widget_class_bind_template_child(widget_class, TlWelcome, snapshot_button);
    gtk_widget_class_bind_template_child(widget_class, TlWelcome, recent_group);
    gtk_widget_class_bind_template_child(widget_class, TlWelcome, recent_list);
}

static void tl_welcome_init(TlWelcome *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static GtkWidget *new_line(const char *text, const char **classes)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    gtk_widget_set_css_classes(label, classes);
    return label;
}

/* Not an AdwActionRow: GTK 4.8 mismeasures its labels when they are one letter long, as "~" is. */
static GtkWidget *new_row(GFile *file)
{
    g_autofree char *title = tl_file_dup_title(file);
    g_autofree char *folder = tl_file_dup_folder_title(file);
    g_autofree char *uri = g_file_get_uri(file);
    GtkWidget *lines = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
    gtk_widget_add_css_class(lines, "recent");
    gtk_box_append(GTK_BOX(lines), new_line(title, (const char *[]){ NULL }));
    gtk_box_append(GTK_BOX(lines), new_line(folder, (const char *[]){ "caption", "dim-label", NULL }));
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", lines, NULL);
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

void tl_welcome_set_snapshot_board(TlWelcome *self, const char *title)
{
    gtk_button_set_label(GTK_BUTTON(self->snapshot_button),
                         title != NULL ? _("Take a S_napshot") : _("Take a S_napshot…"));
    gtk_widget_set_tooltip_text(self->snapshot_button,
                                title != NULL ? title : _("Read What the Recorder Has in Memory"));
}
