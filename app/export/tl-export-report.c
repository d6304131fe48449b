/* One page for a review: which reports and pictures it has, and in what order. */
#include "tl-export.h"
#include "tl-html-pictures.h"
#include "tl-registry.h"
#include "tl-reports.h"
#include "tl-sink.h"

#include <glib/gi18n.h>

enum {
    MOST_BOOKMARK_PICTURES = 6,
    MOST_CHAIN_SENTENCES = 4,
    WORSE_FROM_PERCENT = 10,
};

typedef struct {
    const TlExport *request;
    TlQuery *query;
    TlHtml *html;
    TlHtmlPictures pictures;
    GPtrArray *flow_tables; /* a TlTable for each of tl_flow_reports. Finding chains takes too long to do it twice */
    TlTable *chains;        /* one of those */
} Page;

static void add_table(const Page *self, TlTable *table)
{
    tl_html_add_table(self->html, table);
    tl_table_free(table);
}

static bool is_narrowed(const Page *self)
{
    return tl_range_length(self->query->range) < tl_range_length(self->query->analysis->range);
}

static void begin_analysis_section(const Page *self, const char *title)
{
    tl_html_add_section(self->html, title);
    if (is_narrowed(self))
        tl_html_add_text(self->html, "unsure", _("This is about the whole trace, not only the range."));
}

static void add_outcome(const Page *self, const GArray *verdicts)
{
    static const char *const styles[] = {
        [TL_OUTCOME_PASS] = "good",
        [TL_OUTCOME_UNDECIDED] = "unsure",
        [TL_OUTCOME_FAIL] = "bad",
    };
    TlOutcome worst = TL_OUTCOME_PASS;
    for (guint i = 0; i < verdicts->len; i++)
        worst = MAX(worst, g_array_index(verdicts, TlVerdict, i).outcome);
    g_autoptr(TlTable) table = tl_report_verdicts(self->query);
    g_autofree char *text = g_strdup_printf(_("%s: %s"), _("Rules"), table->remark);
    tl_html_add_text(self->html, styles[worst], text);
}

static void add_finding_kinds(const Page *self, const GArray *findings)
{
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const TlFinding *finding = &g_array_index(findings, TlFinding, i);
        if (i == 0 || finding[-1].kind != finding->kind)
            g_string_append(g_string_append(kinds, i > 0 ? ", " : ""), tl_finding_kind_get_label(finding->kind));
    }
    g_autofree char *text = g_strdup_printf(_("%s: %s"), _("Findings"), kinds->str);
    tl_html_add_text(self->html, "bad", findings->len > 0 ? text : NULL);
}

/* Returns: (transfer full): a TlTable for each of @reports. One that people do not see is empty. */
static GPtrArray *make_tables(const Page *self, const TlReport *reports)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)tl_table_free);
    for (; reports->key != NULL; reports++)
        g_ptr_array_add(tables, reports->title != NULL ? reports->make(self->query) : tl_table_new_empty(NULL));
    return tables;
}

static void make_flow_tables(Page *self)
{
    self->flow_tables = make_tables(self, tl_flow_reports);
    size_t index = 0;
    while (!g_str_equal(tl_flow_reports[index].key, "chains"))
        index++;
    self->chains = self->flow_tables->pdata[index];
}

static void add_chain_sentences(const Page *self)
{
    for (uint64_t row = 0; row < MIN(self->chains->length, MOST_CHAIN_SENTENCES); row++) {
        g_autofree char *text = tl_html_pictures_dup_chain_caption(self->chains, tl_table_get_row(self->chains, row));
        tl_html_add_text(self->html, "", text);
    }
}

static void add_summary(Page *self)
{
    const TlSnapshot *snapshot = self->query->snapshot;
    const TlAnalysis *analysis = self->query->analysis;
    tl_html_add_section(self->html, _("Summary"));
    if (analysis->verdicts != NULL)
        add_outcome(self, analysis->verdicts);
    add_finding_kinds(self, analysis->findings);
    if (!snapshot->is_finished)
        tl_html_add_text(self->html, "unsure", _("More of the trace is to come, so these results may change"));
    for (size_t i = 0; i < snapshot->n_warnings; i++) {
        g_autofree char *whereabouts = tl_warning_dup_whereabouts(&snapshot->warnings[i]);
        g_autofree char *label =
            whereabouts[0] != '\0' ? g_strdup_printf(_("Warning (%s)"), whereabouts) : g_strdup(_("Warning"));
        g_autofree char *text = g_strdup_printf(_("%s: %s"), label, snapshot->warnings[i].message);
        tl_html_add_text(self->html, "unsure", text);
    }
    add_chain_sentences(self);
    add_table(self, tl_report_summary(self->query, tl_registry_get_title(snapshot->format)));
    tl_html_pictures_add_timeline(&self->pictures, self->query->range, NULL, _("Timeline"));
}

static void add_verdicts(Page *self)
{
    if (self->query->analysis->verdicts == NULL)
        return;
    begin_analysis_section(self, _("Rules"));
    add_table(self, tl_report_verdicts(self->query));
}

static void add_findings(Page *self)
{
    begin_analysis_section(self, _("Findings"));
    add_table(self, tl_report_findings(self->query));
    if (tl_snapshot_lacks_events(self->query->snapshot))
        tl_html_add_text(self->html, "unsure", tl_check_explain_missing(self->query->snapshot));
}

static void add_changes(Page *self)
{
    TlAnalysis *before = self->request->baseline;
    if (before == NULL)
        return;
    begin_analysis_section(self, _("Changes"));
    g_autofree char *title = g_strdup_printf(_("Before is “%s”"), self->request->baseline_title);
    g_autofree char *threshold = g_strdup_printf(_("Worse from +%d%%"), WORSE_FROM_PERCENT);
    g_autofree char *text = g_strjoin(" · ", title, threshold, NULL);
    tl_html_add_text(self->html, "", text);
    g_autoptr(GArray) changes = tl_comparison_list(
        before, self->query->analysis, (TlThreshold){ .share = (int64_t)TL_WHOLE_SHARE / 100 * WORSE_FROM_PERCENT });
    add_table(self, tl_report_changes(self->query, before, changes, true));
}

/* Of a group in which no table has rows, the first says why. */
static void add_tables(const Page *self, const char *title, const TlReport *reports, const GPtrArray *tables)
{
    tl_html_add_section(self->html, title);
    const char *empty_text = NULL;
    bool has_rows = false;
    for (guint i = 0; i < tables->len; i++) {
        TlTable *table = tables->pdata[i];
        empty_text = empty_text != NULL ? empty_text : table->empty_text;
        if (table->length == 0)
            continue;
        if (tables->len > 1)
            tl_html_add_heading(self->html, _(reports[i].title));
        tl_html_add_table(self->html, table);
        has_rows = true;
    }
    tl_html_add_text(self->html, "", has_rows ? NULL : empty_text);
}

static void add_worst_moments(Page *self)
{
    tl_html_pictures_add_worst(&self->pictures, self->chains);
}

static void add_timing(Page *self)
{
    begin_analysis_section(self, _("Timing"));
    tl_html_add_text(self->html, "unsure", tl_jobs_explain_absence(self->query->snapshot));
    add_table(self, tl_report_timing(self->query, true));
    tl_html_pictures_add_charts(&self->pictures);
}

static void add_flows(Page *self)
{
    add_tables(self, _("Flows"), tl_flow_reports, self->flow_tables);
    tl_html_pictures_add_graph(&self->pictures);
}

static void add_other_reports(Page *self)
{
    static const struct {
        const char *title;
        const TlReport *reports;
    } groups[] = {
        { N_("Statistics"), tl_statistics_reports },
        { N_("Objects"), tl_object_reports },
        { N_("Memory"), tl_memory_reports },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        g_autoptr(GPtrArray) tables = make_tables(self, groups[i].reports);
        add_tables(self, _(groups[i].title), groups[i].reports, tables);
    }
}

static void fill_bookmark(TlTable *table, const void *item)
{
    const TlBookmark *bookmark = item;
    tl_table_add_time(table, NULL, NULL, _("At"), bookmark->range.start_ns);
    tl_table_add_total(table, NULL, _("Duration"), TL_CELL_DURATION, tl_range_length(bookmark->range));
    tl_table_add_text(table, NULL, _("Note"), bookmark->note);
}

static void add_bookmarks(Page *self)
{
    const GArray *bookmarks = self->pictures.bookmarks;
    if (bookmarks->len == 0)
        return;
    tl_html_add_section(self->html, _("Bookmarks"));
    add_table(self, tl_table_new(self->query, fill_bookmark, NULL, g_array_ref((GArray *)bookmarks)));
    for (guint i = 0; i < MIN(bookmarks->len, MOST_BOOKMARK_PICTURES); i++) {
        const TlBookmark *bookmark = &g_array_index(bookmarks, TlBookmark, i);
        tl_html_pictures_add_timeline(&self->pictures, bookmark->range, (const TlEntityId[]){ TL_NO_ENTITY },
                                      bookmark->note);
    }
}

static void add_sections(Page *self)
{
    static void (*const steps[])(Page *) = {
        add_summary, add_verdicts, add_findings,      add_worst_moments, add_changes,
        add_timing,  add_flows,    add_other_reports, add_bookmarks,
    };
    const size_t n_steps = G_N_ELEMENTS(steps);
    const TlExport *request = self->request;
    make_flow_tables(self);
    for (size_t i = 0; i < n_steps && !g_cancellable_is_cancelled(request->cancellable); i++) {
        if (request->progress != NULL)
            request->progress((double)i / (double)n_steps, request->progress_data);
        steps[i](self);
    }
    g_ptr_array_unref(self->flow_tables);
}

static void write_page(const TlExport *request, TlAnalysis *analysis, GString *out)
{
    g_autoptr(TlQuery) query = tl_query_new_for_analysis(analysis);
    query->range = request->range;
    g_autoptr(TlPainter) painter = tl_html_pictures_new_painter();
    g_autoptr(GArray) bookmarks = tl_export_list_bookmarks(request);
    g_auto(TlHtml) html;
    tl_html_init(&html);
    add_sections(&(Page){ request, query, &html, { &html, query, bookmarks, painter } });

    bool has_name = request->source_path != NULL && !g_str_equal(request->source_path, "-");
    g_autofree char *title = has_name ? g_filename_display_basename(request->source_path) : g_strdup(_("Trace"));
    g_autofree char *subtitle = g_strdup_printf(_("A report by Tracelane %s"), TL_VERSION);
    tl_html_finish(&html, title, subtitle, out);
}

static bool save(const TlExport *request, GError **error)
{
    g_autoptr(TlSink) sink = tl_sink_open(request->path, error);
    if (sink == NULL)
        return false;
    g_autoptr(TlAnalysis) analysis = tl_export_dup_analysis(request);
    write_page(request, analysis, tl_sink_get_buffer(sink));
    return !g_cancellable_set_error_if_cancelled(request->cancellable, error) && tl_sink_commit(sink, error);
}

const TlExportFormat tl_export_report_format = {
    .name = "report",
    .extensions = { ".html" },
    .label = N_("A report for a review, as one HTML page"),
    .save = save,
};
