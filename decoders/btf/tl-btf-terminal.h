/* What a terminal program adds to a board's lines when it logs them. */
#pragma once

#include "tl-slice.h"

typedef enum {
    TL_BTF_TERMINAL_BOARD, /* what is left of the line, which may be nothing, came from the board */
    TL_BTF_TERMINAL_OWN,   /* the terminal says something of itself */
    TL_BTF_TERMINAL_BREAK, /* the same, and it has not listened for a while */
} TlBtfTerminalLine;

/* Takes the terminal's time off the start of a trimmed line, if it has one. */
TlBtfTerminalLine tl_btf_terminal_strip(TlSlice *line);
