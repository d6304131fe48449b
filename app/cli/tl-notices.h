/* Errors and warnings, which go to standard error. */
#pragma once

#include "tl-snapshot.h"

/* Sets the error and returns false. */
bool tl_usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes a line to standard error, with anything that a terminal would obey made harmless. */
void tl_print_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

void tl_print_warnings(const TlSnapshot *snapshot);
