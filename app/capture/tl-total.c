#include "tl-total.h"

#include <glib/gi18n.h>

enum {
    FEWEST_RISES = 2,
};

struct TlTotal {
    const TlRule *rule;
    TlRange range;     /* of the stretches so far; its end is TL_TIME_MIN before the first */
    const char *doubt; /* why the truth may be more than the total; interned */

    GHashTable *jobs; /* from a task's name and id, to its uint64_t count */

    int64_t growth; /* of the least that the heaps have in use */
    unsigned n_rises;
};

TlTotal *tl_total_new(const TlRule *rule)
{
    bool forbids_leak = rule->test == TL_RULE_FORBID && rule->finding == TL_FINDING_HEAP_GROWTH;
    if (rule->test != TL_RULE_DURATION && rule->test != TL_RULE_JOBS && !forbids_leak)
        return NULL;
    TlTotal *self = g_new(TlTotal, 1);
    *self = (TlTotal){ rule,
                       { TL_TIME_MIN, TL_TIME_MIN },
                       .jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
    return self;
}

void tl_total_free(TlTotal *self)
{
    g_hash_table_unref(self->jobs);
    g_free(self);
}

static void note_doubt(TlTotal *self, const char *doubt)
{
    if (self->doubt == NULL)
        self->doubt = g_intern_string(doubt);
}

typedef struct {
    TlTotal *total;
    uint64_t *count;
} Counter;

/* A job belongs to the first stretch in which it ends. */
static bool count_job(const TlJob *job, void *data)
{
    const Counter *self = data;
    if (job->range.end_ns <= self->total->range.end_ns)
        return true;
    if (job->outcome == TL_JOB_WHOLE && !job->may_be_sequel)
        ++*self->count;
    else if (job->outcome == TL_JOB_WHOLE || job->outcome == TL_JOB_DAMAGED)
        note_doubt(self->total, _("Some jobs are not recorded whole, so there may have been enough."));
    return true;
}

static void count_jobs(TlTotal *self, const TlAnalysis *analysis)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    note_doubt(self, tl_jobs_explain_absence(snapshot));
    note_doubt(self, tl_check_explain_missing(snapshot));
    for (guint i = 0; i < analysis->timings->len; i++) {
        TlEntityId id = g_array_index(analysis->timings, TlTiming, i).subject;
        const TlEntity *task = &snapshot->entities[id];
        if (!tl_rule_concerns(self->rule, task))
            continue;
        g_autofree char *key = g_strdup_printf("%s %s", task->name, task->id);
        Counter counter = { self, g_hash_table_lookup(self->jobs, key) };
        if (counter.count == NULL)
            g_hash_table_insert(self->jobs, g_steal_pointer(&key), counter.count = g_new0(uint64_t, 1));
        tl_jobs_walk(snapshot, id, count_job, &counter, NULL);
    }
}

/* Levels are comparable only within a stretch. From its second quarter to its last is one step between stretches, and
 * leaves out a start-up. */
static void measure_heaps(TlTotal *self, const TlSnapshot *snapshot)
{
    int64_t quarter_ns = tl_range_length(snapshot->range) / 4;
    TlRange early = { snapshot->range.start_ns + quarter_ns, snapshot->range.start_ns + 2 * quarter_ns };
    TlRange late = { snapshot->range.end_ns - quarter_ns, snapshot->range.end_ns };
    int64_t growth = 0;
    for (const TlEntity *heap = snapshot->entities + 1; heap < snapshot->entities + snapshot->n_entities; heap++)
        if (heap->kind == TL_ENTITY_HEAP && quarter_ns > 0)
            growth += tl_heap_find_floor(heap, late) - tl_heap_find_floor(heap, early);
    self->growth += growth;
    self->n_rises += growth > 0;
}

void tl_total_add(TlTotal *self, const TlAnalysis *analysis)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    if (self->rule->test == TL_RULE_JOBS)
        count_jobs(self, analysis);
    else if (self->rule->test == TL_RULE_DURATION)
        note_doubt(self, snapshot->doubts[TL_DOUBT_SILENCE]);
    else
        measure_heaps(self, snapshot);
    if (self->range.end_ns == TL_TIME_MIN)
        self->range.start_ns = snapshot->range.start_ns;
    self->range.end_ns = snapshot->range.end_ns;
}

static int64_t find_fewest_jobs(const TlTotal *self)
{
    uint64_t fewest = INT64_MAX;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, self->jobs);
    for (void *count; g_hash_table_iter_next(&iter, NULL, &count);)
        fewest = MIN(fewest, *(const uint64_t *)count);
    return (int64_t)fewest;
}

TlVerdict tl_total_judge(const TlTotal *self)
{
    const TlRule *rule = self->rule;
    if (rule->test == TL_RULE_FORBID && self->growth > 0 && self->n_rises >= FEWEST_RISES)
        return (TlVerdict){ rule, TL_OUTCOME_UNDECIDED, true,
                            .reason = _("A heap has grown again and again, too slowly for the triggers to tell "
                                        "whether it leaks.") };
    if (rule->test == TL_RULE_FORBID)
        return (TlVerdict){ rule, TL_OUTCOME_PASS };
    if (rule->test == TL_RULE_JOBS && g_hash_table_size(self->jobs) == 0)
        return (TlVerdict){ rule, TL_OUTCOME_UNDECIDED,
                            .reason = _("The trace has no task of that name. Letter case counts.") };
    int64_t value = rule->test == TL_RULE_JOBS ? find_fewest_jobs(self) : tl_range_length(self->range);
    TlOutcome shortfall = self->doubt != NULL ? TL_OUTCOME_UNDECIDED : TL_OUTCOME_FAIL;
    return (TlVerdict){ rule, value >= rule->limit ? TL_OUTCOME_PASS : shortfall, true, value, .reason = self->doubt };
}
