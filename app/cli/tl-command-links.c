/* The command "links". */
#include "tl-command.h"

#include <glib/gi18n.h>

static void add_cells(TlTable *table, const TlSnapshot *snapshot, const TlSpan *link)
{
    int64_t send_ns = link->reversed ? link->end_ns : link->start_ns;
    int64_t receive_ns = link->reversed ? link->start_ns : link->end_ns;
    tl_table_add_text(table, "from", _("From"), snapshot->entities[link->from].name);
    tl_table_add_text(table, "to", _("To"), snapshot->entities[link->to].name);
    tl_table_add_time(table, "send_ns", "offset_ns", _("Sent"), snapshot, send_ns);
    tl_table_add_time(table, "recv_ns", "recv_offset_ns", _("Received"), snapshot, receive_ns);
    tl_table_add_duration(table, "duration_ns", _("Duration"), receive_ns - send_ns);
    tl_table_add_int_if(table, "tag", _("Tag"), link->value != TL_FLOW_UNKNOWN, link->value);
    tl_table_add_int_if(table, "bytes", _("Bytes"), link->detail != TL_FLOW_UNKNOWN, link->detail);
}

bool tl_command_links(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error) || !tl_command_load(command, error))
        return false;

    const TlSnapshot *snapshot = command->snapshot;
    size_t length = tl_spans_get_length(&snapshot->flows);
    if (length == 0 && !(snapshot->facts & TL_FACT_FLOWS))
        tl_print_notice(_("This trace does not record messages between tasks."));

    g_autoptr(TlTable) table = tl_table_new(&command->output, NULL, NULL);
    add_cells(table, snapshot, &(TlSpan){ snapshot->range.start_ns, snapshot->range.start_ns });
    tl_table_discard_row(table);
    for (size_t i = 0; command->output.error == 0 && (i = tl_spans_find(&snapshot->flows, i, command->range)) < length;
         i++) {
        const TlSpan *link = tl_spans_get(&snapshot->flows, i);
        if (tl_command_wants_task(command, link->from) || tl_command_wants_task(command, link->to)) {
            add_cells(table, snapshot, link);
            tl_table_end_row(table);
        }
    }
    return true;
}
