#include "tl-standing.h"

#include <inttypes.h>

enum {
    FAR_FACTOR = 3,
    PLAIN_PART_OF_WAIT = 20, /* the docs ask for a hundredth; near that, an inversion is not clear-cut */
    N_TENTHS = 10,
};

int64_t tl_rule_get_bar(const TlRule *rule)
{
    return rule->test == TL_RULE_PERIOD ? rule->tolerance_ns : rule->test == TL_RULE_FORBID ? 0 : rule->limit;
}

/* Times */

/* For a period, the worst case is its distance from @period_ns. One that is cut off can only be known as too long. */
static TlStanding weigh_measure(const TlRecording *recording, const TlTrueMeasure *measure, int64_t period_ns)
{
    TlStanding one = { .seen = measure->seen - period_ns, .clear = measure->high - period_ns };
    if (period_ns > 0 && measure->is_finished) {
        one.clear = MAX(one.clear, period_ns - measure->low);
        if (measure->seen > 0 && tl_true_measure_is_evident(measure, recording) &&
            measure->range.end_ns <= recording->range.end_ns)
            one.seen = MAX(one.seen, period_ns - measure->high);
    }
    one.most = measure->is_blameless ? 0 : one.clear;
    one.proven = tl_true_measure_is_evident(measure, recording) ? one.seen : 0;
    return one;
}

static TlStanding weigh_reading(const TlRecording *recording, const GArray *measures, TlMetric metric,
                                int64_t period_ns)
{
    TlStanding all = { 0 };
    for (guint i = 0; i < measures->len; i++) {
        const TlTrueMeasure *measure = &g_array_index(measures, TlTrueMeasure, i);
        if (measure->metric != metric || measure->range.end_ns < recording->range.start_ns ||
            measure->range.start_ns > recording->range.end_ns)
            continue;
        TlStanding one = weigh_measure(recording, measure, period_ns);
        all.example = one.seen > all.seen ? measure->range : all.example;
        all.proven = MAX(all.proven, one.proven);
        all.seen = MAX(all.seen, one.seen);
        all.most = MAX(all.most, one.most);
        all.clear = MAX(all.clear, one.clear);
        all.can_pass |= tl_true_measure_is_whole(measure, recording);
    }
    return all;
}

/* Allowance: a recording that ends while the scheduler is held lacks the ready events that show who has become due. So
 * any task may seem to have waited as long as that hold has lasted. */
static int64_t get_last_hold(const TlRecording *recording)
{
    const GArray *steps = recording->world.steps;
    int64_t held_ns = 0;
    for (guint i = 0; i < steps->len && recording->world.kernel.logs_holds; i++) {
        const TlStep *step = &g_array_index(steps, TlStep, i);
        if (step->time_ns > recording->range.end_ns)
            break;
        if (step->kind == STEP_HOLD || step->kind == STEP_RELEASE)
            held_ns = step->kind == STEP_HOLD ? recording->range.end_ns - step->time_ns : 0;
    }
    return held_ns;
}

static TlStanding weigh_times(const TlTruth *self, const TlTrueSubject *subject, TlMetric metric, int64_t period_ns)
{
    const TlRecording *recording = self->recording;
    TlStanding all = weigh_reading(recording, subject->readings[0], metric, period_ns);
    for (int i = 1; i < subject->n_readings; i++) {
        TlStanding other = weigh_reading(recording, subject->readings[i], metric, period_ns);
        all.proven = MIN(all.proven, other.proven);
        all.seen = MIN(all.seen, other.seen);
        all.most = MAX(all.most, other.most);
        all.clear = MAX(all.clear, other.clear);
    }
    /* Allowance: of a job that the start cuts, a trace cannot say which part was delay, nor who ran before the first
     * switch. */
    all.far = FAR_FACTOR * all.clear + self->known_ns - recording->range.start_ns +
              weigh_reading(recording, subject->readings[0], TL_METRIC_RESPONSE, 0).clear;
    all.far = MAX(all.far, get_last_hold(recording));
    return all;
}

/* Loads */

static int64_t get_share(int64_t part_ns, int64_t whole_ns)
{
    return whole_ns > 0 ? (part_ns * TL_WHOLE_SHARE + whole_ns - 1) / whole_ns : 0;
}

/* The time from the last record before a reset to the first after it, of which the length cannot be known. */
static int64_t get_outage(const TlRecording *recording)
{
    for (guint i = 0; i < recording->gaps->len; i++) {
        TlRange gap = g_array_index(recording->gaps, TlRange, i);
        if (gap.start_ns < recording->world.outage.start_ns && recording->world.outage.start_ns < gap.end_ns)
            return tl_range_length(gap);
    }
    return 0;
}

/* Allowances: until a CPU's first switch anybody may have had it, and a reset may count as taking no time. */
static TlStanding weigh_load(const TlTruth *self, const TlTrueSubject *subject)
{
    const TlRecording *recording = self->recording;
    TlRange range = recording->range;
    int64_t whole_ns = tl_range_length(range);
    int64_t busy_ns = tl_truth_get_busy(self, subject, range);
    int64_t known_busy_ns = tl_truth_get_busy(self, subject, (TlRange){ self->known_ns, range.end_ns });
    bool is_named = subject->kind == TL_ENTITY_TASK || recording->writer->tells & TELLS_EXITS;
    TlStanding load = {
        .proven = get_share(known_busy_ns, whole_ns),
        .seen = get_share(is_named ? busy_ns : known_busy_ns, whole_ns),
        .most = get_share(busy_ns, whole_ns - get_outage(recording)),
        .clear = get_share(known_busy_ns + self->known_ns - range.start_ns, whole_ns),
        .can_pass = known_busy_ns > 0,
        .example = range,
    };
    load.far = FAR_FACTOR * load.clear;
    return load;
}

/* Findings */

/* Notes something that may be found; and that must be, if it @is_plain and lies within the recorded time. */
static void note_occurrence(TlStanding *self, const TlRecording *recording, TlRange range, bool is_plain)
{
    if (range.start_ns > recording->range.end_ns)
        return;
    self->most = self->clear = 1;
    if (is_plain && range.start_ns >= recording->range.start_ns && range.end_ns <= recording->range.end_ns) {
        self->proven = self->seen = 1;
        self->example = range;
    }
}

/* Allowance: tasks that locked each other out before the recording began may leave no event at all. */
static void weigh_deadlocks(TlStanding *self, const TlRecording *recording)
{
    for (guint i = 0; i < recording->world.deadlocks->len; i++)
        note_occurrence(self, recording, g_array_index(recording->world.deadlocks, TlRange, i), true);
}

static void weigh_inversions(TlStanding *self, const TlRecording *recording)
{
    const TlWorld *world = &recording->world;
    for (guint i = 0; i < world->lock_waits->len; i++) {
        const TlLockWait *wait = &g_array_index(world->lock_waits, TlLockWait, i);
        bool is_plain = false;
        for (int task = 0; task < world->n_tasks; task++)
            is_plain |= wait->bystander_ns[task] * PLAIN_PART_OF_WAIT > tl_range_length(wait->range);
        if (wait->may_be_inverted && wait->range.end_ns >= recording->range.start_ns)
            note_occurrence(self, recording, wait->range, is_plain && wait->is_finished && !wait->has_changed_hands);
        /* Allowance: a format that does not show deadlocks learns a lock's holder only when that lets go. */
        if (!wait->is_finished && !(recording->writer->tells & TELLS_DEADLOCKS))
            self->clear = 1;
    }
}

static bool has_any_within(const GArray *times, TlRange range)
{
    for (guint i = 0; i < times->len; i++)
        if (range.start_ns <= g_array_index(times, int64_t, i) && g_array_index(times, int64_t, i) <= range.end_ns)
            return true;
    return false;
}

/* It is clear-cut if the heap leaks in every tenth of the recording, or never. */
static void weigh_heap_growth(TlStanding *self, const TlRecording *recording)
{
    int64_t tenth_ns = tl_range_length(recording->range) / N_TENTHS;
    bool is_steady = !(recording->spoilers & SPOIL_RESET);
    for (int i = 0; i < N_TENTHS; i++) {
        int64_t start_ns = recording->range.start_ns + i * tenth_ns;
        is_steady &= has_any_within(recording->world.leaks, (TlRange){ start_ns + 1, start_ns + tenth_ns - 1 });
    }
    if (has_any_within(recording->world.leaks, recording->range))
        note_occurrence(self, recording, recording->range, is_steady);
}

static void weigh_failed_allocations(TlStanding *self, const TlRecording *recording)
{
    for (guint i = 0; i < recording->world.failed_allocations->len; i++) {
        int64_t time_ns = g_array_index(recording->world.failed_allocations, int64_t, i);
        if (time_ns >= recording->range.start_ns)
            note_occurrence(self, recording, (TlRange){ time_ns, time_ns }, true);
    }
}

static const struct {
    TlFindingKind kind;
    TlTells needs;
    TlStepKind evidence; /* without such an event, nothing shows that this kind was switched on */
    void (*weigh)(TlStanding *self, const TlRecording *recording);
} findings[] = {
    { TL_FINDING_DEADLOCK, TELLS_DEADLOCKS, STEP_GIVE, weigh_deadlocks },
    { TL_FINDING_PRIORITY_INVERSION, TELLS_INVERSIONS, STEP_GIVE, weigh_inversions },
    { TL_FINDING_HEAP_GROWTH, 0, STEP_ALLOCATE, weigh_heap_growth },
    { TL_FINDING_ALLOCATION_FAILED, 0, STEP_ALLOCATE, weigh_failed_allocations },
};

static TlStanding weigh_finding(const TlRecording *recording, TlFindingKind kind)
{
    size_t row = 0;
    while (findings[row].kind != kind)
        row++;
    TlStanding standing = { .far = INT64_MAX, .example = recording->range };
    findings[row].weigh(&standing, recording);
    bool is_told = (recording->writer->tells & findings[row].needs) == findings[row].needs;
    standing.can_pass = is_told && tl_recording_has_step(recording, findings[row].evidence);
    /* Allowance: after a late start, the holder of a lock may not be known. */
    if (!is_told || (findings[row].needs != 0 && recording->spoilers & SPOIL_ENDS))
        standing.proven = 0;
    return standing;
}

TlStanding tl_truth_weigh(const TlTruth *self, const TlRule *rule)
{
    const TlRecording *recording = self->recording;
    int64_t n_lost = recording->n_lost;
    if (rule->test == TL_RULE_LOST_EVENTS)
        return (TlStanding){ n_lost, n_lost, n_lost, n_lost, n_lost, recording->writer->tells & TELLS_LOSSES };
    if (rule->test == TL_RULE_FORBID)
        return weigh_finding(recording, rule->finding);
    const TlTrueSubject *subject = self->subjects;
    while (strcmp(subject->actor->name, rule->name) != 0)
        subject++;
    if (rule->test == TL_RULE_LOAD)
        return weigh_load(self, subject);
    if (rule->test == TL_RULE_MAXIMUM)
        return weigh_times(self, subject, rule->metric, 0);
    return weigh_times(self, subject, TL_METRIC_PERIOD, subject->actor->period_ns);
}

/* Rules */

/* Each has a section of its own, since a section takes a key only once. */
static void propose_around(const TlTruth *self, TlRule rule, const char *other_line, GString *out)
{
    TlStanding truth = tl_truth_weigh(self, &rule);
    const int64_t bars[] = { truth.seen / 2, truth.proven - 1, truth.seen - 1,  truth.seen,
                             truth.most,     truth.clear,      truth.clear + 1, truth.far };
    int64_t previous = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(bars); i++) {
        if (bars[i] < 0 || bars[i] == previous)
            continue;
        previous = bars[i];
        g_string_append_printf(out, "[%s %s]\n%s%s = ", tl_rules_get_section(rule.subject_kind),
                               rule.name != NULL ? rule.name : "", other_line, rule.key);
        if (rule.test == TL_RULE_LOAD)
            g_string_append_printf(out, "%" PRId64 ".%07" PRId64 "%%\n", bars[i] / (TL_WHOLE_SHARE / 100),
                                   bars[i] % (TL_WHOLE_SHARE / 100));
        else
            g_string_append_printf(out, "%" PRId64 "%s\n", bars[i], rule.test == TL_RULE_LOST_EVENTS ? "" : "ns");
    }
}

char *tl_truth_dup_rules(const TlTruth *self)
{
    static const TlRule keys[] = {
        { "deadline", TL_ENTITY_TASK, TL_RULE_MAXIMUM, TL_METRIC_RESPONSE },
        { "max-execution", TL_ENTITY_TASK, TL_RULE_MAXIMUM, TL_METRIC_EXECUTION },
        { "max-start-delay", TL_ENTITY_TASK, TL_RULE_MAXIMUM, TL_METRIC_START_DELAY },
        { "max-jitter", TL_ENTITY_TASK, TL_RULE_JITTER },
        { "max-load", TL_ENTITY_TASK, TL_RULE_LOAD },
        { "max-execution", TL_ENTITY_INTERRUPT, TL_RULE_MAXIMUM, TL_METRIC_OWN_DURATION },
        { "max-duration", TL_ENTITY_INTERRUPT, TL_RULE_MAXIMUM, TL_METRIC_DURATION },
        { "max-wake-delay", TL_ENTITY_INTERRUPT, TL_RULE_MAXIMUM, TL_METRIC_WAKE_DELAY },
        { "max-load", TL_ENTITY_INTERRUPT, TL_RULE_LOAD },
    };
    GString *out = g_string_new("[trace]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(findings); i++)
        g_string_append_printf(out, "forbid = %s\n", tl_finding_kind_get_key(findings[i].kind));
    propose_around(self, (TlRule){ "max-lost-events", TL_ENTITY_NONE, TL_RULE_LOST_EVENTS }, "", out);
    for (int i = 0; i < self->n_subjects; i++) {
        const TlTrueSubject *subject = &self->subjects[i];
        g_autofree char *name = g_strdup(subject->actor->name);
        g_autofree char *period = g_strdup_printf("period = %" PRId64 "ns\n", subject->actor->period_ns);
        for (size_t j = 0; j < G_N_ELEMENTS(keys); j++) {
            TlRule rule = keys[j];
            rule.name = name;
            if (rule.subject_kind == subject->kind && (rule.test != TL_RULE_JITTER || subject->actor->period_ns > 0))
                propose_around(self, rule, rule.test == TL_RULE_JITTER ? period : "", out);
        }
    }
    return g_string_free(out, FALSE);
}
