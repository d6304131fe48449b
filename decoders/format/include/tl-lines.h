/* The stage in front of every text format: turns bytes, in pieces of any size and in any encoding that TlEncoding
 * reads, into lines of UTF-8. Its memory is bounded.
 *
 * A line ends at LF, CR LF or CR, and is passed on by the call that brings its end. */
#pragma once

#include "tl-encoding.h"
#include "tl-slice.h"

enum {
    TL_LINE_MAX_SIZE = 64 << 10,                                       /* as it is read; a longer line is cut */
    TL_LINE_MAX_UTF8_SIZE = TL_ENCODING_MAX_GROWTH * TL_LINE_MAX_SIZE, /* as it is passed on */
};

typedef struct {
    TlSlice text;    /* trimmed, and never empty */
    uint64_t number; /* from 1 */
    bool is_too_long;
    bool is_converted;   /* it was not UTF-8 */
    bool may_hide_lines; /* see tl_encoding_is_misread() */
    bool lacks_end;      /* the input ended in it */
    bool follows_hole;   /* a run of zeros stands in the place of lines, as where a disk lost a block */
} TlLine;

/* Returns false to stop the reading. */
typedef bool (*TlLineFunc)(const TlLine *line, void *data, GError **error);

typedef struct TlLines TlLines;

TlLines *tl_lines_new(TlLineFunc func, void *data);
void tl_lines_free(TlLines *self);

bool tl_lines_feed(TlLines *self, const uint8_t *data, size_t size, GError **error);

/* Says that bytes are missing here. Drops the line in progress, and the next unless it begins with “#”, as a header
 * does: either may lack a part. */
void tl_lines_mark_gap(TlLines *self);

bool tl_lines_finish(TlLines *self, GError **error);

/* Whether the input is UTF-16 or UTF-32, where no single byte ends a line. */
bool tl_lines_are_wide(const TlLines *self);

/* Takes blanks, NULs and byte order marks off both ends. */
TlSlice tl_line_trim(TlSlice line);
