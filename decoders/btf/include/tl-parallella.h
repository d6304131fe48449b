/* The raw records that RTFParallella's cores write, before its host program turns them into BTF.
 *
 * Reads records end to end, the host's temp.txt, and the announced batch in an image of the shared memory. Only the
 * image holds the length of a tick; the others take the option "tick-us". Records hold no names, and a ring that
 * overflowed leaves no sign. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_parallella_format;
