/* Unpacks Intel HEX, as debuggers save a target's memory, around any stream format.
 *
 * The data comes out in address order, with the holes between addresses closed; where lines overlap, the later one
 * wins. Since lines may be in any order, nothing comes out before the input ends. Start addresses are ignored. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_intel_hex_format;
