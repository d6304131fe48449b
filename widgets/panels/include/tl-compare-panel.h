/* What has changed since an earlier trace. The action "tab.compare" chooses that. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_COMPARE_PANEL (tl_compare_panel_get_type())
G_DECLARE_FINAL_TYPE(TlComparePanel, tl_compare_panel, TL, COMPARE_PANEL, TlPanel)

GtkWidget *tl_compare_panel_new(TlDocument *document, const char *title);
