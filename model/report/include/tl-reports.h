/* Every table that the programs show. Each may be made on any thread. docs/command-line.md lists their keys. */
#pragma once

#include "tl-comparison.h"
#include "tl-event-search.h"
#include "tl-jobs.h"
#include "tl-table.h"

/* A report that needs nothing but a query. */
typedef struct {
    const char *key;   /* its name for scripts */
    const char *title; /* untranslated; NULL if another report tells people the same */
    TlTable *(*make)(TlQuery *query);
    const char *hint; /* untranslated: what to try where rows can be selected; or NULL */
    bool takes_path;
} TlReport;

/* Groups of them, each ended by a zeroed one. Their figures are of the query's range. */
extern const TlReport tl_statistics_reports[];
extern const TlReport tl_object_reports[];
extern const TlReport tl_memory_reports[];
extern const TlReport tl_flow_reports[];

/* The trace as a whole. The summary only counts the warnings, which the properties list. */
extern const TlReport tl_property_reports[];
TlTable *tl_report_summary(TlQuery *query, const char *format_title);

/* What each entity of @kind was doing at each time. With TL_ENTITY_NONE, tasks and CPUs share one table. */
TlTable *tl_report_states(TlQuery *query, const int64_t *times_ns, size_t n_times, TlEntityKind kind);

/* These are uncounted. @match may be NULL, and must outlast the table. */
TlTable *tl_report_events(TlQuery *query, const char *match, bool only_messages);
TlTable *tl_report_intervals(TlQuery *query);
TlTable *tl_report_links(TlQuery *query);

/* The rows of tl_report_links(), counted, so that they can be sorted. */
TlTable *tl_report_messages(TlQuery *query);

/* @steps are from tl_critical_path_list(). If @is_summed, each task and state gets one row. */
TlTable *tl_report_critical_path(TlQuery *query, GArray *steps, bool is_summed);

/* The events that @search has found so far. */
TlTable *tl_report_found_events(TlQuery *query, const TlEventSearch *search, bool only_messages);

/* The rest need a query with an analysis. */

/* Timing, with a row for each measure of each subject; for each subject that has samples of one measure; or for each
 * subject of @kind with all its measures side by side. If @is_brief, a subject that has no jobs gets only one row. */
TlTable *tl_report_timing(TlQuery *query, bool is_brief);
TlTable *tl_report_timing_of_metric(TlQuery *query, TlMetric metric);
TlTable *tl_report_timing_by_subject(TlQuery *query, TlEntityKind kind);

/* The columns of tl_report_timing_by_subject() for scripts, and for people the worst of each measure, worst first. */
TlTable *tl_report_timing_overview(TlQuery *query, TlEntityKind kind);

/* A row for each task of each region. */
TlTable *tl_report_regions_by_task(TlQuery *query);

/* In any of those, the first row of a task or an interrupt, or of the region of that name; or -1. */
int64_t tl_report_timing_find_row(const TlTable *table, TlEntityId subject, const char *region_name);

TlTable *tl_report_findings(TlQuery *query);
TlTable *tl_report_verdicts(TlQuery *query);

/* @changes are from tl_comparison_list(), with the query's analysis as the later. Their results are given only if
 * @is_judged. */
TlTable *tl_report_changes(TlQuery *query, TlAnalysis *before, GArray *changes, bool is_judged);

/* @parts are from tl_why_list_parts(), and both they and @job must outlast the table. If @is_unfolded, those who ran
 * during a wait get rows of their own. This one needs no analysis. */
TlTable *tl_report_job_parts(TlQuery *query, const TlJob *job, const GArray *parts, bool is_unfolded);
