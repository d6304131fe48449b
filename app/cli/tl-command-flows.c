/* The commands "flows" and "chain". */
#include "tl-command.h"

#include "tl-chains.h"

#include <glib/gi18n.h>

static void write_report(TlCommand *command, const char *key, bool has_heading)
{
    const TlReport *report = tl_flow_reports;
    while (!g_str_equal(report->key, key))
        report++;
    g_autoptr(TlTable) table = report->make(command->query);
    if (has_heading && table->length == 0)
        return;
    tl_output_write_table(&command->output, key, has_heading ? _(report->title) : NULL, table);
    if (table->length == 0)
        tl_output_say(&command->output, table->empty_text);
    if (!has_heading)
        tl_output_say_remark(&command->output, table->remark);
}

bool tl_command_flows(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    tl_output_begin_document(&command->output);
    write_report(command, "flows", false);
    tl_output_end_document(&command->output);
    return true;
}

bool tl_command_chain(TlCommand *command, GError **error)
{
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        { "path", 0, 0, G_OPTION_ARG_FILENAME, &path, N_("Only this chain, such as “ADC > Filter > Actuator”"),
          N_("PATH") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error) || !tl_command_load(command, error))
        return false;
    command->query->path = path != NULL ? g_utf8_make_valid(path, -1) : NULL;
    if (path != NULL && !tl_chain_parse(&(TlChain){ 0 }, command->snapshot, command->query->path, error))
        return false;
    tl_output_begin_document(&command->output);
    write_report(command, "chains", false);
    if (command->output.style == TL_STYLE_TEXT)
        write_report(command, "worst", true);
    tl_output_end_document(&command->output);
    return true;
}
