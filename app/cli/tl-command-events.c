/* The command "events". */
#include "tl-command.h"

#include "tl-event-search.h"

#include <glib/gi18n.h>

static const char *get_name(const TlSnapshot *snapshot, TlEntityId id)
{
    return id != TL_NO_ENTITY ? snapshot->entities[id].name : NULL;
}

static void add_cells(TlTable *table, const TlSnapshot *snapshot, const TlEvent *event, const char *text)
{
    bool is_message = event->kind == TL_EVENT_MESSAGE;
    tl_table_add_time(table, "time_ns", "offset_ns", _("Time"), snapshot, event->time_ns);
    tl_table_add_int_if(table, "cpu", _("CPU"), event->cpu != TL_NO_ENTITY, snapshot->entities[event->cpu].number);
    tl_table_add_text(table, "task", _("Task"), get_name(snapshot, event->task));
    tl_table_add_text(table, "event", _("Event"), tl_snapshot_get_event_type(snapshot, event)->name);
    tl_table_add_text(table, "kind", NULL, tl_event_kind_get_key(event->kind));
    tl_table_add_text(table, "object", NULL, is_message ? NULL : get_name(snapshot, event->object));
    tl_table_add_text(table, "channel", _("Channel"), is_message ? get_name(snapshot, event->object) : NULL);
    tl_table_add_text(table, "text", _("Text"), text);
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

    const TlSnapshot *snapshot = command->snapshot;
    g_autofree char *wanted = match != NULL ? g_utf8_make_valid(match, -1) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(TlTable) table = tl_table_new(&command->output, NULL, NULL);
    add_cells(table, snapshot, &(TlEvent){ 0 }, "");
    tl_table_discard_row(table);

    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, command->range.start_ns));
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        if (event->time_ns > command->range.end_ns || command->output.error != 0)
            break;
        if ((only_messages && event->kind != TL_EVENT_MESSAGE) ||
            !(tl_command_wants_task(command, event->task) || tl_command_wants_task(command, event->object)))
            continue;
        tl_snapshot_describe_event(snapshot, event, g_string_truncate(text, 0));
        if (wanted == NULL || tl_event_holds_text(snapshot, event, text->str, wanted)) {
            add_cells(table, snapshot, event, text->str);
            tl_table_end_row(table);
        }
    }
    return true;
}
