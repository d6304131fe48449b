/* The commands "timing" and "findings". */
#include "tl-command.h"

#include <glib/gi18n.h>

static bool load_and_analyse(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    command->query->analysis = tl_command_analyse(command->snapshot, NULL);
    return true;
}

/* JSON has an object for each task; people and CSV get a row for each of its measures. */
bool tl_command_timing(TlCommand *command, GError **error)
{
    TlOutput *output = &command->output;
    if (!load_and_analyse(command, error))
        return false;
    if (tl_jobs_explain_absence(command->snapshot) != NULL)
        tl_print_notice("%s", tl_jobs_explain_absence(command->snapshot));

    tl_output_begin_document(output);
    if (output->style == TL_STYLE_JSON) {
        g_autoptr(TlTable) tasks = tl_report_timing_by_subject(command->query, TL_ENTITY_TASK);
        g_autoptr(TlTable) interrupts = tl_report_timing_by_subject(command->query, TL_ENTITY_INTERRUPT);
        tl_output_write_table(output, "tasks", NULL, tasks);
        tl_output_write_table(output, "isrs", NULL, interrupts);
    } else {
        g_autoptr(TlTable) table = tl_report_timing(command->query, output->style == TL_STYLE_TEXT);
        tl_output_write_table(output, NULL, NULL, table);
        tl_output_say_remark(output, table->remark);
    }
    tl_output_end_document(output);
    return true;
}

static void write_unrecorded_kinds(TlJson *json, const TlSnapshot *snapshot)
{
    tl_json_open(json, "not_recorded", '[');
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (!tl_finding_kind_is_recorded(kind, snapshot))
            tl_json_add_string(json, NULL, tl_finding_kind_get_key(kind));
    tl_json_close(json, ']');
}

bool tl_command_findings(TlCommand *command, GError **error)
{
    TlOutput *output = &command->output;
    if (!load_and_analyse(command, error))
        return false;
    g_autoptr(TlTable) table = tl_report_findings(command->query);
    tl_output_begin_document(output);
    tl_output_write_table(output, "findings", NULL, table);
    if (output->style == TL_STYLE_JSON)
        write_unrecorded_kinds(&output->json, command->snapshot);
    if (table->length == 0)
        tl_output_say(output, table->empty_text);
    if (table->length == 0 && tl_snapshot_lacks_events(command->snapshot))
        tl_output_say(output, tl_check_explain_missing(command->snapshot));
    tl_output_say_remark(output, table->remark);
    tl_output_end_document(output);
    return true;
}
