/* The commands that need a question, the clipboard or a panel. */
#pragma once

#include "tl-trace-view.h"

void tl_view_actions_add(GActionMap *actions, TlTraceView *view);
