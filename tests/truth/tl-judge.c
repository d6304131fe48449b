#include "tl-judge.h"

#include "tl-standing.h"

#include <inttypes.h>

static int64_t get_time(const GArray *times, guint index)
{
    return g_array_index(times, int64_t, index);
}

/* How many lie before @time_ns. */
static guint count_before(const GArray *times, int64_t time_ns)
{
    guint low = 0;
    for (guint high = times->len; low < high;) {
        guint middle = (low + high) / 2;
        if (get_time(times, middle) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static TlRange translate(const GArray *from, const GArray *to, TlRange range)
{
    guint first = MAX(count_before(from, range.start_ns + 1), 1) - 1;
    guint last = MIN(count_before(from, range.end_ns), from->len - 1);
    return (TlRange){ range.start_ns - get_time(from, first) + get_time(to, first),
                      range.end_ns - get_time(from, last) + get_time(to, last) };
}

TlRange tl_judge_to_truth(const TlJudge *self, TlRange range)
{
    return translate(self->trace_times, self->true_times, range);
}

TlRangeText tl_judge_format(const TlJudge *self, TlRange true_range)
{
    TlRange range = translate(self->true_times, self->trace_times, true_range);
    TlRangeText out;
    g_snprintf(out.text, sizeof out.text, "%.6f..%.6f s",
               (double)(range.start_ns - self->snapshot->range.start_ns) / 1e9,
               (double)(range.end_ns - self->snapshot->range.start_ns) / 1e9);
    return out;
}

TlEntityId tl_judge_find(const TlJudge *self, const TlTrueSubject *subject)
{
    for (TlEntityId id = 0; id < self->snapshot->n_entities; id++)
        if (self->snapshot->entities[id].kind == subject->kind &&
            strcmp(self->snapshot->entities[id].recorded_name, subject->actor->name) == 0)
            return id;
    return TL_NO_ENTITY;
}

/* Allowances: a reset takes a time that no trace knows. Time may pass unseen where the trace says so, or in a marked
 * loss if there are no ticks to count. */
static bool judge_clock(const TlJudge *self)
{
    const TlRecording *recording = self->recording;
    bool has_ticks = recording->writer->tells & TELLS_TICKS && !(recording->spoilers & SPOIL_NO_TICKS);
    for (guint i = 1; i < self->true_times->len; i++) {
        TlRange shown = { get_time(self->trace_times, i - 1), get_time(self->trace_times, i) };
        TlRange real = { get_time(self->true_times, i - 1), get_time(self->true_times, i) };
        if (tl_range_length(shown) == tl_range_length(real) ||
            tl_recording_get(recording, i)->step->boot_ns != tl_recording_get(recording, i - 1)->step->boot_ns)
            continue;
        bool is_admitted = self->snapshot->doubts[TL_DOUBT_SILENCE] != NULL ||
                           (!has_ticks && tl_snapshot_has_loss(self->snapshot, shown));
        if (!is_admitted || tl_range_length(shown) > tl_range_length(real)) {
            tl_report_contradiction(self->report, "wrong", "clock",
                                    "%" PRId64 " ns pass in %s, but the trace has %" PRId64, tl_range_length(real),
                                    tl_judge_format(self, real).text, tl_range_length(shown));
            return false;
        }
    }
    return true;
}

static const char *find_fault(const TlJudge *self, const TlVerdict *verdict, const TlStanding *truth)
{
    int64_t bar = tl_rule_get_bar(verdict->rule);
    if (verdict->outcome == TL_OUTCOME_PASS)
        return bar < truth->seen ? "false pass" : NULL;
    if (verdict->outcome == TL_OUTCOME_FAIL)
        return bar >= truth->most ? "false failure" : NULL;
    if (!tl_truth_is_intact(self->truth))
        return NULL;
    if (bar < truth->proven)
        return "must fail";
    return truth->can_pass && bar >= (self->recording->spoilers & SPOIL_ENDS ? truth->far : truth->clear) ? "must pass"
                                                                                                          : NULL;
}

static void judge_verdict(const TlJudge *self, const TlVerdict *verdict)
{
    const TlRule *rule = verdict->rule;
    TlStanding truth = tl_truth_weigh(self->truth, rule);
    const char *fault = find_fault(self, verdict, &truth);

    g_autofree char *title = tl_rule_dup_title(rule);
    g_autofree char *of = g_strconcat(rule->subject_kind == TL_ENTITY_INTERRUPT ? "isr " : "", title, NULL);
    tl_report_count_outcome(self->report, of, verdict->outcome);
    if (fault == NULL)
        return;
    g_autofree char *sentence = tl_verdict_dup_sentence(verdict, self->snapshot);
    tl_report_contradiction(self->report, fault, of,
                            "line %u allows %" PRId64 "; the truth is %" PRId64 " in %s, at most %" PRId64
                            ". Value %" PRId64 ": %s",
                            rule->line, tl_rule_get_bar(rule), truth.seen, tl_judge_format(self, truth.example).text,
                            truth.most, verdict->value, sentence);
}

void tl_judge_run(const TlTruth *truth, const TlAnalysis *analysis, TlReport *report)
{
    const TlRecording *recording = truth->recording;
    g_autoptr(GArray) trace_times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) true_times = g_array_new(FALSE, FALSE, sizeof(int64_t));
    TlJudge self = { truth, recording, analysis, analysis->snapshot, report, trace_times, true_times };
    TlEventReader reader;
    tl_event_reader_init(&reader, &self.snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;)
        if (recording->writer->added_types == NULL ||
            !g_strv_contains(recording->writer->added_types, tl_snapshot_get_event_type(self.snapshot, event)->name))
            g_array_append_val(trace_times, event->time_ns);
    for (guint i = 0; i < recording->records->len; i++)
        g_array_append_val(true_times, tl_recording_get(recording, i)->step->time_ns);
    /* Allowance: bytes within an event may pass for the first after a loss. The events around are then counted as lost.
     */
    if (trace_times->len < true_times->len &&
        self.snapshot->n_lost_events == (uint64_t)recording->n_lost + true_times->len - trace_times->len)
        return;
    /* Allowance: Zephyr's stream has no counter to confirm an event beside a gap, so one may be taken for part of it.
     */
    if (trace_times->len + 1 == true_times->len && recording->writer == &tl_zephyr_truth_writer &&
        recording->n_lost > 0)
        return;
    if (trace_times->len != true_times->len) {
        tl_report_contradiction(report, "wrong", "number of events", "%u were written, and %u read", true_times->len,
                                trace_times->len);
        return;
    }

    /* Allowance: a real ring would hold at least the last switch of each CPU. */
    if (recording->spoilers & SPOIL_RING && truth->known_ns == recording->range.end_ns)
        return;

    /* With a wrong clock, all else would only repeat that. */
    if (!judge_clock(&self))
        return;
    for (guint i = 0; i < analysis->verdicts->len; i++)
        judge_verdict(&self, &g_array_index(analysis->verdicts, TlVerdict, i));
    for (int i = 0; i < truth->n_subjects; i++) {
        tl_judge_samples(&self, &truth->subjects[i]);
        if (truth->subjects[i].kind == TL_ENTITY_TASK)
            tl_judge_states(&self, &truth->subjects[i]);
    }
    tl_judge_flows(&self);
}
