/* The commands that sum up a trace or a range of it: "info", "stats", "objects" and "memory". */
#include "tl-command.h"

#include "tl-moments.h"
#include "tl-registry.h"

#include <glib/gi18n.h>
#include <string.h>

static void write_json_info(TlJson *json, const TlSnapshot *snapshot)
{
    tl_json_add_string(json, "format", snapshot->format);
    tl_json_add_int(json, "events", (int64_t)snapshot->events.length);
    tl_json_add_int(json, "lost_events", (int64_t)snapshot->n_lost_events);
    tl_json_add_int(json, "start_ns", snapshot->range.start_ns);
    tl_json_add_int(json, "end_ns", snapshot->range.end_ns);
    tl_json_add_int(json, "duration_ns", tl_range_length(snapshot->range));
    tl_json_add_int(json, "cpus", snapshot->n_cpus);
    tl_json_add_int(json, "gaps", (int64_t)tl_spans_get_length(&snapshot->losses));
    tl_json_open(json, "properties", '{');
    for (size_t i = 0; i < snapshot->n_properties; i++)
        tl_json_add_string(json, snapshot->properties[i].key, snapshot->properties[i].value);
    tl_json_close(json, '}');

    tl_json_open(json, "warnings", '[');
    for (size_t i = 0; i < snapshot->n_warnings; i++) {
        const TlWarning *warning = &snapshot->warnings[i];
        tl_json_open(json, NULL, '{');
        tl_json_add_string(json, "message", warning->message);
        tl_json_add_int(json, "count", (int64_t)warning->count);
        if (warning->first.unit != TL_PLACE_NONE)
            tl_json_add_int(json, warning->first.unit == TL_PLACE_BYTE ? "first_byte" : "first_line",
                            (int64_t)warning->first.number);
        tl_json_close(json, '}');
    }
    tl_json_close(json, ']');
}

static void write_info(TlCommand *command)
{
    const TlSnapshot *snapshot = command->snapshot;
    if (command->output.style == TL_STYLE_JSON)
        write_json_info(&command->output.json, snapshot);
    if (command->output.style != TL_STYLE_TEXT)
        return;
    g_autoptr(TlTable) summary = tl_report_summary(command->query, tl_registry_get_title(snapshot->format));
    tl_output_write_table(&command->output, NULL, NULL, summary);
    for (size_t i = 0; i < snapshot->n_offers; i++) {
        g_autofree char *offer = g_strdup_printf("%s (--%s)", snapshot->offers[i].message, snapshot->offers[i].option);
        tl_output_say_remark(&command->output, offer);
    }
}

static void write_json_moments(TlJson *json, const GArray *moments)
{
    tl_json_open(json, "worst_moments", '[');
    for (guint i = 0; i < moments->len; i++) {
        const TlMoment *moment = &g_array_index(moments, TlMoment, i);
        g_autofree char *name = g_filename_display_name(moment->path);
        tl_json_open(json, NULL, '{');
        tl_json_add_string(json, "text", moment->text);
        tl_json_add_int(json, "time_ns", moment->time_ns);
        tl_json_add_int(json, "count", (int64_t)moment->count);
        tl_json_add_string(json, "file", name);
        tl_json_close(json, '}');
    }
    tl_json_close(json, ']');
}

/* Those that are stored with a capture in which triggers fired. */
static void write_moments(TlCommand *command)
{
    g_autoptr(GArray) moments = tl_moments_load(command->path, command->options);
    if (command->output.style == TL_STYLE_JSON && moments->len > 0)
        write_json_moments(&command->output.json, moments);
    for (guint i = 0; command->output.style == TL_STYLE_TEXT && i < moments->len; i++) {
        const TlMoment *moment = &g_array_index(moments, TlMoment, i);
        g_autofree char *name = g_filename_display_name(moment->path);
        g_autofree char *text = tl_moment_dup_text(moment, name);
        g_autofree char *line = g_strdup_printf(_("worst: %s"), text);
        tl_output_say(&command->output, line);
    }
}

bool tl_command_info(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    tl_output_begin_document(&command->output);
    write_info(command);
    write_moments(command);
    tl_output_end_document(&command->output);
    return true;
}

/* A command that writes reports of one group. */
typedef struct {
    const TlReport *reports;
    const char *list_help;   /* untranslated; NULL if there is no --list */
    const char *defaults[3]; /* by style: the keys of those that it writes without --list */
    bool is_overview;        /* it begins as "info" does, and passes over empty lists in silence */
} Group;

static const TlReport *find_report(const Group *group, const char *key)
{
    for (const TlReport *report = group->reports; report->key != NULL; report++)
        if (strcmp(report->key, key) == 0)
            return report;
    return NULL;
}

/* What several tables have to say is said once. */
static void write_report(TlCommand *command, const TlReport *report, bool explains_emptiness, GHashTable *said)
{
    g_autoptr(TlTable) table = report->make(command->query);
    if (command->output.style == TL_STYLE_TEXT)
        tl_table_sort_by_rank(table);
    tl_output_write_table(&command->output, report->key, report->title != NULL ? _(report->title) : NULL, table);
    const char *note = table->length > 0 ? table->remark : explains_emptiness ? table->empty_text : NULL;
    if (note == NULL || !g_hash_table_add(said, g_strdup(note)))
        return;
    if (table->length > 0)
        tl_output_say(&command->output, note);
    else if (command->output.style == TL_STYLE_TEXT)
        tl_output_say_remark(&command->output, note);
    else
        tl_print_notice("%s", note);
}

static bool run_group(TlCommand *command, const Group *group, GError **error)
{
    TlOutput *output = &command->output;
    g_autofree char *only = NULL;
    const GOptionEntry entries[] = {
        { "list", 0, 0, G_OPTION_ARG_STRING, &only, group->list_help, N_("NAME") },
        { NULL },
    };
    if (!tl_command_parse(command, group->list_help != NULL ? entries : NULL, error))
        return false;
    if (only != NULL && find_report(group, only) == NULL)
        return tl_usage_error(error, _("There is no list named “%s”."), only);
    if (!tl_command_load(command, error))
        return false;

    tl_output_begin_document(output);
    if (group->is_overview)
        write_info(command);
    if (output->style == TL_STYLE_JSON) {
        tl_json_add_int(&output->json, "from_ns", command->query->range.start_ns);
        tl_json_add_int(&output->json, "to_ns", command->query->range.end_ns);
    }
    g_auto(GStrv) keys = g_strsplit(only != NULL ? only : group->defaults[output->style], " ", -1);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **key = keys; *key != NULL; key++)
        write_report(command, find_report(group, *key), !group->is_overview, said);
    tl_output_end_document(output);
    return true;
}

bool tl_command_stats(TlCommand *command, GError **error)
{
    const char *usual = "tasks isrs regions counters cpu_times";
    const Group group = {
        tl_statistics_reports,
        N_("Only one list: tasks (the default for CSV), isrs, regions, counters, cpu_times, cpu_shares or last_states"),
        { [TL_STYLE_TEXT] = usual, [TL_STYLE_CSV] = "tasks", [TL_STYLE_JSON] = usual },
        .is_overview = true,
    };
    return run_group(command, &group, error);
}

bool tl_command_objects(TlCommand *command, GError **error)
{
    const Group group = { tl_object_reports, NULL, { "objects", "objects", "objects" } };
    return run_group(command, &group, error);
}

bool tl_command_memory(TlCommand *command, GError **error)
{
    const Group group = {
        tl_memory_reports,
        N_("Only one list: heaps (the default for CSV), heap_users, blocks or stacks"),
        { [TL_STYLE_TEXT] = "heap_users blocks stacks",
          [TL_STYLE_CSV] = "heaps",
          [TL_STYLE_JSON] = "heaps heap_users stacks" },
    };
    return run_group(command, &group, error);
}
