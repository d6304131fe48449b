/* The command "state". */
#include "tl-command.h"

#include <glib/gi18n.h>

static void write_instant(TlCommand *command, int64_t time_ns)
{
    TlOutput *output = &command->output;
    int64_t offset_ns = time_ns - command->snapshot->range.start_ns;
    g_autofree char *of_tasks = g_strdup_printf(_("Tasks at %s"), tl_duration_format_exact(offset_ns).text);
    g_autofree char *of_cpus = g_strdup_printf(_("CPUs at %s"), tl_duration_format_exact(offset_ns).text);
    g_autoptr(TlTable) tasks = tl_report_states(command->query, &time_ns, 1, TL_ENTITY_TASK);
    g_autoptr(TlTable) cpus = tl_report_states(command->query, &time_ns, 1, TL_ENTITY_CPU);
    if (output->style == TL_STYLE_JSON) {
        tl_json_open(&output->json, NULL, '{');
        tl_json_add_int(&output->json, "time_ns", time_ns);
        tl_json_add_int(&output->json, "offset_ns", offset_ns);
    }
    tl_output_write_table(output, "tasks", of_tasks, tasks);
    tl_output_write_table(output, "cpus", of_cpus, cpus);
    if (output->style == TL_STYLE_JSON)
        tl_json_close(&output->json, '}');
}

static void write_instants(TlCommand *command, char **times)
{
    TlOutput *output = &command->output;
    size_t n_times = g_strv_length(times);
    g_autofree int64_t *times_ns = g_new0(int64_t, n_times);
    for (size_t i = 0; i < n_times; i++) {
        tl_command_parse_time(command, times[i], &times_ns[i], NULL);
        g_autoptr(GError) outside = NULL;
        if (!tl_command_check_time(command, times[i], times_ns[i], &outside))
            tl_print_notice(_("warning: %s"), outside->message);
    }
    if (output->style == TL_STYLE_CSV) {
        g_autoptr(TlTable) table = tl_report_states(command->query, times_ns, n_times, TL_ENTITY_NONE);
        tl_output_write_table(output, NULL, NULL, table);
        return;
    }
    if (output->style == TL_STYLE_JSON)
        tl_json_open(&output->json, "instants", '[');
    for (size_t i = 0; i < n_times; i++)
        write_instant(command, times_ns[i]);
    if (output->style == TL_STYLE_JSON)
        tl_json_close(&output->json, ']');
}

static bool check_tasks(const TlCommand *command, GError **error)
{
    const TlSnapshot *snapshot = command->snapshot;
    for (TlEntityId id = 1; command->query->tasks != NULL && id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_INTERRUPT && tl_query_wants_task(command->query, id))
            return tl_usage_error(error,
                                  _("“%s” is an interrupt, and “state” lists only tasks and CPUs. The command "
                                    "“intervals” shows when it ran."),
                                  snapshot->entities[id].name);
    return true;
}

bool tl_command_state(TlCommand *command, GError **error)
{
    g_auto(GStrv) times = NULL;
    const GOptionEntry entries[] = {
        { "at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &times, N_("The time, such as 1.5s or @1200; may be repeated"),
          N_("TIME") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    if (times == NULL)
        return tl_usage_error(error, _("Give a time with --at."));
    for (char **text = times; *text != NULL; text++)
        if (!tl_command_parse_time(command, *text, &(int64_t){ 0 }, error))
            return false;
    if (!tl_command_load(command, error) || !check_tasks(command, error))
        return false;

    tl_output_begin_document(&command->output);
    write_instants(command, times);
    tl_output_end_document(&command->output);
    return true;
}
