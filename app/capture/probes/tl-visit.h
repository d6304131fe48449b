/* All that happens while the server is connected. */
#pragma once

#include "tl-buffer-search.h"

/* Takes @link. Whatever fails, the target is left as @request says, and its `target` tells how that went. */
bool tl_visit_run(TlProbeSnapshot *request, TlLink *link, const TlBufferClues *clues, TlBufferCopy *copy,
                  GError **error);
