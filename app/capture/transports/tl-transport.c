#include "tl-transports.h"

/* Any text may be a device's path, so the serial transport comes last. */
static const TlTransport *const transports[] = { &tl_tcp_transport, &tl_openocd_transport, &tl_jlink_transport,
                                                 &tl_serial_transport, NULL };

const TlTransport *const *tl_transport_list(void)
{
    return transports;
}

const TlTransport *tl_transport_find(const char *name)
{
    const TlTransport *const *each = transports;
    while (*each != NULL && !g_str_equal((*each)->name, name))
        each++;
    return *each;
}

const TlTransport *tl_transport_for_address(const char *address)
{
    const TlTransport *const *each = transports;
    while (each[1] != NULL && ((*each)->claims == NULL || !(*each)->claims(address)))
        each++;
    return *each;
}

bool tl_flow_control_from_name(const char *name, TlFlowControl *flow)
{
    static const char *const names[] = {
        [TL_FLOW_CONTROL_NONE] = "none", [TL_FLOW_CONTROL_HARDWARE] = "rts-cts", [TL_FLOW_CONTROL_SOFTWARE] = "xon-xoff"
    };
    for (TlFlowControl each = 0; each < G_N_ELEMENTS(names); each++) {
        if (g_str_equal(name, names[each])) {
            *flow = each;
            return true;
        }
    }
    return false;
}
