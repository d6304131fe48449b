#include "tl-option-prompt.h"

#include <glib/gi18n.h>

typedef struct {
    const TlOptionInfo *option;
    TlOptionPromptFunc func;
    GtkWidget *input;
} Prompt;

static Prompt *get_prompt(void *dialog)
{
    return g_object_get_data(dialog, "prompt");
}

static char *dup_value(const Prompt *prompt)
{
    if (GTK_IS_DROP_DOWN(prompt->input))
        return g_strdup(gtk_string_object_get_string(gtk_drop_down_get_selected_item(GTK_DROP_DOWN(prompt->input))));
    return g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(prompt->input))));
}

static void check_value(AdwMessageDialog *dialog)
{
    const Prompt *prompt = get_prompt(dialog);
    g_autoptr(TlOptions) options = tl_options_new();
    g_autofree char *value = dup_value(prompt);
    adw_message_dialog_set_response_enabled(dialog, "apply",
                                            tl_options_set(options, prompt->option->name, value, NULL));
}

static void on_apply(AdwMessageDialog *dialog, const char *response G_GNUC_UNUSED, GtkWidget *owner)
{
    const Prompt *prompt = get_prompt(dialog);
    g_autofree char *value = dup_value(prompt);
    prompt->func(owner, prompt->option->name, value);
}

static GtkWidget *new_input(const TlOptionInfo *option, const char *current, GtkWidget *dialog)
{
    if (option->kind == TL_OPTION_CHOICE) {
        g_auto(GStrv) choices = option->dup_choices();
        GtkWidget *list = gtk_drop_down_new_from_strings((const char *const *)choices);
        for (guint i = 0; choices[i] != NULL; i++)
            if (g_str_equal(choices[i], current))
                gtk_drop_down_set_selected(GTK_DROP_DOWN(list), i);
        return list;
    }
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", current, "activates-default", TRUE, "input-purpose",
                                    GTK_INPUT_PURPOSE_DIGITS, NULL);
    g_signal_connect_object(entry, "changed", G_CALLBACK(check_value), dialog, G_CONNECT_SWAPPED);
    return entry;
}

static void on_file_chosen(GtkFileChooserNative *chooser, int response, GtkWidget *owner)
{
    Prompt prompt = *get_prompt(chooser);
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser)) : NULL;
    g_object_set_data(G_OBJECT(owner), "option-chooser", NULL);
    if (file != NULL && g_file_peek_path(file) != NULL)
        prompt.func(owner, prompt.option->name, g_file_peek_path(file));
}

/* Nothing else holds a native chooser, so its owner does. */
static void choose_file(GtkWidget *owner, Prompt prompt)
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        _(prompt.option->label), GTK_WINDOW(gtk_widget_get_root(owner)), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    g_object_set_data_full(G_OBJECT(owner), "option-chooser", chooser, g_object_unref);
    g_object_set_data_full(G_OBJECT(chooser), "prompt", g_memdup2(&prompt, sizeof prompt), g_free);
    g_signal_connect(chooser, "response", G_CALLBACK(on_file_chosen), owner);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void tl_option_prompt(GtkWidget *owner, const char *option, const char *message, const char *current,
                      TlOptionPromptFunc func)
{
    const TlOptionInfo *info = tl_option_find(option);
    if (info->kind == TL_OPTION_FLAG) {
        func(owner, option, "1");
        return;
    }
    if (info->kind == TL_OPTION_FILE) {
        choose_file(owner, (Prompt){ info, func, NULL });
        return;
    }

    GtkWidget *widget = adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(owner)), _(info->label), message);
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(widget);
    Prompt prompt = { info, func, new_input(info, current, widget) };
    g_object_set_data_full(G_OBJECT(dialog), "prompt", g_memdup2(&prompt, sizeof prompt), g_free);
    gtk_accessible_update_property(GTK_ACCESSIBLE(prompt.input), GTK_ACCESSIBLE_PROPERTY_LABEL, _(info->label), -1);
    adw_message_dialog_set_extra_child(dialog, prompt.input);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "apply", _("_Open"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "apply", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "apply");
    check_value(dialog);
    g_signal_connect_object(dialog, "response::apply", G_CALLBACK(on_apply), owner, 0);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(prompt.input);
}
