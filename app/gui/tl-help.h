/* The action "help", whose parameter is a page of the manual, such as "index.html". It opens in the user's browser. */
#pragma once

#include <gtk/gtk.h>

void tl_help_install(GtkApplication *application);
