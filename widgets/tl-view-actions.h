/* The commands that need a dialog, a toast or the clipboard. */
#pragma once

#include "tl-timeline.h"

void tl_view_actions_add(GActionMap *actions, TlTimeline *timeline);
