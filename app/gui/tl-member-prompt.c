#include "tl-member-prompt.h"

#include "tl-text.h"

#include <adwaita.h>
#include <glib/gi18n.h>

enum {
    MOST_HEIGHT_PX = 300,
    MARGIN_PX = 9,
    WIDTH_CHARS = 36,
};

static void set_up_row(GtkListItemFactory *factory G_GNUC_UNUSED, GtkListItem *item)
{
    gtk_list_item_set_child(item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                               "width-chars", WIDTH_CHARS, "margin-top", MARGIN_PX, "margin-bottom",
                                               MARGIN_PX, "margin-start", MARGIN_PX, "margin-end", MARGIN_PX, NULL));
}

static void bind_row(GtkListItemFactory *factory G_GNUC_UNUSED, GtkListItem *item)
{
    g_autofree char *name = tl_text_dup_printable(gtk_string_object_get_string(gtk_list_item_get_item(item)));
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)), name);
}

static void on_activated(AdwMessageDialog *dialog)
{
    adw_message_dialog_response(dialog, "open");
    gtk_window_destroy(GTK_WINDOW(dialog));
}

static void on_open(GObject *dialog, const char *response G_GNUC_UNUSED, GtkWidget *tab)
{
    GtkStringObject *name = gtk_single_selection_get_selected_item(g_object_get_data(dialog, "selection"));
    gtk_widget_activate_action(tab, "tab.set-option", "(s^ay)", "member", gtk_string_object_get_string(name));
}

void tl_member_prompt(GtkWidget *tab, const GPtrArray *members)
{
    GtkStringList *names = gtk_string_list_new(NULL);
    for (guint i = 0; i < members->len; i++)
        gtk_string_list_append(names, members->pdata[i]);
    GtkSingleSelection *selection = gtk_single_selection_new(G_LIST_MODEL(names));
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(set_up_row), NULL);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_row), NULL);
    GtkWidget *list = gtk_list_view_new(GTK_SELECTION_MODEL(selection), factory);

    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(tab)), _("Which Trace?"), _("This archive holds several.")));
    g_object_set_data(G_OBJECT(dialog), "selection", selection);
    adw_message_dialog_set_extra_child(dialog,
                                       g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "has-frame", TRUE,
                                                    "hscrollbar-policy", GTK_POLICY_NEVER, "propagate-natural-height",
                                                    TRUE, "max-content-height", MOST_HEIGHT_PX, NULL));
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "open", _("_Open"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "open", ADW_RESPONSE_SUGGESTED);
    g_signal_connect_swapped(list, "activate", G_CALLBACK(on_activated), dialog);
    g_signal_connect_object(dialog, "response::open", G_CALLBACK(on_open), tab, 0);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_child_focus(list, GTK_DIR_TAB_FORWARD);
}
