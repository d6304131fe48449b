/* The command "ports". */
#include "tl-command.h"

#include "tl-ports.h"

#include <glib/gi18n.h>

static void add_cells(TlTable *table, const TlPort *port)
{
    g_autofree char *device = g_filename_display_name(port->device);
    g_autofree char *usb_id = port->is_usb ? g_strdup_printf("%04x:%04x", port->vendor_id, port->product_id) : NULL;
    tl_table_add_text(table, "device", _("Device"), device);
    tl_table_add_text(table, "product", _("Product"), port->is_usb ? port->product : NULL);
    tl_table_add_text(table, "manufacturer", _("Manufacturer"), port->is_usb ? port->manufacturer : NULL);
    tl_table_add_text(table, "serial_number", _("Serial Number"), port->is_usb ? port->serial_number : NULL);
    tl_table_add_text(table, "usb_id", _("USB Id"), usb_id);
    tl_table_add_text(table, "interface", _("Interface"), port->is_usb ? port->interface : NULL);
}

static void write_ports(TlCommand *command, const GPtrArray *ports)
{
    g_autoptr(TlTable) table = tl_table_new(&command->output, "ports", NULL);
    add_cells(table, &(TlPort){ .device = (char *)"" });
    tl_table_discard_row(table);
    for (size_t i = 0; i < ports->len; i++) {
        add_cells(table, ports->pdata[i]);
        tl_table_end_row(table);
    }
}

bool tl_command_ports(TlCommand *command, GError **error)
{
    if (!tl_command_parse(command, NULL, error))
        return false;
    g_autoptr(GPtrArray) ports = tl_ports_list();
    if (ports->len == 0)
        tl_print_notice(
            _("There are no serial ports. Plug a board in; pseudo-terminals work too, but are not listed."));
    tl_command_begin_document(command);
    write_ports(command, ports);
    tl_command_end_document(command);
    return true;
}
