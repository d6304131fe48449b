#include "tl-option-prompt.h"

#include "tl-dialogs.h"
#include "tl-option-list.h"
#include "tl-options.h"

#include <glib/gi18n.h>

static bool is_valid(const char *text, void *option)
{
    g_autoptr(TlOptions) options = tl_options_new();
    return tl_options_set(options, ((const TlOptionInfo *)option)->name, text, NULL);
}

static void on_answer(GtkWidget *tab, const char *text, void *option)
{
    gtk_widget_activate_action(tab, "tab.set-option", "(s^ay)", ((const TlOptionInfo *)option)->name, text);
}

static void on_file_chosen(GtkWidget *tab, GListModel *files, void *option)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    if (g_file_peek_path(file) != NULL)
        on_answer(tab, g_file_peek_path(file), option);
}

void tl_option_prompt(GtkWidget *tab, const TlOffer *offer)
{
    const TlOptionInfo *option = tl_option_find(offer->option);
    g_auto(GStrv) choices = option->kind == TL_OPTION_CHOICE ? option->dup_choices() : NULL;
    if (option->kind == TL_OPTION_FLAG)
        on_answer(tab, "1", (void *)option);
    else if (option->kind == TL_OPTION_FILE)
        tl_ask_for_files(tab, _(option->label), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_file_chosen, (void *)option);
    else
        tl_ask(tab, &(TlQuestion){ _(option->label), offer->message, _("_Open"), offer->value,
                                   (const char *const *)choices, is_valid, on_answer, (void *)option });
}
