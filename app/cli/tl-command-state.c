/* The command "state". */
#include "tl-command.h"

#include <glib/gi18n.h>

typedef struct {
    TlCommand *command;
    GArray *cpus, *tasks;
    int64_t time_ns;
} Instant;

/* A series goes on beyond both ends of its trace, but nothing is known there. */
static TlInterval get_interval(const Instant *instant, TlEntityId id)
{
    const TlSnapshot *snapshot = instant->command->snapshot;
    if (instant->time_ns < snapshot->range.start_ns || instant->time_ns > snapshot->range.end_ns)
        return (TlInterval){ .state = TL_STATE_NONE };
    return tl_series_at(&snapshot->entities[id].series, instant->time_ns);
}

static void add_row(const Instant *instant, TlTable *table, TlEntityId id)
{
    const TlSnapshot *snapshot = instant->command->snapshot;
    const TlEntity *entity = &snapshot->entities[id];
    TlInterval interval = get_interval(instant, id);
    bool is_cpu = entity->kind == TL_ENTITY_CPU;
    bool is_flat = instant->command->output.style == TL_STYLE_CSV;
    TlEntityId cpu = id;
    if (!is_cpu)
        cpu = tl_state_is_busy(interval.state) ? tl_snapshot_find_cpu_of(snapshot, id, instant->time_ns) : TL_NO_ENTITY;

    if (is_flat) {
        tl_table_add_time(table, "time_ns", "offset_ns", NULL, snapshot, instant->time_ns);
        tl_table_add_text(table, "kind", NULL, is_cpu ? "cpu" : "task");
    }
    tl_table_add_text(table, "name", is_cpu ? _("CPU") : _("Task"), entity->name);
    if (is_flat || !is_cpu)
        tl_table_add_text(table, "id", _("Id"), entity->id);
    tl_table_add_text(table, "state", NULL, tl_state_get_key(interval.state));
    tl_table_add_text(table, NULL, _("State"), tl_state_get_label(interval.state));
    tl_table_add_int_if(table, "cpu", is_cpu ? NULL : _("CPU"), cpu != TL_NO_ENTITY, snapshot->entities[cpu].number);
    if (is_flat || is_cpu)
        tl_table_add_text(table, "holder", _("Held By"),
                          interval.value ? snapshot->entities[interval.value].name : NULL);
    tl_table_end_row(table);
}

static void add_rows(const Instant *instant, TlTable *table, const GArray *ids)
{
    for (size_t i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        if (ids == instant->cpus || tl_command_wants_task(instant->command, id))
            add_row(instant, table, id);
    }
}

static void write_list(const Instant *instant, const char *key, const char *heading, const GArray *ids)
{
    g_autoptr(TlTable) table = tl_table_new(&instant->command->output, key, heading);
    add_rows(instant, table, ids);
}

static void write_instant(const Instant *instant)
{
    TlOutput *output = &instant->command->output;
    int64_t offset_ns = instant->time_ns - instant->command->snapshot->range.start_ns;
    g_autofree char *tasks = g_strdup_printf(_("Tasks at %s"), tl_duration_format_exact(offset_ns).text);
    g_autofree char *cpus = g_strdup_printf(_("CPUs at %s"), tl_duration_format_exact(offset_ns).text);
    if (output->style == TL_STYLE_JSON) {
        tl_json_open(&output->json, NULL, '{');
        tl_json_add_int(&output->json, "time_ns", instant->time_ns);
        tl_json_add_int(&output->json, "offset_ns", offset_ns);
    }
    write_list(instant, "tasks", tasks, instant->tasks);
    write_list(instant, "cpus", cpus, instant->cpus);
    if (output->style == TL_STYLE_JSON)
        tl_json_close(&output->json, '}');
}

static void write_instants(TlCommand *command, char **times)
{
    g_autoptr(GArray) cpus = tl_snapshot_list(command->snapshot, TL_ENTITY_CPU);
    g_autoptr(GArray) tasks = tl_snapshot_list(command->snapshot, TL_ENTITY_TASK);
    Instant instant = { command, cpus, tasks, 0 };
    /* In JSON this is the array that holds the instants; in CSV it takes the rows of all. */
    g_autoptr(TlTable) table = tl_table_new(&command->output, "instants", NULL);
    for (; *times != NULL; times++) {
        tl_command_parse_time(command, *times, &instant.time_ns, NULL);
        g_autoptr(GError) outside = NULL;
        if (!tl_command_check_time(command, *times, instant.time_ns, &outside))
            tl_print_notice(_("warning: %s"), outside->message);
        if (command->output.style == TL_STYLE_CSV) {
            add_rows(&instant, table, tasks);
            add_rows(&instant, table, cpus);
        } else {
            write_instant(&instant);
        }
    }
}

static bool check_tasks(const TlCommand *command, GError **error)
{
    const TlSnapshot *snapshot = command->snapshot;
    for (TlEntityId id = 1; command->tasks != NULL && id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == TL_ENTITY_INTERRUPT && tl_command_wants_task(command, id))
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

    tl_command_begin_document(command);
    write_instants(command, times);
    tl_command_end_document(command);
    return true;
}
