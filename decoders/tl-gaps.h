/* Where the link was down during a capture, for formats whose own bytes cannot show it.
 *
 * The capture stays the board's bytes alone, so this lies beside it as "CAPTURE.gaps": the line "tracelane-gaps 1",
 * then a byte offset a line, in rising order. It also says that the file is one board's output. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

#define TL_GAPS_SUFFIX ".gaps"

/* Returns: (transfer full): the uint64_t offsets, or NULL if the capture has no such file. */
GArray *tl_gaps_read(const char *capture_path);

/* NULL for @offsets removes the file. */
bool tl_gaps_write(const char *capture_path, const GArray *offsets, GError **error);
