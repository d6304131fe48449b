/* Keeps the computer from suspending, with or without a desktop, for as long as it is held. */
#pragma once

#include <glib.h>

typedef struct TlInhibitor TlInhibitor;

/* Neither waits: logind is asked on a thread. If there is no such service, or it declines, nothing happens. */
TlInhibitor *tl_inhibitor_new(const char *reason);
void tl_inhibitor_free(TlInhibitor *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlInhibitor, tl_inhibitor_free)
