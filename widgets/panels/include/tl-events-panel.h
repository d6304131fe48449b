/* The event log, or only the program's own log lines, with their filters. The text filter is also the search: its
 * matches are marked on the timeline, and Enter steps through them. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_EVENTS_PANEL (tl_events_panel_get_type())
G_DECLARE_FINAL_TYPE(TlEventsPanel, tl_events_panel, TL, EVENTS_PANEL, TlPanel)

GtkWidget *tl_events_panel_new(TlDocument *document, const char *title, bool only_messages);

void tl_events_panel_focus_search(TlEventsPanel *self);

/* Narrows the list of events to those of a task or an object, if any. */
void tl_events_panel_set_subject(TlEventsPanel *self, TlEntityId subject);
