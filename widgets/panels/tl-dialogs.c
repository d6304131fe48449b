#include "tl-dialogs.h"

#include <glib/gi18n.h>

static char *dup_answer(AdwMessageDialog *dialog)
{
    GtkWidget *input = adw_message_dialog_get_extra_child(dialog);
    if (GTK_IS_DROP_DOWN(input))
        return g_strdup(gtk_string_object_get_string(gtk_drop_down_get_selected_item(GTK_DROP_DOWN(input))));
    return g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(input))));
}

static void check_answer(AdwMessageDialog *dialog)
{
    const TlQuestion *question = g_object_get_data(G_OBJECT(dialog), "question");
    g_autofree char *text = dup_answer(dialog);
    adw_message_dialog_set_response_enabled(dialog, "apply",
                                            question->is_valid == NULL || question->is_valid(text, question->data));
}

static void on_apply(AdwMessageDialog *dialog, const char *response G_GNUC_UNUSED, GtkWidget *owner)
{
    const TlQuestion *question = g_object_get_data(G_OBJECT(dialog), "question");
    g_autofree char *text = dup_answer(dialog);
    question->answer(owner, text, question->data);
}

static GtkWidget *new_input(const TlQuestion *question, GtkWidget *dialog)
{
    if (question->choices != NULL) {
        GtkWidget *list = gtk_drop_down_new_from_strings(question->choices);
        for (guint i = 0; question->choices[i] != NULL; i++)
            if (g_strcmp0(question->choices[i], question->text) == 0)
                gtk_drop_down_set_selected(GTK_DROP_DOWN(list), i);
        return list;
    }
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", question->text != NULL ? question->text : "",
                                    "activates-default", TRUE, NULL);
    g_signal_connect_object(entry, "changed", G_CALLBACK(check_answer), dialog, G_CONNECT_SWAPPED);
    return entry;
}

void tl_ask(GtkWidget *owner, const TlQuestion *question)
{
    GtkWidget *widget =
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(owner)), question->heading, question->body);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    GtkWidget *input = new_input(question, widget);
    g_object_set_data_full(G_OBJECT(dialog), "question", g_memdup2(question, sizeof *question), g_free);
    gtk_accessible_update_property(GTK_ACCESSIBLE(input), GTK_ACCESSIBLE_PROPERTY_LABEL, question->heading, -1);
    adw_message_dialog_set_extra_child(dialog, input);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "apply", question->button, NULL);
    adw_message_dialog_set_response_appearance(dialog, "apply", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "apply");
    check_answer(dialog);
    g_signal_connect_object(dialog, "response::apply", G_CALLBACK(on_apply), owner, 0);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(input);
}

static void on_files_chosen(GtkFileChooser *chooser, int response, GtkWidget *owner)
{
    g_autoptr(GObject) held = g_object_steal_data(G_OBJECT(owner), "chooser");
    g_autoptr(GListModel) files = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(chooser) : NULL;
    TlFilesFunc func = (TlFilesFunc)g_object_get_data(held, "func");
    if (files != NULL && g_list_model_get_n_items(files) > 0)
        func(owner, files, g_object_get_data(held, "data"));
}

/* Nothing else holds a native chooser, so its owner does. */
void tl_ask_for_files(GtkWidget *owner, const char *title, GtkFileChooserAction action, const char *name,
                      TlFilesFunc func, void *data)
{
    if (g_object_get_data(G_OBJECT(owner), "chooser") != NULL)
        return;
    GtkFileChooserNative *chooser =
        gtk_file_chooser_native_new(title, GTK_WINDOW(gtk_widget_get_root(owner)), action, NULL, NULL);
    if (action == GTK_FILE_CHOOSER_ACTION_SAVE)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    else
        gtk_file_chooser_set_select_multiple(GTK_FILE_CHOOSER(chooser), TRUE);
    g_object_set_data_full(G_OBJECT(owner), "chooser", chooser, g_object_unref);
    g_object_set_data(G_OBJECT(chooser), "func", (void *)func);
    g_object_set_data(G_OBJECT(chooser), "data", data);
    g_signal_connect(chooser, "response", G_CALLBACK(on_files_chosen), owner);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void tl_tell(GtkWidget *widget, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GtkWidget *overlay = gtk_widget_get_ancestor(widget, ADW_TYPE_TOAST_OVERLAY);
    g_autofree char *markup = g_markup_escape_text(text, -1);
    if (overlay != NULL)
        adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), adw_toast_new(markup));
}

void tl_tell_saved(GtkWidget *widget, GFile *file, const GError *error)
{
    g_autofree char *raw = g_file_get_basename(file);
    g_autofree char *name = g_filename_display_name(raw);
    if (error == NULL)
        tl_tell(widget, _("Saved as “%s”"), name);
    else
        tl_tell(widget, _("Could not save “%s”: %s"), name, error->message);
}
