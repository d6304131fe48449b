#include "tl-go-to.h"

#define SAMPLE_MARGIN 0.3
#define FINDING_MARGIN 0.2

void tl_go_to_item(TlDocument *document, TlItem item)
{
    if (item.kind == TL_ITEM_NONE)
        return;
    tl_selection_set_item(document->selection, item);
    if (item.kind == TL_ITEM_SAMPLE && tl_range_length(item.range) > 0)
        tl_navigator_set_viewport(document->navigator, tl_viewport_around(item.range, SAMPLE_MARGIN));
    else if (item.kind != TL_ITEM_LANE)
        tl_navigator_reveal(document->navigator, item.range);
}

void tl_go_to_stretch(TlDocument *document, TlItem item, TlRange range)
{
    tl_selection_set_item(document->selection, item);
    tl_highlights_set_mark(document->highlights, &range);
    if (tl_range_length(range) > 0)
        tl_navigator_set_viewport(document->navigator, tl_viewport_around(range, SAMPLE_MARGIN));
    else
        tl_navigator_reveal(document->navigator, range);
}

/* The lane that shows best what a finding says of an entity: a stack's level, a lock's holders, or the entity's own. */
static TlEntityId find_lane(const TlSnapshot *snapshot, const TlFinding *finding, TlEntityId id)
{
    TlEntityKind kind = finding->kind == TL_FINDING_STACK_LOW ? TL_ENTITY_STACK_LANE : TL_ENTITY_HOLDER_LANE;
    TlEntityId lane = tl_snapshot_next_lane(snapshot, id, kind, TL_NO_ENTITY);
    return lane != TL_NO_ENTITY ? lane : tl_item_for_entity(snapshot, id).lane;
}

static TlItem find_item(const TlSnapshot *snapshot, const TlFinding *finding, TlRange place)
{
    TlEntityId lane = find_lane(snapshot, finding, finding->entities[0]);
    TlJob job;
    if (finding->kind == TL_FINDING_LOST_EVENTS)
        return tl_item_find_loss(snapshot, place.start_ns, 0);
    if (finding->kind == TL_FINDING_SCHEDULER_HELD && tl_job_find(snapshot, lane, place.end_ns, &job, NULL))
        return tl_item_for_sample(&(TlSample){ TL_METRIC_RESPONSE, lane, tl_range_length(job.range), job.range });
    return tl_item_for_moment(snapshot, lane, place.start_ns);
}

void tl_go_to_finding(TlDocument *document, const TlFinding *finding, TlRange place)
{
    tl_lanes_drop_temporary_pins(document->lanes);
    for (size_t i = 0; i < TL_FINDING_MOST_ENTITIES; i++)
        tl_lanes_pin_temporarily(document->lanes, find_lane(document->snapshot, finding, finding->entities[i]));
    tl_selection_set_item(document->selection, find_item(document->snapshot, finding, place));
    if (finding->kind == TL_FINDING_INTERRUPT_STORM || finding->kind == TL_FINDING_HEAP_GROWTH)
        tl_selection_set_measure(document->selection, place);
    if (tl_range_length(place) > 0)
        tl_navigator_set_viewport(document->navigator, tl_viewport_around(place, FINDING_MARGIN));
    else
        tl_navigator_reveal(document->navigator, place);
}

/* The longest calls of the selected region, or else the worst jobs of the selected task; or NULL. */
static const GArray *find_worst(TlDocument *document, TlItem selected)
{
    const TlAnalysis *analysis = tl_results_get_analysis(document->results);
    if (analysis == NULL)
        return NULL;
    bool is_other_sample = selected.kind == TL_ITEM_SAMPLE && selected.index < TL_N_METRICS;
    const TlRegionTiming *region =
        is_other_sample ? NULL
                        : tl_regions_find_call(analysis->regions, analysis->snapshot, selected.lane, selected.range);
    const TlTiming *timing = tl_timing_find(analysis->timings, tl_selection_get_subject(document->selection));
    return region != NULL ? region->worst : timing != NULL ? timing->worst : NULL;
}

bool tl_go_to_worst(TlDocument *document, int step)
{
    TlItem selected = tl_selection_get_item(document->selection);
    const GArray *worst = find_worst(document, selected);
    if (worst == NULL || worst->len == 0)
        return false;
    guint rank = selected.kind == TL_ITEM_SAMPLE ? tl_samples_find_rank(worst, selected.range) : 0;
    guint index = rank > 0 ? (rank - 1 + worst->len + step) % worst->len : 0;
    tl_go_to_item(document, tl_item_for_sample(&g_array_index(worst, TlSample, index)));
    return true;
}
