/* The serial ports of this computer, with what their USB devices say about themselves. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The texts are valid UTF-8, and "" where the device gives none. */
typedef struct {
    char *device;
    char *product, *manufacturer, *serial_number;
    char *interface; /* which of its device's ports it is, such as "1.2": the configuration and the interface */
    int vendor_id, product_id;
    bool is_usb;
    bool
        has_twin; /* another board that is just the same was plugged in too. Only tl_port_new_if_usb() finds that out */
} TlPort;

/* Returns: (transfer full): TlPort, USB ones first. Listing opens the old kind of port to see if it is real, so call it
 * when something has changed, not on a timer. Pseudo-terminals are never listed. */
GPtrArray *tl_ports_list(void);

/* Returns: (transfer full): the USB port at @device, or NULL if that is none. */
TlPort *tl_port_new_if_usb(const char *device);
void tl_port_free(TlPort *self);

/* The port of @ports that is the same port of the same board as @self, whatever it is called now. Among boards that
 * cannot be told apart, only the same device name will do. */
const TlPort *tl_port_find_again(const TlPort *self, const GPtrArray *ports);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPort, tl_port_free)
