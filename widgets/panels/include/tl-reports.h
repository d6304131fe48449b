/* The tables that the panels show. Each is a function of a snapshot, and may run on any thread. */
#pragma once

#include "tl-sheet.h"

typedef struct {
    TlRange range;
    const TlProgress *progress;
} TlReportScope;

typedef struct {
    const char *title; /* untranslated */
    TlSheet *(*make)(const TlSnapshot *snapshot, TlReportScope scope);
} TlReport;

/* Each list ends with a row of NULL. Only the statistics depend on the range. */
extern const TlReport tl_statistics_reports[];
extern const TlReport tl_object_reports[];
extern const TlReport tl_memory_reports[];
extern const TlReport tl_property_reports[];
