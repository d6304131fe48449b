/* Receivers that wait for messages which have yet to be sent. A sum is of a receiver and a sender; or of a receiver
 * alone, for waits that no message in the trace ends. */
#include "tl-findings-parallel.h"

#include "tl-evidence.h"
#include "tl-flows.h"
#include "tl-wait-sums.h"

#include <glib/gi18n.h>

static void note_receive(const TlSearch *search, TlEntityId inbox G_GNUC_UNUSED, const TlInterval *wait)
{
    const TlSnapshot *snapshot = search->finder->snapshot;
    TlWake wake = tl_wake_find_at_end(snapshot, search->subject, wait);
    bool has_sender = wake.waker != TL_NO_ENTITY;
    if (has_sender && wake.sent_ns <= wait->start_ns)
        return;
    TlRange range =
        tl_range_clip((TlRange){ wait->start_ns, has_sender ? wake.sent_ns : wait->end_ns }, snapshot->range);
    TlFinding like = {
        TL_FINDING_LATE_SENDER, { search->subject, wake.waker }, .range = range, .weight = tl_range_length(range)
    };
    /* A sender that is waiting itself only passes the delay on. */
    if (!has_sender || tl_snapshot_sum_busy_time(snapshot, wake.waker, range) > like.weight / 2)
        tl_finder_report(search->finder, like);
}

static void search_receives(TlSearch *search)
{
    tl_search_waits(search, TL_ENTITY_IS_INBOX, note_receive);
}

/* One that collects results waits for all of its workers, and threads that take turns wait for each other alike. */
static bool is_to_blame(const TlSnapshot *snapshot, const TlFinding *sum, TlRange life, int64_t all_senders_ns)
{
    int64_t half_ns = sum->total_weight / 2;
    return half_ns >= all_senders_ns - sum->total_weight &&
           half_ns >= tl_series_sum(&snapshot->entities[sum->entities[1]].series, life).ns[TL_STATE_BLOCKED];
}

static void judge_receiver(TlFinder *self, const TlFinding *sums, size_t n_sums)
{
    TlRange life = tl_task_get_life(self->snapshot, sums->entities[0]);
    int64_t all_senders_ns = 0;
    for (size_t i = 0; i < n_sums; i++)
        all_senders_ns += sums[i].entities[1] != TL_NO_ENTITY ? sums[i].total_weight : 0;
    for (const TlFinding *sum = sums; sum < sums + n_sums; sum++) {
        if (!tl_wait_sum_is_large(sum->total_weight, tl_range_length(life)))
            continue;
        if (sum->entities[1] == TL_NO_ENTITY)
            self->has_doubt = true;
        else if (is_to_blame(self->snapshot, sum, life, all_senders_ns))
            tl_finding_say(tl_finder_add_sum(self, *sum),
                           _("%s waited %s in all, and up to %s at a time, for messages that %s had yet to send."),
                           tl_finder_name(self, sum->entities[0]), tl_duration_format(sum->total_weight).text,
                           tl_duration_format(sum->weight).text, tl_finder_name(self, sum->entities[1]));
    }
}

void tl_find_late_senders(TlFinder *self, TlEntityId none G_GNUC_UNUSED)
{
    if (self->snapshot->doubts[TL_DOUBT_WAITS] == NULL)
        tl_finder_judge_waits(self, search_receives, judge_receiver);
}

/* Where a sender's clock is behind, a late message seems to have been sent in time. */
static void search_reversed_messages(TlSearch *search)
{
    const TlColumn *messages = &search->finder->snapshot->flows.items;
    for (const TlSpan *message; (message = tl_search_next_item(search, messages, sizeof *message)) != NULL;)
        search->finder->has_doubt |= message->reversed;
}

const char *tl_doubt_late_senders(const TlPass *pass, const GArray *timings G_GNUC_UNUSED)
{
    g_auto(TlFinder) finder = { pass, pass->snapshot };
    tl_finder_search(&finder, (TlSearch){ search_reversed_messages, TL_NO_ENTITY, pass->snapshot->flows.items.length });
    if (finder.has_doubt)
        return _("Some messages arrive before they were sent: the clocks disagree. Let them be aligned.");
    return tl_wait_sums_explain_doubt(pass, tl_find_late_senders,
                                      _("A thread waited long for messages whose sending is not in the trace."));
}
