/* Asks which board to record and how, beginning with what was used last.
 *
 * Its signal "record" (GSettings *chosen, const char *recorder) comes if the user goes ahead. The recorder's name is
 * static, or NULL if none was chosen. */
#pragma once

#include <adwaita.h>

#define TL_TYPE_RECORD_DIALOG (tl_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(TlRecordDialog, tl_record_dialog, TL, RECORD_DIALOG, AdwWindow)

GtkWindow *tl_record_dialog_new(GtkWindow *parent);
