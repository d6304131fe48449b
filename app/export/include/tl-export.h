/* Writes a trace, or a range of it, in another tool's format. Memory does not grow with the number of events. */
#pragma once

#include "tl-snapshot.h"

#include <gio/gio.h>

typedef struct TlWalk TlWalk;

typedef struct {
    const char *name;          /* for scripts */
    const char *extensions[4]; /* with their dots, the usual one first; ends with NULL */
    const char *label;         /* untranslated */
    void (*write)(TlWalk *walk);
    bool is_binary;
} TlExportFormat;

/* Ends with a row whose name is NULL. */
const TlExportFormat *tl_export_format_list(void);

/* Both return NULL if no format fits. */
const TlExportFormat *tl_export_format_find(const char *name);
const TlExportFormat *tl_export_format_for_path(const char *path);

/* What the user wrote about a moment. */
typedef struct {
    int64_t time_ns;
    char *text; /* valid UTF-8 */
} TlExportNote;

typedef struct {
    const TlSnapshot *snapshot;
    TlRange range; /* within the trace; both ends belong to it */
    const TlExportFormat *format;
    const char *path; /* "-" is standard output */

    /* The rest is optional. */
    const TlExportNote *notes; /* in any order; those outside the range are left out */
    size_t n_notes;
    GCancellable *cancellable;
    void (*progress)(double fraction, void *data); /* on the exporting thread, often */
    void *progress_data;
} TlExport;

/* Blocks. After a failure, a file at the path is as it was before. */
bool tl_export_run(const TlExport *self, GError **error);
