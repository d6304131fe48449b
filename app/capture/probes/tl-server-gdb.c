/* A visit to a GDB server. Connecting halts the target, and each server has its own way to let it run again, so the
 * first requests find out which one this is. "k" is never sent: it ends QEMU, and makes others reset the target. */
#include "tl-gdb.h"
#include "tl-server.h"

#include "tl-buffer-format.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    DEFAULT_READ_SIZE = 256,
    MOST_READ_SIZE = 8 << 10,
    FRAME_SIZE = 4, /* "$", "#" and the sum, which some servers count towards their packet size */
};

typedef enum {
    /* probe-rs runs only on "c". pyOCD, st-util, J-Link and Renode take that too, and resume anyway as we close. */
    MAKE_OTHER,
    MAKE_OPENOCD,
    MAKE_QEMU,
    MAKE_GDBSERVER,
    MAKE_BLACK_MAGIC,
} Make;

typedef struct {
    TlGdb gdb;
    size_t read_size;
    Make make;
    bool is_identified;
} Server;

static void *create(TlLink *link)
{
    Server *self = g_new0(Server, 1);
    tl_gdb_init(&self->gdb, link);
    return self;
}

/* Arriving */

static bool explain_silence(const Server *self, GError *failure, GError **error)
{
    const TlGdb *gdb = &self->gdb;
    const char *address = tl_link_get_address(gdb->link);
    if (gdb->has_answered || failure->code != TL_PROBE_ERROR_LOST) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    if (tl_link_is_closed(gdb->link))
        return tl_probe_fail(error, TL_PROBE_ERROR_BUSY,
                             _("The server at %s hung up at once. Probably an IDE or gdb holds its connection: end "
                               "that session, or use OpenOCD’s Tcl port, which works beside one."),
                             address);
    return tl_probe_fail(error, TL_PROBE_ERROR_BUSY,
                         _("The server at %s does not answer. Either an IDE or gdb holds its connection, or this is "
                           "not its GDB port. Some servers halt the target when that session ends, because of this "
                           "attempt."),
                         address);
}

static bool greet(Server *self, GCancellable *cancellable, GError **error)
{
    g_autoptr(GError) failure = NULL;
    tl_link_start_waiting(self->gdb.link);
    /* pyOCD ignores a qSupported that offers nothing. */
    if (!tl_link_send(self->gdb.link, "+", 1, &failure) ||
        !tl_gdb_ask(&self->gdb, "qSupported:swbreak+", cancellable, &failure))
        return explain_silence(self, failure, error);

    /* Each byte takes two digits. Beyond its size, a server may even crash. */
    const char *features = self->gdb.answer->str, *field = strstr(features, "PacketSize=");
    uint64_t packet_size = field != NULL ? g_ascii_strtoull(field + strlen("PacketSize="), NULL, 16) : 0;
    self->read_size = packet_size > 16 ? MIN((packet_size - FRAME_SIZE) / 8 * 4, MOST_READ_SIZE) : DEFAULT_READ_SIZE;
    if (strstr(features, "QProgramSignals+") != NULL)
        self->make = MAKE_GDBSERVER;
    return true;
}

static bool identify(Server *self, GCancellable *cancellable, GError **error)
{
    TlGdb *gdb = &self->gdb;
    if (self->make == MAKE_OTHER && !tl_gdb_ask(gdb, "qqemu.sstepbits", cancellable, error))
        return false;
    if (g_str_has_prefix(gdb->answer->str, "ENABLE="))
        self->make = MAKE_QEMU;
    if (self->make == MAKE_OTHER && !tl_gdb_ask_monitor(gdb, "version", cancellable, error))
        return false;
    if (strstr(gdb->console->str, "Open On-Chip Debugger") != NULL)
        self->make = MAKE_OPENOCD;
    else if (strstr(gdb->console->str, "Black Magic") != NULL)
        self->make = MAKE_BLACK_MAGIC;
    self->is_identified = true;
    return true;
}

static bool halt(void *server, GCancellable *cancellable, GError **error)
{
    Server *self = server;
    TlGdb *gdb = &self->gdb;
    if (!greet(self, cancellable, error) || !identify(self, cancellable, error))
        return false;
    /* A Black Magic Probe has no target until it is told to look for one. gdbserver reads no memory before "?". */
    bool must_attach = self->make == MAKE_BLACK_MAGIC;
    if ((must_attach && !tl_gdb_ask_monitor(gdb, "swd_scan", cancellable, error)) ||
        !tl_gdb_ask(gdb, must_attach ? "vAttach;1" : "?", cancellable, error))
        return false;
    return gdb->answer->len == 0 || strchr("EWX", gdb->answer->str[0]) == NULL ||
           tl_probe_fail(error, TL_PROBE_ERROR_REFUSED,
                         _("The GDB server at %s has no target. Check the board’s power and the probe’s cable, and "
                           "the server’s log."),
                         tl_link_get_address(gdb->link));
}

/* Reading */

/* OpenOCD answers a read that has failed with zeros, but its own command for showing memory tells the truth. */
static bool confirm_zeros(Server *self, uint64_t address, size_t size, GCancellable *cancellable, GError **error)
{
    size_t n_words = (address % 4 + size + 3) / 4, n_zeros = 0;
    g_autofree char *command = g_strdup_printf("mdw 0x%" PRIx64 " %zu", address - address % 4, n_words);
    if (!tl_gdb_ask_monitor(&self->gdb, command, cancellable, error))
        return false;
    for (const char *at = self->gdb.console->str; (at = strstr(at, " 00000000")) != NULL; at++)
        n_zeros++;
    return n_zeros == n_words || tl_probe_fail_to_read(error, address);
}

static bool read_memory(void *server, uint64_t address, size_t size, GByteArray *out, GCancellable *cancellable,
                        GError **error)
{
    Server *self = server;
    size = MIN(size, self->read_size);
    g_autofree char *request = g_strdup_printf("m%" PRIx64 ",%zx", address, size);
    if (!tl_gdb_ask(&self->gdb, request, cancellable, error))
        return false;

    /* An error, "Enn", has an odd length. st-util gives fewer bytes than it was asked for, and none if it fails. */
    g_autoptr(GString) bytes = g_string_new(NULL);
    tl_gdb_append_unhexed(bytes, self->gdb.answer->str, self->gdb.answer->len);
    if (bytes->len == 0 || bytes->len > size)
        return tl_probe_fail_to_read(error, address);
    if (self->make == MAKE_OPENOCD && tl_bytes_are_zero((const uint8_t *)bytes->str, bytes->len) &&
        !confirm_zeros(self, address, bytes->len, cancellable, error))
        return false;
    g_byte_array_append(out, (const uint8_t *)bytes->str, bytes->len);
    return true;
}

/* Leaving */

static bool is_ok(const TlGdb *gdb)
{
    return g_str_equal(gdb->answer->str, "OK");
}

static bool resume(Server *self, GCancellable *cancellable)
{
    TlGdb *gdb = &self->gdb;
    if (self->make == MAKE_OTHER)
        return tl_gdb_tell(gdb, "c", true) && gdb->n_owed == 0;
    if (self->make == MAKE_OPENOCD) /* "D" would leave it halted */
        return tl_gdb_ask_monitor(gdb, "resume", cancellable, NULL) && is_ok(gdb);
    /* Once any gdb has visited QEMU, it wants the number of a process. */
    return tl_gdb_ask(gdb, "D", cancellable, NULL) &&
           (is_ok(gdb) || (tl_gdb_ask(gdb, "D;1", cancellable, NULL) && is_ok(gdb)));
}

static TlTargetState settle(Server *self, bool stays_halted, GCancellable *cancellable)
{
    TlGdb *gdb = &self->gdb;
    if (!gdb->has_answered) {
        /* A server that is busy takes this connection once its session ends, and halts. It then finds this too. */
        if (!stays_halted && gdb->n_stray == 0)
            tl_gdb_tell(gdb, "c", false);
        return g_cancellable_is_cancelled(cancellable) ? TL_TARGET_UNKNOWN : TL_TARGET_UNTOUCHED;
    }
    if (stays_halted)
        return self->make != MAKE_OTHER && self->make != MAKE_BLACK_MAGIC ? TL_TARGET_HALTED : TL_TARGET_UNKNOWN;
    return resume(self, cancellable) && self->is_identified ? TL_TARGET_RUNNING : TL_TARGET_UNKNOWN;
}

static TlTargetState leave(void *server, bool stays_halted, GCancellable *cancellable)
{
    g_autofree Server *self = server;
    TlTargetState state = settle(self, stays_halted, cancellable);
    tl_gdb_clear(&self->gdb);
    return state;
}

const TlServerClass tl_gdb_server = { create, halt, read_memory, leave };
