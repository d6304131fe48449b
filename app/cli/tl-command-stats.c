/* The commands "info" and "stats", which begin alike. */
#include "tl-command.h"

#include "tl-registry.h"
#include "tl-stats.h"
#include "tl-text.h"

#include <glib/gi18n.h>
#include <inttypes.h>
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

static void write_fact(GString *out, const char *label, const char *value)
{
    enum {
        LABEL_WIDTH = 14
    };
    g_string_append_printf(out, "%s%*s", label, (int)MAX(LABEL_WIDTH - g_utf8_strlen(label, -1), 1), "");
    tl_text_append_printable(out, value);
    g_string_append_c(out, '\n');
}

static void write_count(GString *out, const char *label, uint64_t count)
{
    g_autofree char *digits = g_strdup_printf("%" PRIu64, count);
    write_fact(out, label, digits);
}

static void write_text_info(GString *out, const TlSnapshot *snapshot)
{
    g_autoptr(GArray) tasks = tl_snapshot_list(snapshot, TL_ENTITY_TASK);
    g_autofree char *start = g_strdup_printf("@%" PRId64, snapshot->range.start_ns);
    write_fact(out, _("Format"), tl_registry_get_title(snapshot->format));
    for (size_t i = 0; i < snapshot->n_properties; i++)
        write_fact(out, snapshot->properties[i].label, snapshot->properties[i].value);
    write_fact(out, _("Start"), start);
    write_fact(out, _("Duration"), tl_duration_format_exact(tl_range_length(snapshot->range)).text);
    write_count(out, _("Events"), snapshot->events.length);
    if (snapshot->facts & TL_FACT_LOSSES)
        write_count(out, _("Lost events"), snapshot->n_lost_events);
    else
        write_fact(out, _("Lost events"), _("not recorded"));
    if (snapshot->n_cpus > 0)
        write_count(out, _("CPUs"), snapshot->n_cpus);
    else
        write_fact(out, _("CPUs"), _("not recorded"));
    write_count(out, _("Tasks"), tasks->len);
    write_count(out, _("Warnings"), snapshot->n_warnings);
    for (size_t i = 0; i < snapshot->n_offers; i++)
        g_string_append_printf(out, "\n%s (--%s)\n", snapshot->offers[i].message, snapshot->offers[i].option);
}

static void write_info(TlCommand *command)
{
    if (command->output.style == TL_STYLE_JSON)
        write_json_info(&command->output.json, command->snapshot);
    else if (command->output.style == TL_STYLE_TEXT)
        write_text_info(command->output.json.out, command->snapshot);
}

bool tl_command_info(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;
    tl_command_begin_document(command);
    write_info(command);
    tl_command_end_document(command);
    return true;
}

static void show_load(TlTable *table, TlBusyShare load)
{
    tl_table_add_figure(table, NULL, _("Load"), true, 0, tl_busy_share_format(load).text);
}

/* These come last, so that the columns of CSV stay where they were. */
static void add_load(TlTable *table, TlBusyShare load)
{
    tl_table_add_int_if(table, "load_ppb", NULL, load.known_ns > 0, tl_share_of(load.busy_ns, load.known_ns));
    tl_table_add_int(table, "known_ppb", NULL, tl_share_of(load.known_ns, load.whole_ns));
}

static void add_state_times(TlTable *table, const TlStats *stats, const TlStateStats *row, bool (*applies)(TlState))
{
    const TlStateTimes *times = &row->times;
    TlBusyShare load = tl_coverage_get_load(&stats->coverage, row->entity);
    show_load(table, load);
    static const char *keys[TL_N_STATES], *labels[TL_N_STATES]; /* looked up once, not for each of thousands of rows */
    for (TlState state = 0; state < TL_N_STATES; state++) {
        if (keys[state] == NULL) {
            g_autofree char *key = g_strconcat(tl_state_get_key(state), "_ns", NULL);
            keys[state] = g_intern_string(key);
            labels[state] = tl_state_get_label(state);
        }
        if (applies(state))
            tl_table_add_duration(table, keys[state], labels[state], times->ns[state]);
    }
    add_load(table, load);
}

static void add_task(TlTable *table, const TlSnapshot *snapshot, const TlStats *stats, const void *item)
{
    const TlStateStats *row = item;
    const TlEntity *task = &snapshot->entities[row->entity];
    tl_table_add_text(table, "name", _("Name"), task->name);
    tl_table_add_text(table, "id", _("Id"), task->id);
    tl_table_add_int(table, "index", NULL, row->entity);
    tl_table_add_text(table, "process", _("Process"), task->parent ? snapshot->entities[task->parent].name : NULL);
    tl_table_add_int_if(table, "priority", _("Priority"), task->flags & TL_ENTITY_HAS_PRIORITY, task->priority);
    add_state_times(table, stats, row, tl_state_applies_to_tasks);
}

static void add_cpu(TlTable *table, const TlSnapshot *snapshot, const TlStats *stats, const void *item)
{
    const TlStateStats *row = item;
    tl_table_add_int(table, "cpu", NULL, snapshot->entities[row->entity].number);
    tl_table_add_text(table, "name", _("Name"), snapshot->entities[row->entity].name);
    add_state_times(table, stats, row, tl_state_applies_to_cpus);
}

static void add_interrupt(TlTable *table, const TlSnapshot *snapshot, const TlStats *stats, const void *item)
{
    const TlCallStats *row = item;
    tl_table_add_text(table, "name", _("Name"), snapshot->entities[row->entity].name);
    tl_table_add_text(table, "id", _("Id"), snapshot->entities[row->entity].id);
    tl_table_add_int(table, "count", _("Count"), (int64_t)row->count);
    TlBusyShare load = tl_coverage_get_load(&stats->coverage, row->entity);
    show_load(table, load);
    tl_table_add_duration(table, "running_ns", C_("time spent so", "Running"), row->total_ns);
    add_load(table, load);
}

static void add_region(TlTable *table, const TlSnapshot *snapshot, const TlStats *stats G_GNUC_UNUSED, const void *item)
{
    const TlCallStats *row = item;
    tl_table_add_text(table, "name", _("Name"), snapshot->entities[row->entity].name);
    tl_table_add_int(table, "count", _("Count"), (int64_t)row->count);
    tl_table_add_duration(table, "total_ns", _("Total"), row->total_ns);
}

static void add_counter(TlTable *table, const TlSnapshot *snapshot, const TlStats *stats G_GNUC_UNUSED,
                        const void *item)
{
    const TlCounterStats *row = item;
    const TlEntity *counter = &snapshot->entities[row->entity];
    tl_table_add_text(table, "name", _("Name"), counter->name);
    tl_table_add_text(table, "owner", _("Owner"), counter->parent ? snapshot->entities[counter->parent].name : NULL);
    tl_table_add_int(table, "samples", _("Samples"), (int64_t)row->n_samples);
    tl_table_add_value(table, "last", _("Last"), counter, row->last);
    tl_table_add_value(table, "min", _("Minimum"), counter, row->min);
    tl_table_add_value(table, "max", _("Maximum"), counter, row->max);
}

typedef struct {
    const char *key, *heading;
    size_t rows_offset;
    void (*add_row)(TlTable *table, const TlSnapshot *snapshot, const TlStats *stats, const void *item);
} List;

static const List lists[] = {
    { "tasks", N_("Tasks"), offsetof(TlStats, tasks), add_task },
    { "isrs", N_("Interrupts"), offsetof(TlStats, interrupts), add_interrupt },
    { "regions", N_("Regions"), offsetof(TlStats, regions), add_region },
    { "counters", N_("Counters"), offsetof(TlStats, counters), add_counter },
    { "cpu_times", N_("CPUs"), offsetof(TlStats, cpus), add_cpu },
};

static void write_list(TlCommand *command, const TlStats *stats, const List *list)
{
    GArray *rows = G_STRUCT_MEMBER(GArray *, stats, list->rows_offset);
    g_autofree void *blank = g_malloc0(g_array_get_element_size(rows));
    g_autoptr(TlTable) table = tl_table_new(&command->output, list->key, _(list->heading));
    list->add_row(table, command->snapshot, stats, blank);
    tl_table_discard_row(table);
    for (size_t i = 0; i < rows->len; i++) {
        list->add_row(table, command->snapshot, stats, rows->data + i * g_array_get_element_size(rows));
        tl_table_end_row(table);
    }
}

static const List *find_list(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (strcmp(lists[i].key, key) == 0)
            return &lists[i];
    return NULL;
}

static void write_range(TlCommand *command)
{
    TlRange range = command->range;
    if (command->output.style == TL_STYLE_JSON) {
        tl_json_add_int(&command->output.json, "from_ns", range.start_ns);
        tl_json_add_int(&command->output.json, "to_ns", range.end_ns);
    } else if (command->output.style == TL_STYLE_TEXT && (command->from != NULL || command->to != NULL)) {
        int64_t origin_ns = command->snapshot->range.start_ns;
        g_autofree char *text =
            g_strdup_printf(_("%s to %s"), tl_duration_format_exact(range.start_ns - origin_ns).text,
                            tl_duration_format_exact(range.end_ns - origin_ns).text);
        write_fact(command->output.json.out, _("Range"), text);
    }
}

bool tl_command_stats(TlCommand *command, GError **error)
{
    g_autofree char *only = NULL;
    const GOptionEntry entries[] = {
        { "list", 0, 0, G_OPTION_ARG_STRING, &only,
          N_("Only one list: tasks (the default for CSV), isrs, regions, counters or cpu_times"), N_("NAME") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    if (only == NULL && command->output.style == TL_STYLE_CSV)
        only = g_strdup(lists[0].key);
    if (only != NULL && find_list(only) == NULL)
        return tl_usage_error(error, _("There is no list named “%s”."), only);
    if (!tl_command_load(command, error))
        return false;

    g_autoptr(TlStats) stats = tl_stats_new(command->snapshot, command->range);
    tl_command_begin_document(command);
    write_info(command);
    write_range(command);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (only == NULL || find_list(only) == &lists[i])
            write_list(command, stats, &lists[i]);
    g_autofree char *remark = tl_coverage_dup_remark(&stats->coverage);
    if (remark != NULL) {
        tl_command_say(command, "");
        tl_command_say(command, remark);
    }
    tl_command_end_document(command);
    return true;
}
