/* One measure in the dialog of limits: its worst value, and a field for its limit. It has the signal "changed". */
#pragma once

#include "tl-rules-limits.h"

#include <adwaita.h>

#define TL_TYPE_LIMIT_ROW (tl_limit_row_get_type())
G_DECLARE_FINAL_TYPE(TlLimitRow, tl_limit_row, TL, LIMIT_ROW, AdwPreferencesRow)

TlLimitRow *tl_limit_row_new(const TlLimit *limit);

/* False while its text is no limit. */
bool tl_limit_row_is_valid(TlLimitRow *self);

/* NULL if the user has left it as it was. */
const TlRuleChange *tl_limit_row_get_change(TlLimitRow *self);

void tl_limit_row_focus(TlLimitRow *self);
