/* Finds out how a hex dump is laid out. No tool is known by name: the layout is the one in which most lines end at the
 * address of the next. */
#pragma once

#include "tl-hex-row.h"

/* Takes the first line off @text, and returns it trimmed. */
TlSlice tl_hex_take_line(TlSlice *text);

/* Goes by the start of @text, and returns how many percent of the lines there fit; 0 if it is no dump. Where a cell has
 * several bytes, their order is still to be found. */
unsigned tl_hex_layout_find(TlHexLayout *layout, TlSlice text);
