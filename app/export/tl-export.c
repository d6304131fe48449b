#include "tl-export-writers.h"

#include "tl-naming.h"

#include <glib/gi18n.h>
#include <string.h>

static const TlExportFormat formats[] = {
    { "btf", { ".btf" }, N_("BTF, for Tracelane and automotive tools"), tl_export_write_btf },
    { "perfetto",
      { ".pftrace", ".perfetto-trace", ".perfetto" },
      N_("Perfetto, for its viewer and SQL queries"),
      tl_export_write_perfetto,
      .is_binary = true },
    { "vcd", { ".vcd" }, N_("VCD, for waveform viewers such as GTKWave"), tl_export_write_vcd },
    { NULL },
};

const TlExportFormat *tl_export_format_list(void)
{
    return formats;
}

const TlExportFormat *tl_export_format_find(const char *name)
{
    for (const TlExportFormat *format = formats; format->name != NULL; format++)
        if (g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    return NULL;
}

const TlExportFormat *tl_export_format_for_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const TlExportFormat *format = formats; dot != NULL && format->name != NULL; format++)
        for (const char *const *extension = format->extensions; *extension != NULL; extension++)
            if (g_ascii_strcasecmp(*extension, dot) == 0)
                return format;
    return NULL;
}

TlAnalysis *tl_export_dup_analysis(const TlExport *self)
{
    if (self->analysis != NULL && self->analysis->snapshot == self->snapshot)
        return tl_analysis_ref(self->analysis);
    return tl_analysis_new((TlSnapshot *)self->snapshot, self->analysis != NULL ? self->analysis->rules : NULL, NULL);
}

GArray *tl_export_list_bookmarks(const TlExport *self)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(TlBookmark));
    for (guint i = 0; self->bookmarks != NULL && i < self->bookmarks->len; i++) {
        TlBookmark bookmark = g_array_index(self->bookmarks, TlBookmark, i);
        if (bookmark.range.start_ns <= self->range.end_ns && bookmark.range.end_ns >= self->range.start_ns)
            g_array_append_val(kept, bookmark);
    }
    return kept;
}

bool tl_export_run(const TlExport *self, GError **error)
{
    if (self->format->save != NULL)
        return self->format->save(self, error);
    g_autoptr(TlSink) sink = tl_sink_open(self->path, error);
    if (sink == NULL)
        return false;
    g_autoptr(TlSnapshot) recorded = tl_snapshot_dup_named(self->snapshot, TL_NAMING_FOR_SCRIPTS);
    TlExport request = *self;
    request.snapshot = recorded;
    g_autoptr(TlWalk) walk = tl_walk_new(&request, sink);
    self->format->write(walk);
    return !g_cancellable_set_error_if_cancelled(self->cancellable, error) && tl_sink_commit(sink, error);
}
