/* The ways to a moment of a document: each selects something, and brings it into view. */
#pragma once

#include "tl-document.h"

void tl_go_to_item(TlDocument *document, TlItem item);

/* Frames and marks @range, which may reach beyond @item. */
void tl_go_to_stretch(TlDocument *document, TlItem item, TlRange range);

/* Frames @place, one of the finding's, and pins the lanes concerned temporarily. */
void tl_go_to_finding(TlDocument *document, const TlFinding *finding, TlRange place);

/* Goes @step places down the selected task's list of worst jobs, or to its first. Returns false if it has none. */
bool tl_go_to_worst(TlDocument *document, int step);
