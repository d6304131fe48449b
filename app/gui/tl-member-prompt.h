/* Asks which of an archive's traces to open, and gives the answer to the action "tab.set-option". */
#pragma once

#include <gtk/gtk.h>

/* @members holds their names. */
void tl_member_prompt(GtkWidget *tab, const GPtrArray *members);
