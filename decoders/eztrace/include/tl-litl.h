/* Reads the LiTL files that EZTrace 1 writes: one file, a folder of ranks, or an archive from litl_merge.
 *
 * Supports LiTL 0.1.8 and later, words of 4 and 8 bytes, and both byte orders. It knows the codes of EZTrace 1.1;
 * any other is a mark. PAPI’s records are only marks too. liblitl is not used: on a damaged file it aborts or never
 * ends, and it reads only its own word size. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_litl_format;
