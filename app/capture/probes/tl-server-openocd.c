/* A visit through OpenOCD's Tcl port. It tells whether the target was running, so one that an IDE has stopped at a
 * breakpoint is never resumed. */
#include "tl-server.h"
#include "tl-tcl.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    WORD_SIZE = 4,
    MOST_READ_SIZE = 32 << 10,
    HALT_TIMEOUT_MS = 4000, /* less than the link's, so that OpenOCD's reason arrives */
};

typedef struct {
    TlLink *link; /* `tcl` owns it, and it is gone if that could not be made */
    TlTcl *tcl;
    bool big_endian;
    bool was_halted, was_asked_to_halt, is_halted;
} OpenOcd;

static void *create(TlLink *link)
{
    OpenOcd *self = g_new0(OpenOcd, 1);
    self->link = link;
    return self;
}

static char *ask_state(OpenOcd *self, GCancellable *cancellable, GError **error)
{
    return tl_tcl_run(self->tcl, cancellable, error, "[target current] curstate");
}

static bool halt(void *server, GCancellable *cancellable, GError **error)
{
    OpenOcd *self = server;
    self->tcl = tl_tcl_new(self->link, cancellable, error);
    g_autofree char *order =
        self->tcl != NULL ? tl_tcl_run(self->tcl, cancellable, error, "[target current] cget -endian") : NULL;
    g_autofree char *state = order != NULL ? ask_state(self, cancellable, error) : NULL;
    if (state == NULL)
        return false;
    self->big_endian = g_str_equal(order, "big");
    self->was_halted = self->is_halted = g_str_equal(state, "halted");
    if (self->was_halted)
        return true;
    if (!g_str_equal(state, "running")) {
        g_autofree char *quote = tl_probe_dup_quote(state);
        return tl_probe_fail(error, TL_PROBE_ERROR_REFUSED,
                             _("OpenOCD gives the target’s state as “%s”. Check the board’s power and the probe’s "
                               "cable, and OpenOCD’s log."),
                             quote);
    }
    self->was_asked_to_halt = true;
    g_autofree char *result = tl_tcl_run(self->tcl, cancellable, error, "halt %d", HALT_TIMEOUT_MS);
    self->is_halted = result != NULL;
    return self->is_halted;
}

/* @text is a list such as "0x0 0x1aa1". Returns false unless it has exactly @n_words. */
static bool parse_words(const char *text, bool big_endian, uint32_t *words, size_t n_words)
{
    for (size_t i = 0; i < n_words; i++) {
        text += i > 0 && *text == ' ';
        if (!g_str_has_prefix(text, "0x") || !g_ascii_isxdigit(text[2]))
            return false;
        char *end;
        uint64_t word = g_ascii_strtoull(text, &end, 16);
        if (word > UINT32_MAX)
            return false;
        words[i] = big_endian ? GUINT32_TO_BE(word) : GUINT32_TO_LE(word);
        text = end;
    }
    return *text == '\0';
}

/* Whole words are four times as quick as bytes. */
static bool read_memory(void *server, uint64_t address, size_t size, GByteArray *out, GCancellable *cancellable,
                        GError **error)
{
    OpenOcd *self = server;
    size = MIN(size, MOST_READ_SIZE);
    size_t lead = address % WORD_SIZE, n_words = (lead + size + WORD_SIZE - 1) / WORD_SIZE;
    g_autoptr(GError) failure = NULL;
    g_autofree char *text =
        tl_tcl_run(self->tcl, cancellable, &failure, "read_memory 0x%" PRIx64 " 32 %zu", address - lead, n_words);
    /* Any other refusal is passed on as it is: OpenOCD before 0.12 does not know the command. */
    if (text == NULL && strstr(failure->message, "failed to read") == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree uint32_t *words = g_new(uint32_t, n_words);
    if (text == NULL || !parse_words(text, self->big_endian, words, n_words))
        return tl_probe_fail_to_read(error, address);
    g_byte_array_append(out, (const uint8_t *)words + lead, size);
    return true;
}

static TlTargetState settle(OpenOcd *self, bool stays_halted)
{
    if (!self->was_asked_to_halt)
        return self->was_halted ? TL_TARGET_HALTED : TL_TARGET_UNTOUCHED;
    if (stays_halted)
        return self->is_halted ? TL_TARGET_HALTED : TL_TARGET_UNKNOWN;
    g_autoptr(GError) failure = NULL;
    g_autofree char *result = tl_tcl_run(self->tcl, NULL, &failure, "resume");
    if (result != NULL)
        return TL_TARGET_RUNNING;
    /* It is refused too if the halt had failed, or an IDE has resumed the target. */
    g_autofree char *state = failure->code == TL_PROBE_ERROR_REFUSED ? ask_state(self, NULL, NULL) : NULL;
    return g_strcmp0(state, "running") == 0 ? TL_TARGET_RUNNING : TL_TARGET_UNKNOWN;
}

static TlTargetState leave(void *server, bool stays_halted, GCancellable *cancellable)
{
    g_autofree OpenOcd *self = server;
    if (self->tcl == NULL)
        return TL_TARGET_UNTOUCHED;
    if (g_cancellable_is_cancelled(cancellable))
        tl_link_hurry(self->link);
    TlTargetState state = settle(self, stays_halted);
    tl_tcl_free(self->tcl);
    return state;
}

const TlServerClass tl_openocd_server = { create, halt, read_memory, leave };
