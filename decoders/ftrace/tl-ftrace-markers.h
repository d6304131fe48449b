/* What programs write to trace_marker. By Android's conventions, some texts are regions, counters and spans across
 * threads. Any other is a message. */
#pragma once

#include "tl-linux.h"
#include "tl-slice.h"

typedef struct TlFtraceMarkers TlFtraceMarkers;

TlFtraceMarkers *tl_ftrace_markers_new(TlBuilder *builder, TlLinux *tracker);

/* Notes the spans that never end, and frees it. */
void tl_ftrace_markers_finish(TlFtraceMarkers *self);

/* Fills in @event, with which the tracker has begun. */
void tl_ftrace_markers_apply(TlFtraceMarkers *self, TlEvent *event, uint64_t tid, TlSlice text);
