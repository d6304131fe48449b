/* What looks wrong. Choosing a row shows its worst case; choosing it again, each of the others. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_FINDINGS_PANEL (tl_findings_panel_get_type())
G_DECLARE_FINAL_TYPE(TlFindingsPanel, tl_findings_panel, TL, FINDINGS_PANEL, TlPanel)

GtkWidget *tl_findings_panel_new(TlDocument *document, const char *title);
