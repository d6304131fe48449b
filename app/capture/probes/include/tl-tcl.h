/* A client of OpenOCD's Tcl port. Connecting halts nothing, and works beside an IDE. It blocks, for at most five
 * seconds a command. Errors are TL_PROBE_ERROR or G_IO_ERROR_CANCELLED. One thread uses it at a time. */
#pragma once

#include "tl-link.h"

typedef struct TlTcl TlTcl;

/* Connects to HOST:PORT, and checks that OpenOCD's Tcl port answers there. */
TlTcl *tl_tcl_connect(const char *address, GCancellable *cancellable, GError **error);

/* The same over a @link, which it takes. */
TlTcl *tl_tcl_new(TlLink *link, GCancellable *cancellable, GError **error);
void tl_tcl_free(TlTcl *self);

/* Runs one command, which must hold no text from the server or the user: Tcl would run that too.
 *
 * Returns: (transfer full): its result, of at most 1 MiB, which may be any bytes: see tl_probe_dup_quote(). A command
 * that fails gives TL_PROBE_ERROR_REFUSED. One that was cancelled or late may still run; its answer is skipped, so
 * further commands can clean up, with NULL for @cancellable. */
char *tl_tcl_run(TlTcl *self, GCancellable *cancellable, GError **error, const char *format, ...) G_GNUC_PRINTF(4, 5);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTcl, tl_tcl_free)
