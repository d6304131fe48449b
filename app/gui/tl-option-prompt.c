#include "tl-option-prompt.h"

#include "tl-dialogs.h"

#include <glib/gi18n.h>

static bool is_valid(const char *text, void *option)
{
    g_autoptr(TlOptions) options = tl_options_new();
    return tl_options_set(options, ((const TlOptionInfo *)option)->name, text, NULL);
}

static void on_answer(GtkWidget *tab, const char *text, void *option)
{
    tl_tab_set_option(TL_TAB(tab), ((const TlOptionInfo *)option)->name, text);
}

static void on_file_chosen(GtkWidget *tab, GListModel *files, void *option)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    if (g_file_peek_path(file) != NULL)
        on_answer(tab, g_file_peek_path(file), option);
}

void tl_option_prompt(TlTab *tab, const TlOffer *offer)
{
    const TlOptionInfo *option = tl_option_find(offer->option);
    g_auto(GStrv) choices = option->kind == TL_OPTION_CHOICE ? option->dup_choices() : NULL;
    if (option->kind == TL_OPTION_FLAG)
        tl_tab_set_option(tab, option->name, "1");
    else if (option->kind == TL_OPTION_FILE)
        tl_ask_for_files(GTK_WIDGET(tab), _(option->label), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_file_chosen,
                         (void *)option);
    else
        tl_ask(GTK_WIDGET(tab), &(TlQuestion){ _(option->label), offer->message, _("_Open"), offer->value,
                                               (const char *const *)choices, is_valid, on_answer, (void *)option });
}
