/* The ways to a moment of a document: each selects something, and brings it into view. */
#pragma once

#include "tl-document.h"

/* Only reveals the lane of what is selected, with its regions and its CPU. The others do that too. */
void tl_go_to_selected_lane(TlDocument *document);

void tl_go_to_item(TlDocument *document, TlItem item);

/* Frames and marks @range, which may reach beyond @item. */
void tl_go_to_stretch(TlDocument *document, TlItem item, TlRange range);

/* Frames @place, one of the finding's, and pins the lanes concerned temporarily. */
void tl_go_to_finding(TlDocument *document, const TlFinding *finding, TlRange place);

/* @miss is the verdict's worst, or another of its misses. */
void tl_go_to_verdict(TlDocument *document, const TlVerdict *verdict, const TlSample *miss);

/* Goes @step places down the selected task's list of worst jobs, or to its first. Returns false if it has none. */
bool tl_go_to_worst(TlDocument *document, int step);
