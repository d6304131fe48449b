#include "tl-hits.h"

#include "tl-stats.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#define LOCK_CYCLE_NS INT64_C(2000000000) /* a younger one may yet time out */
#define STARVED_NS INT64_C(1000000000)    /* as the finding asks */

enum {
    MOST_MESSAGES = 4096, /* texts that are remembered */
};

/* The hits of one trigger among the same entities, or with the same text. They come in the order of their starts,
 * unless a later event has changed the past. */
typedef struct {
    size_t trigger;
    TlRange latest;
    int64_t worst_ns, worst_weight;
} Series;

struct TlHits {
    TlHitFunc func;
    void *data;
    GHashTable *series, *messages; /* Series */
    GHashTable *told;              /* the triggers that have fired */
    GHashTable *excused;           /* and those that would have, but for a sleep */
    GArray *sleeps;                /* TlRange */
};

TlHits *tl_hits_new(TlHitFunc func, void *data)
{
    TlHits *self = g_new(TlHits, 1);
    *self = (TlHits){ func,
                      data,
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_hash_table_new(NULL, NULL),
                      g_hash_table_new(NULL, NULL),
                      g_array_new(FALSE, FALSE, sizeof(TlRange)) };
    return self;
}

void tl_hits_free(TlHits *self)
{
    g_hash_table_unref(self->series);
    g_hash_table_unref(self->messages);
    g_hash_table_unref(self->told);
    g_hash_table_unref(self->excused);
    g_array_unref(self->sleeps);
    g_free(self);
}

static Series *get_series(GHashTable *table, size_t trigger, const char *name)
{
    g_autofree char *key = g_strdup_printf("%zu %s", trigger, name);
    Series *series = g_hash_table_lookup(table, key);
    if (series == NULL) {
        series = g_memdup2(&(Series){ trigger, { INT64_MIN, INT64_MIN }, INT64_MIN, -1 }, sizeof *series);
        g_hash_table_insert(table, g_steal_pointer(&key), series);
    }
    return series;
}

static Series *get_series_of(TlHits *self, size_t trigger, const TlSnapshot *snapshot, const TlEntityId *entities,
                             size_t n_entities)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const TlEntityId *id = entities; id < entities + n_entities && *id != TL_NO_ENTITY; id++) {
        const TlEntity *entity = &snapshot->entities[*id];
        if (entity->kind == TL_ENTITY_REGION_LANE) { /* an outer call starts before an inner, but misses later */
            g_string_append_printf(names, "%u ", entity->number);
            entity = &snapshot->entities[entity->parent];
        }
        g_string_append_printf(names, "%s %s\n", entity->name, entity->id);
    }
    return get_series(self->series, trigger, names->str);
}

static bool is_news(const Series *series, TlRange range, int64_t weight)
{
    return range.start_ns > series->latest.start_ns || weight > series->worst_weight ||
           (range.start_ns == series->latest.start_ns && range.end_ns > series->latest.end_ns);
}

static void tell(TlHits *self, Series *series, TlRange range, int64_t weight, const char *text)
{
    bool is_new = range.start_ns != series->latest.start_ns && range.start_ns != series->worst_ns;
    if (range.start_ns >= series->latest.start_ns)
        series->latest = range;
    if (weight > series->worst_weight) {
        series->worst_ns = range.start_ns;
        series->worst_weight = weight;
    }
    g_hash_table_add(self->told, GSIZE_TO_POINTER(series->trigger));
    self->func(&(TlHit){ series->trigger, range, weight, is_new, text }, self->data);
}

/* An analysis lists only so many. The last of a full list stands for the rest, wherever they are. */
static TlRange cover_unlisted(TlRange range, guint index, guint most, const TlSnapshot *snapshot)
{
    return index + 1 == most ? (TlRange){ range.start_ns, snapshot->range.end_ns } : range;
}

/* Sleeps */

void tl_hits_note_sleep(TlHits *self, TlRange range)
{
    GArray *sleeps = self->sleeps;
    if (sleeps->len > 0 && g_array_index(sleeps, TlRange, sleeps->len - 1).start_ns == range.start_ns)
        g_array_set_size(sleeps, sleeps->len - 1);
    g_array_append_val(sleeps, range);
}

static bool excuse_loss(TlHits *self, size_t trigger, TlRange loss)
{
    for (guint i = 0; i < self->sleeps->len; i++) {
        TlRange sleep = g_array_index(self->sleeps, TlRange, i);
        if (loss.start_ns <= sleep.end_ns && loss.end_ns >= sleep.start_ns) {
            g_hash_table_add(self->excused, GSIZE_TO_POINTER(trigger));
            return true;
        }
    }
    return false;
}

/* Findings */

static bool has_settled(const TlJudging *judging, TlFindingKind kind, TlRange place)
{
    const TlSnapshot *snapshot = judging->analysis->snapshot;
    if (place.end_ns < snapshot->range.end_ns)
        return true;
    if (kind == TL_FINDING_DEADLOCK)
        return snapshot->is_finished || tl_range_length(place) >= LOCK_CYCLE_NS;
    int64_t sure_ns = judging->sure.end_ns - place.start_ns;
    return judging->sure.end_ns == snapshot->range.end_ns ||
           (kind == TL_FINDING_STARVATION ? sure_ns >= STARVED_NS
                                          : kind != TL_FINDING_PRIORITY_INVERSION || sure_ns > 0);
}

static void tell_finding(TlHits *self, const TlJudging *judging, size_t trigger, const TlFinding *finding)
{
    const TlSnapshot *snapshot = judging->analysis->snapshot;
    Series *series = get_series_of(self, trigger, snapshot, finding->entities, TL_FINDING_MOST_ENTITIES);
    const char *label = tl_finding_kind_get_label(finding->kind);
    for (guint i = 0; i <= finding->places->len; i++) { /* and then the worst, which may not be listed */
        bool is_listed = i < finding->places->len;
        TlRange place = is_listed ? g_array_index(finding->places, TlRange, i) : finding->range;
        TlRange range = is_listed ? cover_unlisted(place, i, TL_FINDING_MOST_PLACES, snapshot) : place;
        if (place.start_ns < judging->sure.start_ns || !is_news(series, range, tl_range_length(place)) ||
            !has_settled(judging, finding->kind, place) ||
            (finding->kind == TL_FINDING_LOST_EVENTS && excuse_loss(self, trigger, place)))
            continue;
        g_autofree char *text =
            place.start_ns == finding->range.start_ns || finding->entities[0] == TL_NO_ENTITY
                ? g_strdup_printf(_("%s: %s"), label, finding->summary)
                : g_strdup_printf(_("%s: It concerns %s."), label, snapshot->entities[finding->entities[0]].name);
        tell(self, series, range, tl_range_length(place), text);
    }
}

/* Misses */

/* Of @miss, only the rule, the value and the lane of the worst count. */
static char *dup_miss_text(const TlVerdict *miss, const TlSnapshot *snapshot)
{
    TlRule rule = *miss->rule;
    const TlEntity *subject = &snapshot->entities[tl_snapshot_get_subject(snapshot, miss->worst.lane)];
    const TlEntity *lane = &snapshot->entities[miss->worst.lane];
    if (lane->kind == TL_ENTITY_REGION_LANE)
        subject = tl_snapshot_get_entity(snapshot, tl_series_at(&lane->series, miss->worst.range.start_ns).value);
    bool is_named = miss->worst.lane != TL_NO_ENTITY && tl_rule_concerns(&rule, subject);
    g_autofree char *name = is_named ? tl_rules_dup_name(subject) : g_strdup(rule.name);
    rule.name = name; /* in place of a pattern */
    return tl_verdict_dup_sentence(
        &(TlVerdict){ &rule, .has_value = true, .value = miss->value, .is_bound = miss->is_bound }, snapshot);
}

/* Whether the trace's start or end, or a loss, cuts it short. */
static bool is_cut(const TlAnalysis *analysis, const TlSample *sample)
{
    /* Jitter may be from the rule's own period, of which the timings know nothing. */
    TlMetric metric = sample->metric == TL_METRIC_JITTER ? TL_METRIC_PERIOD : sample->metric;
    const TlTiming *timing =
        tl_timing_find(analysis->timings, tl_snapshot_get_subject(analysis->snapshot, sample->lane));
    return timing != NULL && timing->spreads[metric].open.lane == sample->lane &&
           timing->spreads[metric].open.range.start_ns == sample->range.start_ns;
}

/* What an open sample had come to at the last moment that is sure. */
static int64_t measure_surely(const TlJudging *judging, const TlSample *open)
{
    const TlSnapshot *snapshot = judging->analysis->snapshot;
    TlRange unsure = { MAX(judging->sure.end_ns, open->range.start_ns), open->range.end_ns };
    if (open->metric == TL_METRIC_START_DELAY)
        return MIN(open->ns, unsure.start_ns - open->range.start_ns);
    if (open->metric == TL_METRIC_EXECUTION || open->metric == TL_METRIC_OWN_DURATION)
        return open->ns - tl_snapshot_sum_busy_time(snapshot, tl_snapshot_get_subject(snapshot, open->lane), unsure);
    return open->ns - tl_range_length(unsure);
}

static void tell_miss(TlHits *self, const TlJudging *judging, Series *series, const TlSample *sample, TlRange range)
{
    const TlSnapshot *snapshot = judging->analysis->snapshot;
    const TlVerdict *verdict = &g_array_index(judging->analysis->verdicts, TlVerdict, series->trigger);
    const TlRule *rule = verdict->rule;
    TlVerdict miss = { rule, .value = verdict->value, .is_bound = verdict->is_bound, .worst = *sample };
    if (rule->test == TL_RULE_LEVEL || rule->test == TL_RULE_STACK) {
        miss.value = sample->ns;
    } else if (rule->test != TL_RULE_LOST_EVENTS) { /* whose limit is for their sum */
        bool says_if_cut = rule->test == TL_RULE_LATENCY || rule->subject_kind == TL_ENTITY_REGION;
        bool is_part = says_if_cut ? sample->doubt != TL_JOB_SURE : is_cut(judging->analysis, sample);
        bool is_unsure =
            is_part && sample->range.end_ns >= snapshot->range.end_ns && sample->range.end_ns > judging->sure.end_ns;
        miss.is_bound = is_part || sample->doubt != TL_JOB_SURE || snapshot->doubts[TL_DOUBT_SILENCE] != NULL;
        miss.value = is_unsure ? measure_surely(judging, sample) : sample->ns;
        if (is_unsure && miss.value <= rule->limit + (rule->test == TL_RULE_PERIOD ? rule->tolerance_ns : 0))
            return;
    }
    int64_t weight = llabs(miss.value - rule->limit);
    if (range.start_ns < judging->sure.start_ns || !is_news(series, range, weight) ||
        (rule->test == TL_RULE_LOST_EVENTS &&
         (range.start_ns < series->latest.start_ns || excuse_loss(self, series->trigger, sample->range))))
        return;
    g_autofree char *text = dup_miss_text(&miss, snapshot);
    tell(self, series, range, weight, text);
}

void tl_hits_tell_each(TlHits *self, const TlJudging *judging, size_t trigger)
{
    const TlAnalysis *analysis = judging->analysis;
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, trigger);
    const TlRule *rule = verdict->rule;
    for (guint i = 0; rule->test == TL_RULE_FORBID && i < analysis->findings->len; i++) {
        const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
        if (!finding->is_guess &&
            (rule->line > 0 ? tl_rule_forbids(rule, finding->kind) : finding->kind == rule->finding))
            tell_finding(self, judging, trigger, finding);
    }
    if (rule->test == TL_RULE_FORBID)
        return;

    Series *series = NULL;
    for (guint i = 0; i < verdict->misses->len; i++) {
        const TlSample *miss = &g_array_index(verdict->misses, TlSample, i);
        if (i == 0 || miss->lane != miss[-1].lane)
            series = get_series_of(self, trigger, analysis->snapshot, &miss->lane, 1);
        tell_miss(self, judging, series, miss,
                  cover_unlisted(miss->range, i, TL_CHECK_MOST_MISSES, analysis->snapshot));
    }
    series = get_series_of(self, trigger, analysis->snapshot, &verdict->worst.lane, 1);
    tell_miss(self, judging, series, &verdict->worst, verdict->worst.range); /* it may not be listed */
}

/* The latest word on the whole recording is the one that counts, so it weighs most. */
void tl_hits_tell_whole(TlHits *self, const TlAnalysis *analysis, size_t trigger)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, trigger);
    const TlFinding *finding = verdict->finding;
    Series *series = get_series(self->series, trigger, "");
    TlRange range = snapshot->range;
    if (series->worst_weight >= 0)
        range.start_ns = series->latest.start_ns;
    else if (finding != NULL)
        range.start_ns = finding->range.start_ns;
    else if (verdict->rule->test != TL_RULE_LOAD)
        range.start_ns = range.end_ns;
    g_autofree char *text =
        finding != NULL ? g_strdup_printf(_("%s: %s"), tl_finding_kind_get_label(finding->kind), finding->summary)
                        : dup_miss_text(verdict, snapshot);
    tell(self, series, range, series->worst_weight + 1, text);
}

void tl_hits_tell_message(TlHits *self, size_t trigger, int64_t time_ns, const char *message)
{
    if (g_hash_table_size(self->messages) > MOST_MESSAGES)
        g_hash_table_remove_all(self->messages);
    Series *series = get_series(self->messages, trigger, message);
    if (!is_news(series, (TlRange){ time_ns, time_ns }, 0))
        return;
    g_autofree char *text = g_strdup_printf(_("The board said “%s”."), message);
    tell(self, series, (TlRange){ time_ns, time_ns }, 0, text);
}

bool tl_hits_has_told(const TlHits *self, size_t trigger)
{
    return g_hash_table_contains(self->told, GSIZE_TO_POINTER(trigger));
}

bool tl_hits_has_excused(const TlHits *self, size_t trigger)
{
    return g_hash_table_contains(self->excused, GSIZE_TO_POINTER(trigger));
}
