/* The packets of GDB's remote protocol, with acknowledgements. It knows no commands. */
#pragma once

#include "tl-link.h"

typedef struct {
    TlLink *link;
    GString *answer;   /* the last one's body, with its runs expanded */
    GString *console;  /* the text that the server printed for the last request */
    unsigned n_owed;   /* answers that have not come */
    size_t n_stray;    /* bytes that were part of no packet */
    bool has_answered; /* with any sound packet */
} TlGdb;

/* Takes @link. */
void tl_gdb_init(TlGdb *self, TlLink *link);
void tl_gdb_clear(TlGdb *self);

/* Sends @request, and waits for `answer`. A Cancel only shortens the wait, since the target can be resumed only by a
 * client that is still in step. The answers to requests that timed out are skipped. */
bool tl_gdb_ask(TlGdb *self, const char *request, GCancellable *cancellable, GError **error);

/* The same for a "monitor" command, whose output is then in `console`. */
bool tl_gdb_ask_monitor(TlGdb *self, const char *command, GCancellable *cancellable, GError **error);

/* For a request that has no answer. Returns whether the server has acknowledged it. */
bool tl_gdb_tell(TlGdb *self, const char *request, bool waits);

/* Appends the bytes that @hex spells. Returns false, with nothing appended, unless it is all pairs of hex digits. */
bool tl_gdb_append_unhexed(GString *out, const char *hex, size_t length);
