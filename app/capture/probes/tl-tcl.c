#include "tl-tcl.h"

#include "tl-server.h"

#include <glib/gi18n.h>

enum {
    END_OF_MESSAGE = 0x1A,
    MAX_ANSWER_SIZE = 1 << 20,
};

struct TlTcl {
    TlLink *link;
    unsigned n_owed; /* answers that have not been read to their end */
    int first_byte;  /* that the server has sent, or -1 */
};

static bool fail_as_other_server(const TlTcl *self, GError **error)
{
    return tl_probe_fail(error, TL_PROBE_ERROR_WRONG_SERVER,
                         _("What listens at %s does not answer as OpenOCD’s Tcl port does. Use the port that OpenOCD’s "
                           "log names for “tcl connections”, usually 6666."),
                         tl_link_get_address(self->link));
}

/* OpenOCD's errors look like results, so the command's status is put before its result. There is no "$" in this, with
 * which a GDB server at the wrong port would take it for a packet. */
static bool send_command(TlTcl *self, const char *command, GError **error)
{
    g_autofree char *message =
        g_strdup_printf("format {%%d %%s} [catch {%s} _tracelane] [set _tracelane]%c", command, END_OF_MESSAGE);
    tl_link_start_waiting(self->link);
    self->n_owed++;
    return tl_link_send(self->link, message, strlen(message), error);
}

static bool read_last_answer(TlTcl *self, GString *answer, GCancellable *cancellable, GError **error)
{
    while (self->n_owed > 0) {
        int byte = tl_link_read_byte(self->link, cancellable, error);
        if (byte < 0)
            return false;
        self->first_byte = self->first_byte < 0 ? byte : self->first_byte;
        if (byte == END_OF_MESSAGE)
            self->n_owed--;
        else if (self->n_owed == 1)
            g_string_append_c(answer, byte != 0 ? (char)byte : ' ');
        if (answer->len > MAX_ANSWER_SIZE || (answer->len > 0 && strchr("-0123456789", answer->str[0]) == NULL))
            return fail_as_other_server(self, error);
    }
    return strchr(answer->str, ' ') != NULL || fail_as_other_server(self, error);
}

char *tl_tcl_run(TlTcl *self, GCancellable *cancellable, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) answer = g_string_new(NULL);
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !send_command(self, command, error) ||
        !read_last_answer(self, answer, cancellable, error))
        return NULL;
    const char *result = strchr(answer->str, ' ') + 1;
    if (g_str_has_prefix(answer->str, "0 "))
        return g_strdup(result);
    g_autofree char *reason = tl_probe_dup_quote(result);
    tl_probe_fail(error, TL_PROBE_ERROR_REFUSED, _("OpenOCD could not run “%s”. It says: “%s”. Check its log."),
                  command, reason);
    return NULL;
}

/* A GDB server is silent, or sends a packet or an acknowledgement. Connecting has halted its target, so that is told to
 * run on. Returns what the user must know, or NULL. */
static const char *leave_as_gdb_client(TlTcl *self)
{
    const char *warning = _("If this is a GDB port, connecting has halted the target: resume it with your debugger.");
    if (self->first_byte >= 0 && strchr("$+", self->first_byte) == NULL)
        return NULL;
    if (tl_link_is_closed(self->link))
        return warning;
    tl_link_hurry(self->link);
    for (int byte = self->first_byte; self->first_byte == '$' && byte >= 0 && byte != '#';)
        byte = tl_link_read_byte(self->link, NULL, NULL);
    void *server = tl_gdb_server.create(g_steal_pointer(&self->link));
    tl_gdb_server.halt(server, NULL, NULL);
    bool runs = tl_gdb_server.leave(server, false, NULL) == TL_TARGET_RUNNING;
    return runs ? _("This one is a GDB port: it halted the target, which now runs again.") : warning;
}

TlTcl *tl_tcl_new(TlLink *link, GCancellable *cancellable, GError **error)
{
    g_autoptr(TlTcl) self = g_memdup2(&(TlTcl){ link, .first_byte = -1 }, sizeof *self);
    g_autofree char *version = tl_tcl_run(self, cancellable, NULL, "version");
    if (version != NULL)
        return g_steal_pointer(&self);
    g_autoptr(GError) failure = NULL;
    if (!g_cancellable_set_error_if_cancelled(cancellable, &failure))
        fail_as_other_server(self, &failure);
    const char *outcome = leave_as_gdb_client(self);
    g_set_error(error, failure->domain, failure->code, "%s%s%s", failure->message, outcome != NULL ? " " : "",
                outcome != NULL ? outcome : "");
    return NULL;
}

TlTcl *tl_tcl_connect(const char *address, GCancellable *cancellable, GError **error)
{
    TlLink *link = tl_link_connect(address, cancellable, error);
    return link != NULL ? tl_tcl_new(link, cancellable, error) : NULL;
}

void tl_tcl_free(TlTcl *self)
{
    g_clear_pointer(&self->link, tl_link_free);
    g_free(self);
}
