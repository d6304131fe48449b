/* A panel that shows one of a group of reports, and makes it anew on a thread when the trace or the range changes. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_REPORT_PANEL (tl_report_panel_get_type())
G_DECLARE_FINAL_TYPE(TlReportPanel, tl_report_panel, TL, REPORT_PANEL, TlPanel)

/* If it @has_menu, the user picks the report from a drop-down of its own. */
GtkWidget *tl_report_panel_new(TlDocument *document, const char *title, const TlReport *reports, bool has_menu);

/* @key is that of one of its reports; or among flows, also "graph" or "messages". */
void tl_report_panel_choose(TlReportPanel *self, const char *key);
