/* “Set a Limit”: makes, changes and removes the rules on one subject, in the document's rules file. */
#pragma once

#include "tl-document.h"

#include <adwaita.h>

#define TL_TYPE_LIMIT_DIALOG (tl_limit_dialog_get_type())
G_DECLARE_FINAL_TYPE(TlLimitDialog, tl_limit_dialog, TL, LIMIT_DIALOG, AdwWindow)

/* For the subject of @rule; or, if that is NULL, for what is selected, or else the trace. If no rule can name that, it
 * says why. */
void tl_limit_dialog_present(GtkWidget *owner, TlDocument *document, const TlRule *rule);
