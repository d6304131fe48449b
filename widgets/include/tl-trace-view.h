/* Everything that shows one document: the overview, the timeline, the details and the panels. */
#pragma once

#include "tl-timeline.h"

#include <adwaita.h>

#define TL_TYPE_TRACE_VIEW (tl_trace_view_get_type())
G_DECLARE_FINAL_TYPE(TlTraceView, tl_trace_view, TL, TRACE_VIEW, AdwBin)

/* Once. Show the view only when the document has a snapshot. */
void tl_trace_view_set_document(TlTraceView *self, TlDocument *document);

void tl_trace_view_set_details_shown(TlTraceView *self, bool shown);
void tl_trace_view_focus_timeline(TlTraceView *self);
void tl_trace_view_focus_filter(TlTraceView *self);
void tl_trace_view_focus_search(TlTraceView *self);

void tl_trace_view_set_panels_shown(TlTraceView *self, bool shown);
void tl_trace_view_show_panel(TlTraceView *self, const char *name);

void tl_trace_view_load_rules(TlTraceView *self, GFile *file);

/* To be inserted with the prefix "view". */
GActionGroup *tl_trace_view_get_actions(TlTraceView *self);

TlDocument *tl_trace_view_get_document(TlTraceView *self);
TlTimeline *tl_trace_view_get_timeline(TlTraceView *self);
