/* The ways to move about a document, as named actions that buttons, menus and keys share. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

/* Returns: (transfer full): the actions, to be inserted with the prefix "view". */
GActionGroup *tl_navigation_new_actions(TlDocument *document);

/* Keys that act wherever the focus is, unless it is in a text field; and keys that act on the timeline alone. */
GtkEventController *tl_navigation_new_window_keys(void);
GtkEventController *tl_navigation_new_timeline_keys(void);

/* Fits the view to the measured range, else the selection, else the whole trace. */
void tl_navigation_frame(TlDocument *document);
