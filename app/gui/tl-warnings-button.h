/* The header bar's way to a trace's warnings. It shows only when there are some. */
#pragma once

#include "tl-snapshot.h"

#include <adwaita.h>

#define TL_TYPE_WARNINGS_BUTTON (tl_warnings_button_get_type())
G_DECLARE_FINAL_TYPE(TlWarningsButton, tl_warnings_button, TL, WARNINGS_BUTTON, AdwBin)

/* @snapshot may be NULL. */
void tl_warnings_button_set_snapshot(TlWarningsButton *self, TlSnapshot *snapshot);
