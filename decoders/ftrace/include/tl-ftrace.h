/* Linux's own tracer: trace.dat of versions 6 and 7; the text of `trace`, `trace_pipe` and `trace-cmd report`; and
 * Android's systrace page. It does not read the text of the latency and function graph tracers, or of `report -R`.
 *
 *     trace.dat -> container -> pages -> layouts -+
 *                                                 +-> interpreter -> roles, markers -> Linux tracker
 *     text ------> line ------> sorter -> forms --+
 */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_ftrace_dat_format, tl_ftrace_text_format, tl_ftrace_html_format;
