/* Asks for the earlier trace of a comparison, and reads it. */
#pragma once

#include "tl-options.h"
#include "tl-trace-view.h"

/* It is read with the @options of the trace in @view, which must last as long as that. */
void tl_baseline_choose(TlTraceView *view, TlOptions *options);
