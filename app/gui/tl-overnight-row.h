/* The part of the Record dialog that is for long runs, folded away. It starts with the settings of last time. */
#pragma once

#include <adwaita.h>

#define TL_TYPE_OVERNIGHT_ROW (tl_overnight_row_get_type())
G_DECLARE_FINAL_TYPE(TlOvernightRow, tl_overnight_row, TL, OVERNIGHT_ROW, AdwExpanderRow)

/* Stores what has been chosen in the settings. */
void tl_overnight_row_save(TlOvernightRow *self);
