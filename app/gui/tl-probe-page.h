/* The Record dialog's page for debug probes: the firmware, and a row for each kind of server with buttons for what that
 * can do. It connects to nothing.
 *
 * Its signal "go" (const TlProbeBoard *board, gboolean is_snapshot) comes when one of those buttons is pressed. */
#pragma once

#include "tl-probe-boards.h"

#include <adwaita.h>

#define TL_TYPE_PROBE_PAGE (tl_probe_page_get_type())
G_DECLARE_FINAL_TYPE(TlProbePage, tl_probe_page, TL, PROBE_PAGE, GtkBox)

/* Says which of a row's two buttons is suggested, and is pressed by Enter. */
void tl_probe_page_prefer_snapshot(TlProbePage *self, bool prefers);

/* The widget for the user's next step. */
GtkWidget *tl_probe_page_get_next(TlProbePage *self);
