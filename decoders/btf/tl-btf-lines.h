/* Turns bytes, in pieces of any size, into lines of UTF-8, in a fixed amount of memory.
 *
 * The input is UTF-16 of either order, or else line by line UTF-8 or Windows-1252. A line ends at LF, CR LF or CR. */
#pragma once

#include "tl-btf-text.h"

enum {
    TL_BTF_MAX_LINE_SIZE = 64 << 10,                 /* as it is read; a longer line is cut */
    TL_BTF_MAX_UTF8_SIZE = 3 * TL_BTF_MAX_LINE_SIZE, /* as it is passed on */
};

typedef enum {
    TL_BTF_ENCODING_BYTES,
    TL_BTF_ENCODING_UTF16LE,
    TL_BTF_ENCODING_UTF16BE,
} TlBtfEncoding;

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

/* Judges by the first bytes of an input. */
TlBtfEncoding tl_btf_detect_encoding(const uint8_t *data, size_t size);

/* Takes blanks, NULs and byte order marks off both ends. */
TlBtfText tl_btf_trim_line(TlBtfText line);
