#include "tl-inhibitor.h"

enum {
    ANSWER_MS = 2000,
};

GUnixFDList *tl_inhibit_sleep(const char *reason)
{
    g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
    if (bus == NULL)
        return NULL;
    g_dbus_connection_set_exit_on_close(bus, FALSE);
    GUnixFDList *lock = NULL;
    g_autoptr(GVariant) answer = g_dbus_connection_call_with_unix_fd_list_sync(
        bus, "org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager", "Inhibit",
        g_variant_new("(ssss)", "sleep", "Tracelane", reason, "block"), G_VARIANT_TYPE("(h)"),
        G_DBUS_CALL_FLAGS_NO_AUTO_START, ANSWER_MS, NULL, &lock, NULL, NULL);
    return lock;
}
