/* Asks for the value of one of the loader's options. A flag needs no question. */
#pragma once

#include "tl-snapshot.h"

#include <gtk/gtk.h>

/* The answer goes to the action "tab.set-option" of @tab, with the option's name and its value. */
void tl_option_prompt(GtkWidget *tab, const TlOffer *offer);
