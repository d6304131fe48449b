/* Turns bytes, in pieces of any size, into lines of UTF-8, in a fixed amount of memory.
 *
 * The input is in any encoding. A line ends at LF, CR LF or CR, and is passed on by the call that brings its end. */
#pragma once

#include "tl-btf-text.h"
#include "tl-encoding.h"

enum {
    TL_BTF_MAX_LINE_SIZE = 64 << 10,                                      /* as it is read; a longer line is cut */
    TL_BTF_MAX_UTF8_SIZE = TL_ENCODING_MAX_GROWTH * TL_BTF_MAX_LINE_SIZE, /* as it is passed on */
};

typedef struct {
    TlBtfText text;  /* trimmed, and never empty */
    uint64_t number; /* from 1 */
    bool is_too_long;
    bool is_converted; /* it was not UTF-8 */
    bool lacks_end;    /* the input ended in it */
    bool follows_hole; /* a run of zeros stands in the place of lines, as where a disk lost a block */
} TlBtfLine;

/* Returns false to stop the reading. */
typedef bool (*TlBtfLineFunc)(const TlBtfLine *line, void *data, GError **error);

typedef struct TlBtfLines TlBtfLines;

TlBtfLines *tl_btf_lines_new(TlBtfLineFunc func, void *data);
void tl_btf_lines_free(TlBtfLines *self);

bool tl_btf_lines_feed(TlBtfLines *self, const uint8_t *data, size_t size, GError **error);

/* Drops the line in progress, and the next unless it is a header's: either may lack a part. */
void tl_btf_lines_mark_gap(TlBtfLines *self);

bool tl_btf_lines_finish(TlBtfLines *self, GError **error);

/* Whether the input is UTF-16 or UTF-32, where no single byte ends a line. */
bool tl_btf_lines_are_wide(const TlBtfLines *self);

/* Takes blanks, NULs and byte order marks off both ends. */
TlBtfText tl_btf_trim_line(TlBtfText line);
