/* Where the time of one item of a chain went. Each stage has the time from the send that reaches it to its own. */
#include "tl-chains.h"

#include "tl-evidence.h"

#include <glib/gi18n.h>

static void clear_part(void *part)
{
    g_clear_pointer(&((TlStagePart *)part)->part.meanwhile, g_array_unref);
}

static void add_part(GArray *parts, TlEntityId stage, TlPart part)
{
    if (part.ns > 0)
        g_array_append_vals(parts, (&(TlStagePart){ part, stage }), 1);
}

static void split_interrupt(GArray *parts, const TlSnapshot *snapshot, TlEntityId stage, TlRange range,
                            int64_t taken_ns)
{
    TlRange run = { taken_ns, range.end_ns };
    int64_t own_ns = MIN(tl_snapshot_sum_busy_time(snapshot, stage, run), tl_range_length(run));
    add_part(parts, stage, (TlPart){ TL_CAUSE_OWN, .ns = own_ns, run });
    add_part(parts, stage, (TlPart){ TL_CAUSE_INTERRUPTED, .ns = tl_range_length(run) - own_ns, run });
    add_part(
        parts, stage,
        (TlPart){ TL_CAUSE_OTHER, .state = TL_STATE_WAITING, taken_ns - range.start_ns, { range.start_ns, taken_ns } });
}

/* Unless the item itself has woken the task, whatever that does before it takes the item is earlier work. */
static void split_task(GArray *parts, const TlSnapshot *snapshot, TlEntityId stage, TlRange range, const TlFlow *hop,
                       const TlProgress *progress)
{
    TlWake wake = hop != NULL ? tl_wake_find_of(snapshot, stage, hop->end_ns) : (TlWake){ 0 };
    bool is_woken =
        hop == NULL || (wake.waker == hop->from && wake.time_ns >= hop->start_ns && hop->kind != TL_FLOW_DATA);
    TlFlowReader reader;
    tl_flow_reader_init(&reader, &snapshot->entities[stage].inflows, range.start_ns);
    for (const TlFlow *other;
         hop != NULL && is_woken && (other = tl_flow_reader_next(&reader)) != NULL && other->end_ns < hop->end_ns;)
        is_woken = other->kind == TL_FLOW_WAKE_UP || other->via != hop->via;
    TlJob job = { stage,
                  .range = range,
                  .has_start = true,
                  .is_declared = true,
                  .ready_ns = range.start_ns,
                  .started_ns = is_woken ? range.start_ns : MIN(hop->end_ns, range.end_ns) };
    g_autoptr(GArray) own = tl_why_list_parts(snapshot, &job, progress);
    for (guint i = 0; i < own->len; i++) {
        TlPart *part = &g_array_index(own, TlPart, i);
        g_array_append_vals(parts,
                            (&(TlStagePart){ *part, stage,
                                             hop != NULL && part->cause == TL_CAUSE_BLOCKED && part->on == hop->via &&
                                                 part->longest.start_ns == range.start_ns }),
                            1);
        part->meanwhile = NULL;
    }
}

GArray *tl_chain_list_parts(const TlSnapshot *snapshot, const TlChain *chain, const TlChainItem *item,
                            const TlProgress *progress)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(TlStagePart));
    g_array_set_clear_func(parts, clear_part);
    for (size_t i = 0; i < chain->n_stages; i++) {
        const TlFlow *hop = i > 0 ? &item->hops[i - 1] : NULL;
        TlRange range = { hop != NULL ? hop->start_ns : item->range.start_ns,
                          i + 1 < chain->n_stages ? item->hops[i].start_ns : item->range.end_ns };
        if (snapshot->entities[chain->stages[i]].kind == TL_ENTITY_INTERRUPT)
            split_interrupt(parts, snapshot, chain->stages[i], range, hop != NULL ? hop->end_ns : range.start_ns);
        else if (range.end_ns > range.start_ns)
            split_task(parts, snapshot, chain->stages[i], range, hop, progress);
    }
    return parts;
}

char *tl_stage_part_dup_label(const TlStagePart *self, const TlSnapshot *snapshot)
{
    const TlPart *part = &self->part;
    if (self->is_hand_over)
        return g_strdup(_("Being handed over"));
    if (part->cause == TL_CAUSE_PREEMPTED && part->by == self->stage)
        return g_strdup(_("Behind its earlier work"));
    if (part->cause == TL_CAUSE_OTHER && (part->state == TL_STATE_SUSPENDED || part->state == TL_STATE_WAITING))
        return g_strdup(_("Until it next runs"));
    return tl_part_dup_label(part, snapshot, self->stage);
}

const TlStagePart *tl_chain_find_longest_delay(const GArray *parts)
{
    const TlStagePart *delay = NULL;
    for (guint i = 0; i < parts->len; i++) {
        const TlStagePart *each = &g_array_index(parts, TlStagePart, i);
        if (each->part.cause != TL_CAUSE_OWN && (delay == NULL || each->part.ns > delay->part.ns))
            delay = each;
    }
    return delay;
}

char *tl_chain_dup_sentence(const TlSnapshot *snapshot, const TlChainItem *item, const GArray *parts)
{
    const TlStagePart *delay = tl_chain_find_longest_delay(parts);
    int64_t own_ns = 0;
    for (guint i = 0; i < parts->len; i++)
        if (g_array_index(parts, TlStagePart, i).part.cause == TL_CAUSE_OWN)
            own_ns += g_array_index(parts, TlStagePart, i).part.ns;
    TlTimeText whole = tl_duration_format(tl_range_length(item->range));
    g_autofree char *cause = delay != NULL ? tl_stage_part_dup_label(delay, snapshot) : NULL;
    g_autofree char *sentence =
        delay == NULL
            ? g_strdup_printf(_("The item took %s, all of it work on the item."), whole.text)
            /* Translators: the last is a cause, such as "Preempted by Fast". */
            : g_strdup_printf(_("The item took %s for %s of work on it. The longest delay, %s, was at %s: %s."),
                              whole.text, tl_duration_format(own_ns).text, tl_duration_format(delay->part.ns).text,
                              snapshot->entities[delay->stage].name, cause);
    return g_strjoin(" ", sentence, item->is_bound ? _("The trace cuts it off, so it took at least that.") : NULL,
                     NULL);
}
