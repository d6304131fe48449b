#include "tl-inhibitor.h"

#include <gio/gio.h>
#include <gio/gunixfdlist.h>

/* The caller and the thread each hold a reference, so an answer that comes too late is let go at once. */
struct TlInhibitor {
    char *reason;
    GUnixFDList *lock;
};

static void *ask_logind(void *data)
{
    g_autoptr(TlInhibitor) self = data;
    g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
    if (bus == NULL)
        return NULL;
    g_dbus_connection_set_exit_on_close(bus, FALSE);
    g_autoptr(GVariant) answer = g_dbus_connection_call_with_unix_fd_list_sync(
        bus, "org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager", "Inhibit",
        g_variant_new("(ssss)", "sleep", "Tracelane", self->reason, "block"), G_VARIANT_TYPE("(h)"),
        G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, &self->lock, NULL, NULL);
    return NULL;
}

TlInhibitor *tl_inhibitor_new(const char *reason)
{
    TlInhibitor *self = g_atomic_rc_box_new0(TlInhibitor);
    self->reason = g_strdup(reason);
    g_thread_unref(g_thread_new("inhibitor", ask_logind, g_atomic_rc_box_acquire(self)));
    return self;
}

static void clear(void *data)
{
    TlInhibitor *self = data;
    g_free(self->reason);
    g_clear_object(&self->lock);
}

void tl_inhibitor_free(TlInhibitor *self)
{
    g_atomic_rc_box_release_full(self, clear);
}
