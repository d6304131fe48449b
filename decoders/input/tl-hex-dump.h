/* Memory or a file as a terminal or a debugger prints it: by xxd, od or hexdump, gdb's "x", OpenOCD's "mdw" or J-Link's
 * "mem". Other lines, such as prompts, are passed over. Cells of characters or floating-point numbers are not read. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_hex_dump_format;
