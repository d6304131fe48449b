/* Turns text in any encoding into UTF-8. uchardet names the encoding, and GIO converts.
 *
 * UTF-16 and UTF-32 are known by their first bytes, and are converted as a stream. In all other text the
 * digits, separators and line ends are those of ASCII, so each phrase between them is converted by itself, and only if
 * it is not UTF-8. A name then reads the same wherever it stands, and a damaged byte changes only its own phrase. */
#pragma once

#include "tl-slice.h"

#include <glib.h>
#include <stdbool.h>

enum {
    TL_ENCODING_START_SIZE = 4, /* the longest byte order mark */
    TL_ENCODING_MAX_GROWTH = 3, /* the most bytes that one byte of a phrase becomes */
};

typedef struct TlEncoding TlEncoding;

/* @start is the beginning of the text: TL_ENCODING_START_SIZE bytes, unless the text is shorter. */
TlEncoding *tl_encoding_new(const void *start, size_t size);
void tl_encoding_free(TlEncoding *self);

/* Whether it is UTF-16 or UTF-32. */
bool tl_encoding_is_wide(const TlEncoding *self);

/* Returns: (transfer full): the bytes that add @ascii to a text of which @size bytes have been written. */
GBytes *tl_encoding_dup_sequel(const TlEncoding *self, uint64_t size, const char *ascii);

/* After a lost byte, or where another encoding was appended, all further lines of a wide text read as one run of East
 * Asian characters. Returns whether @line has such a run. So may real text, so ask only of a line that is suspect. */
bool tl_encoding_is_misread(const TlEncoding *self, TlSlice line);

/* The first step: converts the next piece of a wide text, and returns that of any other as it is. A piece may end
 * within a character. The result lasts until the next call. */
TlSlice tl_encoding_convert_stream(TlEncoding *self, const void *piece, size_t size);

/* The second step, for one or more lines of that result. Returns false if they are UTF-8 already. Otherwise it replaces
 * @lines, by a text that lasts until the next call. */
bool tl_encoding_convert_lines(TlEncoding *self, TlSlice *lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlEncoding, tl_encoding_free)
