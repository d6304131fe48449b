/* An export on a thread. A toast says that it is over, and one that lasts shows its progress and can be cancelled. */
#pragma once

#include "tl-export.h"
#include "tl-tab.h"

/* Exports the trace that the tab shows now, with its bookmarks. @file must have a path. */
void tl_export_job_start(TlTab *tab, GFile *file, const TlExportFormat *format, TlRange range);
