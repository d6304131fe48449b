/* The command "findings". */
#include "tl-command.h"

#include <glib/gi18n.h>

static void write_names(TlJson *json, const char *key, const TlSnapshot *snapshot, const TlFinding *finding,
                        bool are_objects)
{
    tl_json_open(json, key, '[');
    for (size_t i = 0; i < TL_FINDING_MOST_ENTITIES && finding->entities[i] != TL_NO_ENTITY; i++) {
        const TlEntity *entity = &snapshot->entities[finding->entities[i]];
        if (are_objects == (entity->kind != TL_ENTITY_TASK && entity->kind != TL_ENTITY_INTERRUPT))
            tl_json_add_string(json, NULL, entity->name);
    }
    tl_json_close(json, ']');
}

static void write_json(TlJson *json, const TlSnapshot *snapshot, const GArray *findings)
{
    tl_json_open(json, "findings", '[');
    for (guint i = 0; i < findings->len; i++) {
        const TlFinding *finding = &g_array_index(findings, TlFinding, i);
        tl_json_open(json, NULL, '{');
        tl_json_add_string(json, "kind", tl_finding_kind_get_key(finding->kind));
        tl_json_add_int(json, "start_ns", finding->range.start_ns);
        tl_json_add_int(json, "offset_ns", finding->range.start_ns - snapshot->range.start_ns);
        tl_json_add_int(json, "end_ns", finding->range.end_ns);
        tl_json_add_int(json, "count", (int64_t)finding->count);
        write_names(json, "tasks", snapshot, finding, false);
        write_names(json, "objects", snapshot, finding, true);
        tl_json_add_string(json, "summary", finding->summary);
        tl_json_close(json, '}');
    }
    tl_json_close(json, ']');
    tl_json_open(json, "not_recorded", '[');
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (!tl_finding_kind_is_recorded(kind, snapshot))
            tl_json_add_string(json, NULL, tl_finding_kind_get_key(kind));
    tl_json_close(json, ']');
}

static void add_cells(TlTable *table, const TlSnapshot *snapshot, const TlFinding *finding)
{
    tl_table_add_text(table, "kind", NULL, tl_finding_kind_get_key(finding->kind));
    tl_table_add_text(table, NULL, _("Finding"), tl_finding_kind_get_label(finding->kind));
    tl_table_add_int(table, "count", _("Times"), (int64_t)finding->count);
    tl_table_add_time(table, "start_ns", "offset_ns", _("Worst At"), snapshot, finding->range.start_ns);
    tl_table_add_int(table, "end_ns", NULL, finding->range.end_ns);
    tl_table_add_text(table, "summary", _("What Happened"), finding->summary);
}

static void write_table(TlCommand *command, const GArray *findings)
{
    g_autoptr(TlTable) table = tl_table_new(&command->output, NULL, NULL);
    add_cells(table, command->snapshot, &(TlFinding){ .range = command->snapshot->range });
    tl_table_discard_row(table);
    for (guint i = 0; i < findings->len; i++) {
        add_cells(table, command->snapshot, &g_array_index(findings, TlFinding, i));
        tl_table_end_row(table);
    }
}

bool tl_command_findings(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    g_autoptr(TlAnalysis) analysis = tl_command_analyse(command->snapshot, NULL);
    g_autofree char *blind_spots = tl_findings_dup_blind_spots(command->snapshot);
    tl_command_begin_document(command);
    if (command->output.style == TL_STYLE_JSON)
        write_json(&command->output.json, command->snapshot, analysis->findings);
    else
        write_table(command, analysis->findings);
    if (analysis->findings->len == 0)
        tl_command_say(command, _("Nothing was found."));
    if (analysis->findings->len == 0 && tl_snapshot_lacks_events(command->snapshot))
        tl_command_say(command, tl_check_explain_missing(command->snapshot));
    if (blind_spots != NULL)
        tl_command_say(command, blind_spots);
    tl_command_end_document(command);
    return true;
}
