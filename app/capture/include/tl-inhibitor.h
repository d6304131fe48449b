/* Keeps the computer from suspending, with or without a desktop. */
#pragma once

#include <gio/gio.h>
#include <gio/gunixfdlist.h>

/* Asks logind on the system bus. Returns: (transfer full): what must be held for as long as it is to last; NULL if
 * there is no such service, or if it declines. */
GUnixFDList *tl_inhibit_sleep(const char *reason);
