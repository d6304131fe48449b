#include "tl-page-list.h"

#include "tl-compare-panel.h"
#include "tl-events-panel.h"
#include "tl-findings-panel.h"
#include "tl-report-panel.h"
#include "tl-rules-panel.h"
#include "tl-timing-panel.h"

#include <glib/gi18n.h>

const TlPageChoice tl_page_choices[TL_N_PAGE_CHOICES] = {
    { "findings", N_("Findings"), TL_PAGE_PROBLEMS, TL_PANEL_FINDINGS },
    { "rules", N_("Rules"), TL_PAGE_PROBLEMS, TL_PANEL_RULES },
    { "compare", N_("Compare"), TL_PAGE_PROBLEMS, TL_PANEL_COMPARE },
    { "timing", N_("Tasks"), TL_PAGE_TIMING, TL_PANEL_TIMING, TL_HAS_TASK_TIMES, TL_ENTITY_TASK },
    { "interrupts", N_("Interrupts"), TL_PAGE_TIMING, TL_PANEL_TIMING, TL_HAS_INTERRUPTS, TL_ENTITY_INTERRUPT },
    { "regions", N_("Regions"), TL_PAGE_TIMING, TL_PANEL_TIMING, TL_HAS_REGIONS, TL_ENTITY_REGION },
    { "statistics", N_("Statistics"), TL_PAGE_TIMING, TL_PANEL_STATISTICS },
    { "flows", N_("Chains"), TL_PAGE_FLOWS, TL_PANEL_FLOWS, TL_HAS_FLOWS, .report = "chains" },
    { "worst-items", N_("Worst Items"), TL_PAGE_FLOWS, TL_PANEL_FLOWS, TL_HAS_FLOWS, .report = "worst" },
    { "routes", N_("All Flows"), TL_PAGE_FLOWS, TL_PANEL_FLOWS, TL_HAS_FLOWS, .report = "flows" },
    { "graph", N_("Graph"), TL_PAGE_FLOWS, TL_PANEL_FLOWS, TL_HAS_FLOWS, .report = "graph" },
    { "sent-messages", N_("Messages"), TL_PAGE_FLOWS, TL_PANEL_FLOWS, TL_HAS_MESSAGES, .report = "messages" },
    { "objects", N_("Objects"), TL_PAGE_RESOURCES, TL_PANEL_OBJECTS, TL_HAS_OBJECTS },
    { "memory", N_("Heaps"), TL_PAGE_RESOURCES, TL_PANEL_MEMORY, TL_HAS_HEAPS, .report = "heap_users" },
    { "blocks", N_("Blocks Not Freed"), TL_PAGE_RESOURCES, TL_PANEL_MEMORY, TL_HAS_HEAPS, .report = "blocks" },
    { "stacks", N_("Stacks"), TL_PAGE_RESOURCES, TL_PANEL_MEMORY, TL_HAS_STACKS, .report = "stacks" },
    { "events", N_("Events"), TL_PAGE_LOG, TL_PANEL_EVENTS },
    { "messages", N_("Log Lines"), TL_PAGE_LOG, TL_PANEL_LOG_LINES },
};

const char *tl_page_get_title(TlPage page)
{
    const char *const titles[TL_N_PAGES] = { _("Problems"), _("Timing"), _("Flows"), _("Resources"), _("Log") };
    return titles[page];
}

static GtkWidget *make_panel(TlPanelId id, TlDocument *document)
{
    switch (id) {
    case TL_PANEL_FINDINGS:
        return tl_findings_panel_new(document, _("Findings"));
    case TL_PANEL_RULES:
        return tl_rules_panel_new(document, _("Rules"));
    case TL_PANEL_COMPARE:
        return tl_compare_panel_new(document, _("Compare"));
    case TL_PANEL_TIMING:
        return tl_timing_panel_new(document, _("Timing"));
    case TL_PANEL_STATISTICS:
        return tl_report_panel_new(document, _("Statistics"), tl_statistics_reports, true);
    case TL_PANEL_FLOWS:
        return tl_report_panel_new(document, _("Flows"), tl_flow_reports, false);
    case TL_PANEL_OBJECTS:
        return tl_report_panel_new(document, _("Objects"), tl_object_reports, false);
    case TL_PANEL_MEMORY:
        return tl_report_panel_new(document, _("Memory"), tl_memory_reports, false);
    case TL_PANEL_EVENTS:
        return tl_events_panel_new(document, _("Events"), false);
    default:
        return tl_events_panel_new(document, _("Log Lines"), true);
    }
}

TlPanel *tl_page_panel_new(TlPanelId id, TlDocument *document)
{
    return TL_PANEL(make_panel(id, document));
}

void tl_page_choice_apply(const TlPageChoice *self, TlPanel *panel)
{
    if (self->report != NULL)
        tl_report_panel_choose(TL_REPORT_PANEL(panel), self->report);
    else if (self->kind != TL_ENTITY_NONE)
        tl_timing_panel_set_kind(TL_TIMING_PANEL(panel), self->kind);
}

static TlContents find_in_entity(const TlEntity *entity)
{
    switch (entity->kind) {
    case TL_ENTITY_MUTEX:
    case TL_ENTITY_SEMAPHORE:
    case TL_ENTITY_QUEUE:
        return TL_HAS_OBJECTS;
    case TL_ENTITY_OBJECT:
        return entity->tally.count + entity->tally.n_failures > 0 || entity->tally.total > 0 ? TL_HAS_OBJECTS : 0;
    case TL_ENTITY_HEAP:
        return TL_HAS_HEAPS;
    case TL_ENTITY_STACK_LANE:
        return TL_HAS_STACKS;
    default:
        return 0;
    }
}

static TlContents find_in_timing(const TlTiming *timing, const TlSnapshot *snapshot)
{
    if (snapshot->entities[timing->subject].kind == TL_ENTITY_INTERRUPT)
        return TL_HAS_INTERRUPTS;
    for (TlMetric metric = 0; tl_metric_get_subject_kind(metric) == TL_ENTITY_TASK; metric++)
        if (tl_spread_get_worst(&timing->spreads[metric]) != NULL)
            return TL_HAS_TASK_TIMES;
    return timing->n_left_out > 0 ? TL_HAS_TASK_TIMES : 0;
}

TlContents tl_contents_find(const TlSnapshot *snapshot, const TlAnalysis *analysis)
{
    TlContents contents = tl_spans_get_length(&snapshot->flows) > 0 ? TL_HAS_FLOWS | TL_HAS_MESSAGES : 0;
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        contents |= find_in_entity(&snapshot->entities[id]) |
                    (tl_flow_list_is_empty(&snapshot->entities[id].inflows) ? 0 : TL_HAS_FLOWS);
    if (analysis == NULL)
        return contents | TL_HAS_TASK_TIMES;
    for (guint i = 0; i < analysis->timings->len; i++)
        contents |= find_in_timing(&g_array_index(analysis->timings, TlTiming, i), analysis->snapshot);
    return contents | (analysis->regions->len > 0 ? TL_HAS_REGIONS : 0);
}
