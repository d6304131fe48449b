/* The command "ports". */
#include "tl-command.h"

#include "tl-ports.h"

#include <glib/gi18n.h>

static void fill_port(TlTable *table, const void *item)
{
    const TlPort *port = item;
    const char *device = tl_table_hold(table, g_filename_display_name(port->device != NULL ? port->device : ""));
    const char *usb_id =
        port->is_usb ? tl_table_hold(table, g_strdup_printf("%04x:%04x", port->vendor_id, port->product_id)) : NULL;
    tl_table_add_text(table, "device", _("Device"), device);
    tl_table_add_text(table, "product", _("Product"), port->is_usb ? port->product : NULL);
    tl_table_add_text(table, "manufacturer", _("Manufacturer"), port->is_usb ? port->manufacturer : NULL);
    tl_table_add_text(table, "serial_number", _("Serial Number"), port->is_usb ? port->serial_number : NULL);
    tl_table_add_text(table, "usb_id", _("USB Id"), usb_id);
    tl_table_add_text(table, "interface", _("Interface"), port->is_usb ? port->interface : NULL);
}

bool tl_command_ports(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error))
        return false;
    g_autoptr(GPtrArray) ports = tl_ports_list();
    if (ports->len == 0)
        tl_print_notice(
            _("There are no serial ports. Plug a board in; pseudo-terminals work too, but are not listed."));
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(TlPort));
    for (guint i = 0; i < ports->len; i++)
        g_array_append_vals(rows, ports->pdata[i], 1);
    g_autoptr(TlTable) table = tl_table_new(NULL, fill_port, NULL, rows);
    tl_output_begin_document(&command->output);
    tl_output_write_table(&command->output, "ports", NULL, table);
    tl_output_end_document(&command->output);
    return true;
}
