/* The part of the Record dialog that is for long runs, folded away. */
#pragma once

#include <adwaita.h>

#define TL_TYPE_OVERNIGHT_ROW (tl_overnight_row_get_type())
G_DECLARE_FINAL_TYPE(TlOvernightRow, tl_overnight_row, TL, OVERNIGHT_ROW, AdwExpanderRow)

/* The row shows and changes @settings. */
void tl_overnight_row_bind(TlOvernightRow *self, GSettings *settings);

/* Takes a number that has been typed and not yet confirmed. */
void tl_overnight_row_finish_typing(TlOvernightRow *self);
