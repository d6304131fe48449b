/* Motorola S-records, as from gdb's "dump srec memory". The bytes are decoded in the order of their addresses. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_s_records_format;
