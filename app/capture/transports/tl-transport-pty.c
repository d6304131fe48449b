/* A pseudo-terminal, such as a simulator's. Once it is closed its name passes to some other program, so it is opened
 * again only through a symbolic link that has been made anew. */
#include "tl-transports.h"

#include "tl-tty.h"

#include <glib/gi18n.h>
#include <stdlib.h>

typedef struct {
    TlTty tty;
    struct stat name_status; /* of the address itself, when it was opened */
} Pty;

static bool open_terminal(Pty *self, GError **error)
{
    const char *address = self->tty.base.settings->address;
    g_autofree char *device = realpath(address, NULL);
    if (!tl_tty_open(&self->tty, device != NULL ? device : address, error))
        return false;
    lstat(address, &self->name_status);
    return true;
}

static TlConnection *pty_open(const TlConnectionSettings *settings, GCancellable *cancellable G_GNUC_UNUSED,
                              GError **error)
{
    Pty self = { { { &tl_pty_transport, settings } } };
    return open_terminal(&self, error) ? g_memdup2(&self, sizeof self) : NULL;
}

static char *pty_dup_board_key(const TlConnection *connection)
{
    const Pty *self = (const Pty *)connection;
    return S_ISLNK(self->name_status.st_mode) ? g_canonicalize_filename(connection->settings->address, NULL) : NULL;
}

static bool pty_disconnect(TlConnection *connection, GError **error)
{
    Pty *self = (Pty *)connection;
    tl_tty_close(&self->tty);
    if (S_ISLNK(self->name_status.st_mode))
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_CLOSED,
                _("The pseudo-terminal was closed. To go on across such gaps, record from a link to it."));
    return false;
}

static bool pty_reopen(TlConnection *connection, GCancellable *cancellable G_GNUC_UNUSED)
{
    Pty *self = (Pty *)connection;
    struct stat now;
    bool is_left_behind = lstat(connection->settings->address, &now) == 0 && now.st_ino == self->name_status.st_ino &&
                          tl_timespec_equal(now.st_ctim, self->name_status.st_ctim);
    return !is_left_behind && open_terminal(self, NULL);
}

static void pty_free(TlConnection *self)
{
    tl_tty_close((TlTty *)self);
    g_free(self);
}

const TlTransport tl_pty_transport = {
    .retry_ms = TL_TTY_RETRY_MS,
    .open = pty_open,
    .send = tl_tty_send,
    .dup_board_key = pty_dup_board_key,
    .disconnect = pty_disconnect,
    .reopen = pty_reopen,
    .free = pty_free,
};
