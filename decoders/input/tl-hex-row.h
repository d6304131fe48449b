/* One line of a hex dump: an address, cells that each show one or more bytes as a number, and perhaps the same bytes as
 * text. */
#pragma once

#include "tl-slice.h"

enum {
    TL_HEX_ROW_MOST_SIZE = 32 << 10, /* what the longest line can show */
};

typedef struct {
    unsigned address_radix; /* 0 if the lines have no address */
    unsigned radix;
    unsigned cell_size; /* in bytes; 0 for a run of digits of any length, as from "xxd -p" */
    bool big_endian;
} TlHexLayout;

typedef enum {
    TL_HEX_OTHER,   /* such as a prompt */
    TL_HEX_DAMAGED, /* it begins with an address */
    TL_HEX_DATA,
    TL_HEX_REPEAT, /* "*": the line before goes on up to the next address */
    TL_HEX_END,    /* an address alone */
} TlHexRowKind;

typedef struct {
    uint64_t address;
    size_t size;
    bool has_text; /* which agrees with the bytes */
    uint8_t bytes[TL_HEX_ROW_MOST_SIZE];
} TlHexRow;

/* @line is trimmed. */
TlHexRowKind tl_hex_row_parse(TlHexRow *self, TlSlice line, const TlHexLayout *layout);
