/* The command "intervals". */
#include "tl-command.h"

#include <glib/gi18n.h>

static void add_cells(TlTable *table, const TlSnapshot *snapshot, const TlEntity *owner, unsigned state, TlRange range)
{
    tl_table_add_text(table, "task", _("Task"), owner->name);
    tl_table_add_text(table, "id", _("Id"), owner->id);
    tl_table_add_text(table, "state", NULL, tl_state_get_key(state));
    tl_table_add_text(table, NULL, _("State"), tl_state_get_label(state));
    tl_table_add_time(table, "start_ns", "offset_ns", _("Start"), snapshot, range.start_ns);
    tl_table_add_int(table, "end_ns", NULL, range.end_ns);
    tl_table_add_duration(table, "duration_ns", _("Duration"), tl_range_length(range));
}

static void add_rows(TlCommand *command, TlTable *table, const TlEntity *owner, const TlSeries *series)
{
    TlSeriesCursor cursor;
    const TlInterval *interval = &cursor.interval;
    tl_series_cursor_init(&cursor, series, command->range.start_ns);
    do {
        TlRange range = tl_range_clip((TlRange){ interval->start_ns, interval->end_ns }, command->range);
        if (interval->state != TL_STATE_NONE && tl_range_length(range) > 0) {
            add_cells(table, command->snapshot, owner, interval->state, range);
            tl_table_end_row(table);
        }
    } while (interval->end_ns < command->range.end_ns && command->output.error == 0 && tl_series_cursor_next(&cursor));
}

bool tl_command_intervals(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;

    const TlSnapshot *snapshot = command->snapshot;
    g_autoptr(TlTable) table = tl_table_new(&command->output, NULL, NULL);
    add_cells(table, snapshot, &snapshot->entities[TL_NO_ENTITY], TL_STATE_NONE, snapshot->range);
    tl_table_discard_row(table);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *entity = &snapshot->entities[id];
        if (entity->kind == TL_ENTITY_TASK && tl_command_wants_task(command, id))
            add_rows(command, table, entity, &entity->series);
        else if (entity->kind == TL_ENTITY_INTERRUPT_LANE && tl_command_wants_task(command, entity->parent))
            add_rows(command, table, &snapshot->entities[entity->parent], &entity->series);
    }
    return true;
}
