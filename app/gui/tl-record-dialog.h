/* Asks which board to record and how, beginning with what was used last.
 *
 * If the user goes ahead, a signal comes: "record" (GSettings *chosen, const char *recorder, const TlProbeBoard *board)
 * or "take-snapshot" (const TlProbeBoard *board). The recorder's name is static, or NULL if none was chosen. Without a
 * board, the settings have the address. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

#define TL_TYPE_RECORD_DIALOG (tl_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(TlRecordDialog, tl_record_dialog, TL, RECORD_DIALOG, AdwWindow)

GtkWindow *tl_record_dialog_new(GtkWindow *parent);

/* Turns to the page for debug probes. */
void tl_record_dialog_show_probe(TlRecordDialog *self, bool prefers_snapshot);
