/* Asks that the computer not suspend, with or without a desktop, for as long as it is held. Closing a laptop's lid
 * suspends it all the same, so a capture also notices a sleep: see tl-sleep-watch.h. */
#pragma once

#include <glib.h>

typedef struct TlInhibitor TlInhibitor;

/* Neither waits: logind is asked on a thread. If there is no such service, or it declines, nothing happens. */
TlInhibitor *tl_inhibitor_new(const char *reason);
void tl_inhibitor_free(TlInhibitor *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlInhibitor, tl_inhibitor_free)
