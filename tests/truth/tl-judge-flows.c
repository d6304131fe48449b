/* Items are paired as they really went, wakers are the true ones, and chains and critical paths add up. */
#include "tl-judge.h"

#include "tl-analyser.h"
#include "tl-chains.h"
#include "tl-critical-path.h"

#include <inttypes.h>

typedef struct {
    int64_t sent_ns, received_ns;
} TrueItem;

typedef struct {
    const TlJudge *judge;
    const TlActor *sender, *receiver;
    TlChain chain;
    GArray *items; /* TrueItem */
    guint n_found;
} Pipe;

static const TlStep *get_step(const TlWorld *world, guint index)
{
    return &g_array_index(world->steps, TlStep, index);
}

static GArray *list_true_items(const TlWorld *world, int receiver)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(TrueItem));
    guint n_received = 0;
    for (guint i = 0; i < world->steps->len; i++) {
        const TlStep *step = get_step(world, i);
        if (step->kind == STEP_BOOT)
            g_array_set_size(items, n_received);
        else if (step->kind == STEP_SEND && step->object == receiver)
            g_array_append_vals(items, (&(TrueItem){ step->time_ns, NEVER }), 1);
        else if (step->kind == STEP_RECEIVE && step->object == receiver)
            g_array_index(items, TrueItem, n_received++).received_ns = step->time_ns;
    }
    return items;
}

static const TlTrueJob *find_job(const TlActor *actor, int64_t time_ns)
{
    const TlTrueJob *found = NULL;
    for (guint i = 0; i < actor->jobs->len; i++)
        if (tl_actor_get_job(actor, i)->has_started && tl_actor_get_job(actor, i)->start_ns <= time_ns)
            found = tl_actor_get_job(actor, i);
    return found;
}

static void judge_parts(const Pipe *self, const TlChainItem *item)
{
    g_autoptr(GArray) parts = tl_chain_list_parts(self->judge->snapshot, &self->chain, item, NULL);
    int64_t ns = 0;
    for (guint i = 0; i < parts->len; i++)
        ns += g_array_index(parts, TlStagePart, i).part.ns;
    if (ns != tl_range_length(item->range))
        tl_report_contradiction(self->judge->report, "wrong", "sum of an item's parts", "at %s", self->receiver->name);
}

static bool judge_item(const TlChainItem *item, void *data)
{
    Pipe *self = data;
    const TlJudge *judge = self->judge;
    if (item->is_guess)
        return true;
    judge_parts(self, item);
    /* Allowance: a semaphore that was taken as a lock before the trace seems to signal when it is given back. */
    if (item->hops[0].kind != TL_FLOW_ITEM ||
        (judge->recording->spoilers != 0 && judge->snapshot->entities[item->hops[0].via].kind == TL_ENTITY_SEMAPHORE))
        return true;
    TlRange hop = tl_judge_to_truth(judge, (TlRange){ item->hops[0].start_ns, item->hops[0].end_ns });
    /* Allowance: Zephyr records a send as the call returns, which is after the wake-up that it causes. */
    int64_t lag_ns = judge->recording->writer == &tl_zephyr_truth_writer ? LONGEST_STEP_NS : 0;
    bool is_true = false;
    for (guint i = 0; i < self->items->len; i++) {
        const TrueItem *truth = &g_array_index(self->items, TrueItem, i);
        is_true |= hop.start_ns >= truth->sent_ns && hop.start_ns <= truth->sent_ns + lag_ns &&
                   hop.end_ns == truth->received_ns;
    }
    if (!is_true) {
        tl_report_contradiction(judge->report, "false", "pairing", "to %s in %s", self->receiver->name,
                                tl_judge_format(judge, hop).text);
        return true;
    }
    self->n_found++;
    const TlTrueJob *first = find_job(self->sender, hop.start_ns), *last = find_job(self->receiver, hop.end_ns);
    TlRange range = tl_judge_to_truth(judge, item->range);
    /* Allowance: a job that runs on from the one before has no start of its own in the trace. Without ready events, nor
     * has the wait that ends it. */
    bool is_start_right = item->is_bound ? range.start_ns >= first->start_ns : range.start_ns == first->start_ns;
    bool is_end_right = item->is_bound ? range.end_ns <= last->end_ns : range.end_ns == last->end_ns;
    if ((!is_start_right && !first->runs_on) || !is_end_right)
        tl_report_contradiction(judge->report, "false sample", "latency", "%s > %s is not %s, but %s",
                                self->sender->name, self->receiver->name, tl_judge_format(judge, range).text,
                                tl_judge_format(judge, (TlRange){ first->start_ns, last->end_ns }).text);
    return true;
}

static TlEntityId find_actor(const TlJudge *self, const TlActor *actor)
{
    for (int i = 0; i < self->truth->n_subjects; i++)
        if (self->truth->subjects[i].actor == actor)
            return tl_judge_find(self, &self->truth->subjects[i]);
    return TL_NO_ENTITY;
}

static void append_rule(const TlActor *sender, const TlActor *receiver, int64_t limit_ns, GString *out)
{
    g_string_append_printf(out, "[chain To %s]\npath = %s > %s\nmax-latency = %" PRId64 "ns\n", receiver->name,
                           sender->name, receiver->name, limit_ns);
}

/* A limit just under the longest item that the recording holds from end to end must not pass. */
static void judge_rule(const Pipe *self)
{
    const TlJudge *judge = self->judge;
    int64_t worst_ns = 0;
    for (guint i = 0; i < self->items->len; i++) {
        const TrueItem *item = &g_array_index(self->items, TrueItem, i);
        const TlTrueJob *first = find_job(self->sender, item->sent_ns);
        const TlTrueJob *last = find_job(self->receiver, item->received_ns);
        if (item->received_ns != NEVER && first->start_ns >= judge->truth->known_ns &&
            last->end_ns <= judge->recording->range.end_ns)
            worst_ns = MAX(worst_ns, last->end_ns - (first->runs_on ? item->sent_ns : first->start_ns));
    }
    if (worst_ns < 2)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    append_rule(self->sender, self->receiver, worst_ns - 1, text);
    g_autoptr(GArray) rules = tl_rules_parse(text->str, text->len, NULL);
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_FOR_VERDICTS);
    g_autoptr(TlAnalysis) analysis = tl_analyser_update(analyser, judge->analysis->snapshot, NULL);
    TlOutcome outcome = g_array_index(analysis->verdicts, TlVerdict, 0).outcome;
    tl_report_count_outcome(judge->report, "max-latency", outcome);
    if (outcome == TL_OUTCOME_PASS)
        tl_report_contradiction(judge->report, "false pass", "max-latency", "%s > %s took %" PRId64 " ns",
                                self->sender->name, self->receiver->name, worst_ns);
}

static void judge_pipe(const TlJudge *self, const TlActor *sender)
{
    const TlWorld *world = &self->recording->world;
    const TlActor *receiver = &world->tasks[sender->feeds];
    g_autoptr(GArray) items = list_true_items(world, sender->feeds);
    Pipe pipe = { self, sender, receiver, { { find_actor(self, sender), find_actor(self, receiver) }, 2 }, items };
    if (pipe.chain.stages[0] == TL_NO_ENTITY || pipe.chain.stages[1] == TL_NO_ENTITY)
        return;
    tl_chain_walk(self->snapshot, &pipe.chain, self->snapshot->range, judge_item, &pipe, NULL);
    judge_rule(&pipe);
    guint n_received = 0;
    for (guint i = 0; i < items->len; i++)
        n_received += g_array_index(items, TrueItem, i).received_ns <= self->recording->range.end_ns;
    if (self->recording->spoilers == 0 && pipe.n_found != n_received &&
        (pipe.n_found > 0 || self->recording->writer == &tl_psf_truth_writer))
        tl_report_contradiction(self->report, "missing sample", "latency", "%u of %u items to %s", pipe.n_found,
                                n_received, receiver->name);
}

/* Whether @waker itself made @task ready then, and not an interrupt or a tick that came while it ran. */
static bool is_true_waker(const TlWorld *world, int waker, int task, int64_t time_ns)
{
    for (guint i = 0; i < world->steps->len; i++) {
        const TlStep *step = get_step(world, i);
        if (step->kind != STEP_READY || step->task != task || step->time_ns != time_ns)
            continue;
        bool is_by_tick = step->value == READY_JOB && world->tasks[task].period_ns > 0;
        return step->value == READY_LOCK ? step->running[step->cpu] == waker
                                         : !is_by_tick && world->tasks[waker].feeds == task;
    }
    return false;
}

static void judge_path(const TlJudge *self, int task, TlEntityId id, const TlInterval *wait)
{
    const TlWorld *world = &self->recording->world;
    TlRange range = tl_range_clip((TlRange){ wait->start_ns, wait->end_ns }, self->snapshot->range);
    g_autoptr(GArray) steps = tl_critical_path_list(self->snapshot, id, range, NULL);
    int64_t reached_ns = range.start_ns;
    for (guint i = 0; i < steps->len && g_array_index(steps, TlPathStep, i).range.start_ns == reached_ns; i++)
        reached_ns = g_array_index(steps, TlPathStep, i).range.end_ns;
    if (reached_ns != range.end_ns)
        tl_report_contradiction(self->report, "wrong", "length of a path", "of %s", world->tasks[task].name);

    /* Allowance: an interrupt that is not recorded may pass for the task under it. */
    TlWake wake = tl_wake_find_at_end(self->snapshot, id, wait);
    TlRange truly = tl_judge_to_truth(self, range);
    for (int waker = 0;
         waker < world->n_tasks && wake.waker != TL_NO_ENTITY && !(self->recording->spoilers & SPOIL_NO_INTERRUPTS);
         waker++)
        if (find_actor(self, &world->tasks[waker]) == wake.waker && tl_recording_covers(self->recording, truly) &&
            tl_actor_get_state(&world->tasks[task], truly.end_ns - 1) != TRUE_ABSENT &&
            !is_true_waker(world, waker, task, truly.end_ns))
            tl_report_contradiction(self->report, "false", "waker", "%s did not end the wait of %s in %s",
                                    world->tasks[waker].name, world->tasks[task].name,
                                    tl_judge_format(self, truly).text);
}

void tl_judge_flows(const TlJudge *self)
{
    const TlWorld *world = &self->recording->world;
    for (int i = 0; i < world->n_interrupts; i++)
        if (world->interrupts[i].feeds != NOBODY)
            judge_pipe(self, &world->interrupts[i]);
    for (int i = 0; i < world->n_tasks; i++) {
        if (world->tasks[i].feeds != NOBODY)
            judge_pipe(self, &world->tasks[i]);
        TlEntityId id = find_actor(self, &world->tasks[i]);
        TlSeriesCursor cursor;
        tl_series_cursor_init(&cursor, &self->snapshot->entities[id].series, self->snapshot->range.start_ns);
        do
            if (tl_state_is_wait(cursor.interval.state))
                judge_path(self, i, id, &cursor.interval);
        while (tl_series_cursor_next(&cursor));
    }
}

char *tl_judge_dup_flow_rules(const TlWorld *world)
{
    GString *out = g_string_new("[queue *]\nmax-level = 1\n[heap *]\nmax-used = 1KiB\n[cpu *]\nmax-load = 50%\n");
    for (int i = 0; i < world->n_interrupts + world->n_tasks; i++) {
        const TlActor *sender = i < world->n_tasks ? &world->tasks[i] : &world->interrupts[i - world->n_tasks];
        if (sender->feeds != NOBODY)
            append_rule(sender, &world->tasks[sender->feeds], 500000, out);
    }
    return g_string_free(out, FALSE);
}
