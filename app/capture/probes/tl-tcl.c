#include "tl-tcl.h"

#include <glib/gi18n.h>

enum {
    END_OF_MESSAGE = 0x1A,
    MAX_ANSWER_SIZE = 1 << 20,
};

struct TlTcl {
    TlLink *link;
    unsigned n_owed; /* answers that have not been read to their end */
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

TlTcl *tl_tcl_new(TlLink *link, GCancellable *cancellable, GError **error)
{
    g_autoptr(TlTcl) self = g_new0(TlTcl, 1);
    self->link = link;
    g_autofree char *version = tl_tcl_run(self, cancellable, NULL, "version");
    if (version != NULL)
        return g_steal_pointer(&self);
    if (!g_cancellable_set_error_if_cancelled(cancellable, error))
        fail_as_other_server(self, error);
    return NULL;
}

TlTcl *tl_tcl_connect(const char *address, GCancellable *cancellable, GError **error)
{
    TlLink *link = tl_link_connect(address, cancellable, error);
    return link != NULL ? tl_tcl_new(link, cancellable, error) : NULL;
}

void tl_tcl_free(TlTcl *self)
{
    tl_link_free(self->link);
    g_free(self);
}
