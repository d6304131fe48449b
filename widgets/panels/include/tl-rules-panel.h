/* The verdicts on a rules file, which is read again whenever it changes. */
#pragma once

#include "tl-panel.h"

#define TL_TYPE_RULES_PANEL (tl_rules_panel_get_type())
G_DECLARE_FINAL_TYPE(TlRulesPanel, tl_rules_panel, TL, RULES_PANEL, TlPanel)

GtkWidget *tl_rules_panel_new(TlDocument *document, const char *title);

void tl_rules_panel_load(TlRulesPanel *self, GFile *file);
