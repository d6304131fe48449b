/* A range in the trace's own format, with what it takes to show its findings again, and with its bookmarks. */
#include "tl-excerpt.h"
#include "tl-export.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

static bool overlaps(TlRange a, TlRange b)
{
    return a.start_ns <= b.end_ns && a.end_ns >= b.start_ns;
}

/* A wait for a lock is understood only with the take before it. A semaphore also needs the give that shows it to be a
 * lock. */
static void cover_holds(TlRange *wide, const TlSnapshot *snapshot, const TlFinding *finding, TlRange place)
{
    for (size_t i = 0; i < TL_FINDING_MOST_ENTITIES && finding->entities[i] != TL_NO_ENTITY; i++) {
        TlInterval hold = tl_series_at(tl_lock_get_holders(snapshot, finding->entities[i]), place.start_ns);
        if (hold.state == TL_REGION_NONE)
            continue;
        wide->start_ns = MIN(wide->start_ns, hold.start_ns);
        if (snapshot->entities[finding->entities[i]].kind == TL_ENTITY_SEMAPHORE && hold.end_ns < TL_TIME_MAX)
            wide->end_ns = MAX(wide->end_ns, hold.end_ns);
    }
}

static TlRange widen(TlRange range, const TlAnalysis *analysis)
{
    TlRange wide = range;
    for (guint i = 0; i < analysis->findings->len; i++) {
        const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
        for (guint j = 0; j < finding->places->len; j++) {
            TlRange place = g_array_index(finding->places, TlRange, j);
            /* A deadlock never ends, and must not draw all of its past into every later range. */
            if (overlaps(place, range) && range.start_ns - place.start_ns <= tl_range_length(range))
                cover_holds(&wide, analysis->snapshot, finding, place);
        }
    }
    return tl_range_clip(wide, analysis->snapshot->range);
}

/* The kinds of finding that occur wholly within @range, a bit for each. */
static uint64_t list_kinds(const TlAnalysis *analysis, TlRange range)
{
    uint64_t kinds = 0;
    for (guint i = 0; i < analysis->findings->len; i++) {
        const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
        for (guint j = 0; j < finding->places->len; j++) {
            TlRange place = tl_range_clip(g_array_index(finding->places, TlRange, j), analysis->snapshot->range);
            if (place.start_ns >= range.start_ns && place.end_ns <= range.end_ns)
                kinds |= UINT64_C(1) << finding->kind;
        }
    }
    return kinds;
}

/* Some findings rest on what is usual for a task, which a short range cannot show. */
static void tell_lost_findings(const TlExport *request, const TlAnalysis *whole, TlSnapshot *part)
{
    uint64_t kinds = list_kinds(whole, request->range);
    g_autoptr(TlAnalysis) analysis = kinds != 0 ? tl_analysis_new(part, NULL, NULL) : NULL;
    kinds &= analysis != NULL ? ~list_kinds(analysis, part->range) : 0;
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (kinds >> kind & 1)
            g_ptr_array_add(
                request->warnings,
                g_strdup_printf(_("The saved range is too short to show “%s” by itself. Save a longer one."),
                                tl_finding_kind_get_label(kind)));
}

static bool save(const TlExport *request, GError **error)
{
    g_autoptr(TlAnalysis) analysis = tl_export_dup_analysis(request);
    g_autoptr(GArray) bookmarks = tl_export_list_bookmarks(request);
    g_autoptr(GError) failure = NULL;
    TlExcerpt excerpt = {
        .source_path = request->source_path,
        .options = request->options,
        .snapshot = request->snapshot,
        .range = widen(request->range, analysis),
        .bookmarks = bookmarks,
        .bookmarks_error = &failure,
        .cancellable = request->cancellable,
        .progress = request->progress,
        .progress_data = request->progress_data,
    };
    g_autoptr(TlSnapshot) part = tl_excerpt_save(&excerpt, request->path, error);
    if (part == NULL)
        return false;
    tell_lost_findings(request, analysis, part);
    if (failure != NULL)
        g_ptr_array_add(request->warnings, g_strdup_printf(_("Could not save the bookmarks: %s"), failure->message));
    return true;
}

const TlExportFormat tl_export_own_format = {
    .name = "own",
    .label = N_("The trace’s own format, with every event"),
    .is_binary = true,
    .save = save,
};
