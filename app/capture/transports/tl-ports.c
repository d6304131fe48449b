#include "tl-ports.h"

#include "tl-text.h"

#include <libserialport.h>
#include <string.h>

static char *dup_valid(const char *text)
{
    return g_strstrip(g_utf8_make_valid(text != NULL ? text : "", -1));
}

/* Linux puts a port at ".../1-4:1.2/tty/ttyACM0" or ".../1-4:1.2/ttyUSB0/tty/ttyUSB0", where "1-4" is the socket and
 * "1.2" the interface. An adapter of the second kind may have several ports on one interface, and numbers them. */
static char *dup_interface(const char *device)
{
    g_autofree char *name = g_path_get_basename(device);
    g_autofree char *entry = g_build_filename("/sys/class/tty", name, NULL);
    g_autofree char *target = g_file_read_link(entry, NULL);
    g_auto(GStrv) steps = g_strsplit(target != NULL ? target : "", "/", -1);
    guint n_steps = g_strv_length(steps);
    while (n_steps > 0 && (g_str_equal(steps[n_steps - 1], name) || g_str_equal(steps[n_steps - 1], "tty")))
        n_steps--;
    const char *folder = n_steps > 0 ? steps[n_steps - 1] : "";
    const char *colon = strrchr(folder, ':');

    g_autofree char *number_path = g_build_filename(entry, "device", "port_number", NULL);
    g_autofree char *number = NULL;
    bool is_further = g_file_get_contents(number_path, &number, NULL, NULL) && !g_str_equal(g_strstrip(number), "0");
    g_autofree char *interface = g_strjoin("/", colon != NULL ? colon + 1 : folder, is_further ? number : NULL, NULL);
    return dup_valid(interface);
}

static TlPort *port_new(struct sp_port *port)
{
    TlPort *self = g_new0(TlPort, 1);
    self->device = g_strdup(sp_get_port_name(port));
    self->is_usb = sp_get_port_usb_vid_pid(port, &self->vendor_id, &self->product_id) == SP_OK;
    self->product = dup_valid(sp_get_port_usb_product(port));
    self->manufacturer = dup_valid(sp_get_port_usb_manufacturer(port));
    self->serial_number = dup_valid(sp_get_port_usb_serial(port));
    self->interface = self->is_usb ? dup_interface(self->device) : g_strdup("");
    return self;
}

void tl_port_free(TlPort *self)
{
    g_free(self->device);
    g_free(self->product);
    g_free(self->manufacturer);
    g_free(self->serial_number);
    g_free(self->interface);
    g_free(self);
}

static int compare_ports(const void *a, const void *b)
{
    const TlPort *first = *(const TlPort *const *)a;
    const TlPort *second = *(const TlPort *const *)b;
    return first->is_usb != second->is_usb ? second->is_usb - first->is_usb
                                           : tl_text_compare_naturally(first->device, second->device);
}

GPtrArray *tl_ports_list(void)
{
    GPtrArray *ports = g_ptr_array_new_with_free_func((GDestroyNotify)tl_port_free);
    struct sp_port **list;
    if (sp_list_ports(&list) != SP_OK)
        return ports;
    for (size_t i = 0; list[i] != NULL; i++)
        g_ptr_array_add(ports, port_new(list[i]));
    sp_free_port_list(list);
    g_ptr_array_sort(ports, compare_ports);
    return ports;
}

static bool is_alike(const TlPort *self, const TlPort *port)
{
    return port->is_usb && port->vendor_id == self->vendor_id && port->product_id == self->product_id &&
           strcmp(port->serial_number, self->serial_number) == 0 && strcmp(port->interface, self->interface) == 0;
}

TlPort *tl_port_new_if_usb(const char *device)
{
    struct sp_port *port;
    if (sp_get_port_by_name(device, &port) != SP_OK)
        return NULL;
    g_autoptr(TlPort) self = port_new(port);
    sp_free_port(port);
    if (!self->is_usb)
        return NULL;
    g_autoptr(GPtrArray) ports = tl_ports_list();
    for (size_t i = 0; i < ports->len; i++) {
        const TlPort *other = ports->pdata[i];
        self->has_twin |= is_alike(self, other) && strcmp(other->device, self->device) != 0;
    }
    return g_steal_pointer(&self);
}

const TlPort *tl_port_find_again(const TlPort *self, const GPtrArray *ports)
{
    const TlPort *found = NULL;
    size_t n_alike = 0;
    for (size_t i = 0; i < ports->len; i++) {
        const TlPort *port = ports->pdata[i];
        if (!is_alike(self, port))
            continue;
        if (strcmp(port->device, self->device) == 0)
            return port;
        found = port;
        n_alike++;
    }
    return n_alike == 1 && !self->has_twin ? found : NULL;
}
