/* Asks for an interval of the user's own: a name, and the texts of the events at which it begins and ends. */
#pragma once

#include <adwaita.h>

/* No text is empty. It is not called if they cancel, or if @owner is gone by then. */
typedef void (*TlIntervalFunc)(GtkWidget *owner, const char *name, const char *from, const char *to);

void tl_ask_for_interval(GtkWidget *owner, TlIntervalFunc func);
