/* The measures of every task, interrupt or region, worst first, with a chart of the selected one. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_TIMING_PANEL (tl_timing_panel_get_type())
G_DECLARE_FINAL_TYPE(TlTimingPanel, tl_timing_panel, TL, TIMING_PANEL, TlPanel)

GtkWidget *tl_timing_panel_new(TlDocument *document, const char *title);

/* Tasks, interrupts or regions. */
void tl_timing_panel_set_kind(TlTimingPanel *self, TlEntityKind kind);
