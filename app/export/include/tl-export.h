/* Writes a trace, or a range of it: in another tool's format, in its own, or as a report. */
#pragma once

#include "tl-options.h"
#include "tl-painter.h"

#include <gio/gio.h>

typedef struct TlExport TlExport;
typedef struct TlWalk TlWalk;

typedef struct {
    const char *name;          /* for scripts */
    const char *extensions[4]; /* with their dots, the usual one first; ends with NULL */
    const char *label;         /* untranslated */
    void (*write)(TlWalk *walk);
    bool is_binary;
    bool (*save)(const TlExport *request, GError **error); /* in place of `write`, for what is no walk */
} TlExportFormat;

/* Only a trace for which tl_excerpt_get_suffix() has an answer can be saved in the first. */
extern const TlExportFormat tl_export_own_format;
extern const TlExportFormat tl_export_report_format;

/* Other tools' formats, for which memory does not grow with the number of events. Ends with a row whose name is NULL.
 */
const TlExportFormat *tl_export_format_list(void);

/* Both return NULL if no format fits. */
const TlExportFormat *tl_export_format_find(const char *name);
const TlExportFormat *tl_export_format_for_path(const char *path);

struct TlExport {
    const TlSnapshot *snapshot;
    TlRange range; /* within the trace; both ends belong to it */
    const TlExportFormat *format;
    const char *path; /* "-" is standard output */

    /* Only the trace's own format and the report need these. */
    const char *source_path;  /* from which the trace was loaded, */
    const TlOptions *options; /* and how */
    GPtrArray *warnings;      /* gets translated sentences about a file that was written all the same */

    /* The rest is optional. */
    const GArray *bookmarks; /* TlBookmark; those outside the range are left out */
    TlAnalysis *analysis;    /* of the trace, with the rules that the report is to show */
    TlAnalysis *baseline;    /* of an earlier trace, with which the report compares */
    const char *baseline_title;
    GCancellable *cancellable;
    void (*progress)(double fraction, void *data); /* on the exporting thread, often */
    void *progress_data;
};

/* Returns: (transfer full): the request's analysis if that is of its very snapshot, or else a new one. */
TlAnalysis *tl_export_dup_analysis(const TlExport *self);

/* Returns: (transfer container): the request's TlBookmark that touch its range. */
GArray *tl_export_list_bookmarks(const TlExport *self);

/* Blocks. After a failure, a file at the path is as it was before. */
bool tl_export_run(const TlExport *self, GError **error);
