/* The action "app.quit", and its key, which works wherever the focus is. */
#pragma once

#include <gtk/gtk.h>

void tl_quit_install(GtkApplication *application);
