/* The dialog Preferences, and the action "app.preferences" that opens it. */
#pragma once

#include <adwaita.h>

void tl_preferences_install(GtkApplication *application);
