/* The commands "events", "intervals" and "links", whose lists can be of any length. */
#include "tl-command.h"

#include <glib/gi18n.h>

static bool write_list(TlCommand *command, TlTable *made)
{
    g_autoptr(TlTable) table = made;
    tl_output_write_table(&command->output, NULL, NULL, table);
    return true;
}

bool tl_command_events(TlCommand *command, GError **error)
{
    g_autofree char *match = NULL;
    gboolean only_messages = FALSE;
    const GOptionEntry entries[] = {
        { "match", 0, 0, G_OPTION_ARG_FILENAME, &match, N_("Only events that hold this text, in any case"),
          N_("TEXT") },
        { "messages", 0, 0, G_OPTION_ARG_NONE, &only_messages, N_("Only the program’s own messages"), NULL },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error) || !tl_command_load(command, error))
        return false;
    g_autofree char *wanted = match != NULL ? g_utf8_make_valid(match, -1) : NULL;
    return write_list(command, tl_report_events(command->query, wanted, only_messages));
}

bool tl_command_intervals(TlCommand *command, GError **error)
{
    return tl_command_parse(command, NULL, error) && tl_command_load(command, error) &&
           write_list(command, tl_report_intervals(command->query));
}

bool tl_command_links(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    const TlSnapshot *snapshot = command->snapshot;
    if (tl_spans_get_length(&snapshot->flows) == 0 && !(snapshot->facts & TL_FACT_FLOWS))
        tl_print_notice(_("This trace does not record messages between tasks."));
    return write_list(command, tl_report_links(command->query));
}
