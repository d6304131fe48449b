/* The commands "timing" and "findings". */
#include "tl-command.h"

#include <glib/gi18n.h>

/* @rules_path may be NULL. */
static bool load_and_analyse(TlCommand *command, const char *rules_path, GError **error)
{
    g_autoptr(GArray) rules = rules_path != NULL ? tl_command_read_rules(rules_path, error) : NULL;
    return (rules_path == NULL || rules != NULL) && tl_command_load_and_analyse(command, rules, error);
}

/* JSON has an object for each task; people and CSV get a row for each of its measures. */
bool tl_command_timing(TlCommand *command, GError **error)
{
    TlOutput *output = &command->output;
    g_autofree char *rules_path = NULL;
    gboolean is_by_task = FALSE;
    const GOptionEntry entries[] = {
        { "rules", 0, 0, G_OPTION_ARG_FILENAME, &rules_path, N_("Also measure the intervals that these rules define"),
          N_("RULES") },
        { "by-task", 0, 0, G_OPTION_ARG_NONE, &is_by_task, N_("List only regions, with a row for each of their tasks"),
          NULL },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error) || !load_and_analyse(command, rules_path, error))
        return false;
    if (!is_by_task && tl_jobs_explain_absence(command->snapshot) != NULL)
        tl_print_notice("%s", tl_jobs_explain_absence(command->snapshot));

    tl_output_begin_document(output);
    if (is_by_task) {
        g_autoptr(TlTable) table = tl_report_regions_by_task(command->query);
        tl_output_write_table(output, "regions", NULL, table);
        if (table->length == 0)
            tl_output_say(output, table->empty_text);
    } else if (output->style == TL_STYLE_JSON) {
        g_autoptr(TlTable) regions = tl_report_timing_by_subject(command->query, TL_ENTITY_REGION);
        g_autoptr(TlTable) tasks = tl_report_timing_by_subject(command->query, TL_ENTITY_TASK);
        g_autoptr(TlTable) interrupts = tl_report_timing_by_subject(command->query, TL_ENTITY_INTERRUPT);
        tl_output_write_table(output, "tasks", NULL, tasks);
        tl_output_write_table(output, "isrs", NULL, interrupts);
        tl_output_write_table(output, "regions", NULL, regions);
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
    if (!tl_command_parse(command, NULL, error) || !load_and_analyse(command, NULL, error))
        return false;
    g_autoptr(TlTable) table = tl_report_findings(command->query);
    tl_output_begin_document(output);
    tl_output_write_table(output, "findings", NULL, table);
    if (output->style == TL_STYLE_JSON)
        write_unrecorded_kinds(&output->json, command->snapshot);
    if (table->length == 0)
        tl_output_say(output, table->empty_text);
    if (table->length == 0 && tl_analysis_explain_missing(command->query->analysis) != NULL)
        tl_output_say(output, tl_analysis_explain_missing(command->query->analysis));
    tl_output_say_remark(output, table->remark);
    tl_output_end_document(output);
    return true;
}
