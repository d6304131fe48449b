#include "tl-go-to.h"

#define SAMPLE_MARGIN 0.3
#define FINDING_MARGIN 0.2

void tl_go_to_selected_lane(TlDocument *document)
{
    const TlSnapshot *snapshot = document->snapshot;
    TlItem item = tl_selection_get_item(document->selection);
    TlEntityId subject = tl_selection_get_subject(document->selection);
    TlEntityId cpu = TL_NO_ENTITY;
    /* A job ends on its CPU, and a wait begins and ends next to one. */
    const int64_t times_ns[] = { item.range.end_ns - 1, item.range.end_ns, item.range.start_ns - 1 };
    for (size_t i = 0; i < G_N_ELEMENTS(times_ns) && cpu == TL_NO_ENTITY && item.kind != TL_ITEM_LANE; i++)
        if (snapshot->entities[subject].kind == TL_ENTITY_TASK)
            cpu = tl_snapshot_find_cpu_of(snapshot, subject, times_ns[i]);
    if (snapshot->entities[item.lane].kind == TL_ENTITY_STACK_LANE)
        tl_lanes_pin_temporarily(document->lanes, item.lane);
    tl_lanes_reveal(document->lanes, item.lane, cpu);
}

void tl_go_to_item(TlDocument *document, TlItem item)
{
    if (item.kind == TL_ITEM_NONE)
        return;
    tl_selection_set_item(document->selection, item);
    if (item.kind == TL_ITEM_SAMPLE && tl_range_length(item.range) > 0)
        tl_navigator_set_viewport(document->navigator, tl_viewport_around(item.range, SAMPLE_MARGIN));
    else if (item.kind != TL_ITEM_LANE)
        tl_navigator_reveal(document->navigator, item.range);
    tl_go_to_selected_lane(document);
}

void tl_go_to_stretch(TlDocument *document, TlItem item, TlRange range)
{
    tl_selection_set_item(document->selection, item);
    tl_highlights_mark_selection(document->highlights, range);
    if (tl_range_length(range) > 0)
        tl_navigator_set_viewport(document->navigator, tl_viewport_around(range, SAMPLE_MARGIN));
    else
        tl_navigator_reveal(document->navigator, range);
    tl_go_to_selected_lane(document);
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
    if (finding->kind == TL_FINDING_MISSED_PERIOD && tl_job_find_exactly(snapshot, lane, place, &job, NULL))
        return tl_item_for_sample(&(TlSample){ TL_METRIC_RESPONSE, lane, tl_range_length(place), place });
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
    tl_go_to_selected_lane(document);
}

void tl_go_to_verdict(TlDocument *document, const TlVerdict *verdict, const TlSample *miss)
{
    if (verdict->finding != NULL)
        tl_go_to_finding(document, verdict->finding, verdict->finding->range);
    else if (!verdict->has_moment)
        tl_go_to_item(document, tl_item_for_entity(document->snapshot, miss->lane));
    else if (miss->lane != TL_NO_ENTITY)
        tl_go_to_item(document, tl_item_for_sample(miss));
    else
        tl_go_to_item(document, tl_item_find_loss(document->snapshot, miss->range.start_ns, 0));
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
