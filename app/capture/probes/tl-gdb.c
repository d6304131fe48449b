#include "tl-gdb.h"

#include <glib/gi18n.h>

enum {
    MAX_PACKET_SIZE = 256 << 10, /* after its runs are expanded */
    MAX_CONSOLE_SIZE = 256 << 10,
    MOST_STRAY_BYTES = 16, /* before the first packet */
    MOST_RETRIES = 4,      /* of one request and its answer */
    RUN_BIAS = 29,
};

typedef enum {
    ARRIVED_NOTHING, /* with an error */
    ARRIVED_ACK,
    ARRIVED_NAK,
    ARRIVED_GARBLED,
    ARRIVED_PACKET,
} Arrival;

void tl_gdb_init(TlGdb *self, TlLink *link)
{
    *self = (TlGdb){ link, g_string_new(NULL), g_string_new(NULL) };
}

void tl_gdb_clear(TlGdb *self)
{
    tl_link_free(self->link);
    g_string_free(self->answer, TRUE);
    g_string_free(self->console, TRUE);
}

bool tl_gdb_append_unhexed(GString *out, const char *hex, size_t length)
{
    if (length % 2 != 0 || strspn(hex, "0123456789abcdefABCDEF") < length)
        return false;
    for (size_t i = 0; i < length; i += 2)
        g_string_append_c(out, (char)(g_ascii_xdigit_value(hex[i]) << 4 | g_ascii_xdigit_value(hex[i + 1])));
    return true;
}

static bool fail_as_other_server(const TlGdb *self, GError **error)
{
    return tl_probe_fail(error, TL_PROBE_ERROR_WRONG_SERVER,
                         _("What listens at %s does not answer as a GDB server does. Use the port that you give to "
                           "gdb’s “target remote”."),
                         tl_link_get_address(self->link));
}

/* Receiving */

static int read_byte(TlGdb *self, GCancellable *cancellable, GError **error)
{
    g_autoptr(GError) failure = NULL;
    int byte = tl_link_read_byte(self->link, cancellable, &failure);
    if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        tl_link_hurry(self->link);
        return tl_link_read_byte(self->link, NULL, error);
    }
    if (failure != NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return byte;
}

/* "*" and a count repeat the character before them. Returns false if there is none. */
static bool append_run(GString *body, int count)
{
    if (body->len == 0 || count < RUN_BIAS)
        return false;
    for (char last = body->str[body->len - 1]; count > RUN_BIAS; count--)
        g_string_append_c(body, last);
    return true;
}

/* Reads what follows a "$". */
static Arrival read_packet(TlGdb *self, GCancellable *cancellable, GError **error)
{
    GString *body = g_string_truncate(self->answer, 0);
    uint8_t sum = 0;
    bool is_sound = true, is_in_run = false;
    for (int byte; (byte = read_byte(self, cancellable, error)) != '#'; sum += byte) {
        if (byte < 0 || (body->len > MAX_PACKET_SIZE && !fail_as_other_server(self, error)))
            return ARRIVED_NOTHING;
        if (is_in_run)
            is_sound &= append_run(body, byte);
        else if (byte != '*')
            g_string_append_c(body, (char)byte);
        is_in_run = !is_in_run && byte == '*';
    }
    for (int shift = 4; shift >= 0; shift -= 4) {
        int digit = read_byte(self, cancellable, error);
        if (digit < 0)
            return ARRIVED_NOTHING;
        is_sound &= g_ascii_xdigit_value((char)digit) == (sum >> shift & 15);
    }
    is_sound &= !is_in_run;
    self->has_answered |= is_sound;
    /* If this fails, so does the next read. A server may well close after its last answer. */
    tl_link_send(self->link, is_sound ? "+" : "-", 1, NULL);
    return is_sound ? ARRIVED_PACKET : ARRIVED_GARBLED;
}

static Arrival receive(TlGdb *self, GCancellable *cancellable, GError **error)
{
    for (int byte; (byte = read_byte(self, cancellable, error)) >= 0;) {
        if (byte == '$')
            return read_packet(self, cancellable, error);
        if (byte == '+' || byte == '-')
            return byte == '+' ? ARRIVED_ACK : ARRIVED_NAK;
        if (++self->n_stray > MOST_STRAY_BYTES && !self->has_answered) {
            fail_as_other_server(self, error);
            break;
        }
    }
    return ARRIVED_NOTHING;
}

/* Requests */

static bool send_packet(TlGdb *self, const char *body, GError **error)
{
    uint8_t sum = 0;
    for (const char *c = body; *c != '\0'; c++)
        sum += *c;
    g_autofree char *packet = g_strdup_printf("$%s#%02x", body, sum);
    return tl_link_send(self->link, packet, strlen(packet), error);
}

/* A server prints text, and tells that the target has stopped, whenever it likes. */
static bool take_if_unasked(TlGdb *self, const char *request)
{
    const GString *body = self->answer;
    if (body->str[0] == 'O' && tl_gdb_append_unhexed(self->console, body->str + 1, body->len - 1)) {
        g_string_truncate(self->console, MAX_CONSOLE_SIZE);
        return true;
    }
    bool is_stop = (body->str[0] == 'T' || body->str[0] == 'S') && g_ascii_isxdigit(body->str[1]);
    bool wants_stop = g_str_equal(request, "?") || g_str_has_prefix(request, "vAttach");
    return is_stop && !wants_stop;
}

bool tl_gdb_ask(TlGdb *self, const char *request, GCancellable *cancellable, GError **error)
{
    g_string_truncate(self->console, 0);
    tl_link_start_waiting(self->link);
    if (!send_packet(self, request, error))
        return false;
    self->n_owed++;
    for (int n_retries = 0; self->n_owed > 0;) {
        Arrival arrival = receive(self, cancellable, error);
        if (arrival == ARRIVED_NOTHING)
            return false;
        if ((arrival == ARRIVED_NAK || arrival == ARRIVED_GARBLED) && ++n_retries > MOST_RETRIES) {
            self->n_owed--;
            return tl_probe_fail(error, TL_PROBE_ERROR_LOST,
                                 _("The packets to or from the GDB server at %s keep arriving damaged. Check the link "
                                   "to it."),
                                 tl_link_get_address(self->link));
        }
        if (arrival == ARRIVED_NAK && !send_packet(self, request, error))
            return false;
        self->n_owed -= arrival == ARRIVED_PACKET && !take_if_unasked(self, request);
    }
    return true;
}

bool tl_gdb_ask_monitor(TlGdb *self, const char *command, GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) request = g_string_new("qRcmd,");
    for (const char *c = command; *c != '\0'; c++)
        g_string_append_printf(request, "%02x", *c);
    if (!tl_gdb_ask(self, request->str, cancellable, error))
        return false;
    tl_gdb_append_unhexed(self->console, self->answer->str, self->answer->len); /* some answer with their text */
    return true;
}

bool tl_gdb_tell(TlGdb *self, const char *request, bool waits)
{
    tl_link_start_waiting(self->link);
    Arrival arrival = ARRIVED_NAK;
    for (int n_tries = 0; arrival != ARRIVED_ACK && arrival != ARRIVED_NOTHING; arrival = receive(self, NULL, NULL))
        if (arrival == ARRIVED_NAK && (n_tries++ > MOST_RETRIES || !send_packet(self, request, NULL) || !waits))
            return false;
    return arrival == ARRIVED_ACK;
}
