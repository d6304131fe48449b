/* Asks for the value of one of the loader's options. */
#pragma once

#include "tl-options.h"

#include <adwaita.h>

typedef void (*TlOptionPromptFunc)(GtkWidget *owner, const char *option, const char *value);

/* Calls @func with a valid value, unless the user cancels or @owner is gone. A flag needs no question. */
void tl_option_prompt(GtkWidget *owner, const char *option, const char *message, const char *current,
                      TlOptionPromptFunc func);
