/* Asks how much of a tab's trace to export, in which format and where; then exports it. */
#pragma once

#include "tl-tab.h"

/* The tab must show a trace. */
void tl_export_dialog_present(TlTab *tab);
