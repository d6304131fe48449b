/* Writes a first rules file from a trace that is known to be good. */
#include "tl-analysis-private.h"

#include "tl-chains.h"
#include "tl-evidence.h"
#include "tl-text.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <string.h>

enum {
    FEWEST_PERIODS = 8,
    MOST_REGIONS = 20,
    MOST_CHAINS = 10,
    MOST_LEVELS = 100,        /* of queues, and of heaps */
    LEAST_JITTER_PARTS = 100, /* of the period */
};

/* The worst of all that bear one name, since a rule holds for them all. */
typedef struct {
    TlEntityKind kind;
    char *name;
    bool has_samples[TL_N_METRICS];
    int64_t max_ns[TL_N_METRICS];
    int64_t busy_ns;
    const TlTiming *periodic;
    int64_t free_stack; /* in bytes; 0 if that of one of them is not known */
} Subject;

/* Two significant digits. */
static int64_t round_up(int64_t value)
{
    int64_t step = 1;
    while (value / step >= 100)
        step *= 10;
    return MIN((value + step - 1) / step * step, TL_TIME_MAX);
}

static int64_t add_room(int64_t value)
{
    return round_up(value + value / 4 + 1);
}

static bool can_be_named(const char *name)
{
    return name[0] != '\0' && strchr(name, '*') == NULL;
}

static void append_time(GString *out, const char *key, int64_t ns)
{
    g_string_append_printf(out, "%s = %s\n", key, tl_duration_format_exact(ns).text);
}

static void append_maximum(GString *out, const char *key, const Subject *subject, TlMetric metric)
{
    if (subject->has_samples[metric])
        append_time(out, key, add_room(subject->max_ns[metric]));
}

static void append_beat(GString *out, const TlTiming *timing)
{
    const TlSpread *periods = &timing->spreads[TL_METRIC_PERIOD];
    int64_t period_ns = 0;
    tl_duration_parse(tl_duration_format(timing->period_ns).text, &period_ns);
    int64_t jitter_ns = MAX(periods->max.ns - period_ns, period_ns - periods->min.ns);
    append_time(out, "period", period_ns);
    append_time(out, "max-jitter", MAX(add_room(jitter_ns), round_up(period_ns / LEAST_JITTER_PARTS)));
}

static void append_subject(GString *out, const TlSnapshot *snapshot, const Subject *subject)
{
    g_string_append_printf(out, "\n[%s %s]\n", tl_rules_get_section(subject->kind), subject->name);
    append_maximum(out, "deadline", subject, TL_METRIC_RESPONSE);
    append_maximum(out, "max-execution", subject,
                   subject->kind == TL_ENTITY_TASK ? TL_METRIC_EXECUTION : TL_METRIC_OWN_DURATION);
    append_maximum(out, "max-wake-delay", subject, TL_METRIC_WAKE_DELAY);
    if (subject->periodic != NULL)
        append_beat(out, subject->periodic);
    double percent = 100.0 * (double)subject->busy_ns / (double)MAX(tl_range_length(snapshot->range), 1);
    g_string_append_printf(out, "max-load = %" PRId64 "%%\n", (int64_t)(percent * 1.25) + 1);
    if (subject->free_stack > 0)
        g_string_append_printf(out, "min-free-stack = %" PRId64 "B\n", subject->free_stack * 3 / 4);
}

static void take_in(Subject *self, const TlCoverage *coverage, const TlTiming *timing, bool is_first)
{
    for (TlMetric metric = 0; metric < TL_N_METRICS; metric++) {
        const TlSpread *spread = &timing->spreads[metric];
        self->has_samples[metric] |= spread->count > 0;
        self->max_ns[metric] = MAX(self->max_ns[metric], MAX(MAX(spread->max.ns, spread->open.ns), spread->most_ns));
    }
    TlBusyShare load = tl_coverage_get_load(coverage, timing->subject);
    self->busy_ns = MAX(self->busy_ns, load.most_ns);
    const TlSpread *periods = &timing->spreads[TL_METRIC_PERIOD];
    bool keeps_beat = !timing->is_by_start && periods->count >= FEWEST_PERIODS &&
                      timing->n_on_period == periods->count &&
                      MAX(periods->open.ns, periods->most_ns) <= periods->max.ns;
    self->periodic = is_first && keeps_beat ? timing : NULL;
}

static void append_trace(GString *out, const TlSnapshot *snapshot, const GArray *timings, const GArray *findings)
{
    TlPass pass = tl_pass_make_single(snapshot, NULL);
    g_string_append_printf(
        out, "# %s\n\n[trace]\nversion = %d\n",
        _("Limits a quarter above the worst that one trace showed. Change them to what is required."),
        TL_RULES_VERSION);
    if (tl_finding_kind_is_recorded(TL_FINDING_LOST_EVENTS, snapshot))
        g_string_append(out, "max-lost-events = 0\n");
    unsigned found = 1U << TL_FINDING_LOST_EVENTS;
    for (guint i = 0; i < findings->len; i++)
        found |= 1U << g_array_index(findings, TlFinding, i).kind;
    found |= found & 1U << TL_FINDING_ACTIVATION_LOST ? 1U << TL_FINDING_MISSED_PERIOD : 0;
    size_t start = out->len;
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (!(found & 1U << kind) && tl_finding_kind_is_recorded(kind, snapshot) &&
            tl_findings_explain_doubt(kind, &pass, timings) == NULL)
            g_string_append_printf(out, "%s%s", out->len == start ? "forbid = " : "; ", tl_finding_kind_get_key(kind));
    g_string_append(out, out->len > start ? "\n" : "");
}

/* Regions */

static int compare_totals(const void *a, const void *b)
{
    int64_t first = (*(const TlRegionTiming *const *)a)->total_ns;
    int64_t second = (*(const TlRegionTiming *const *)b)->total_ns;
    return (second > first) - (second < first);
}

static void append_text(GString *out, const char *key, const char *text)
{
    g_autofree char *printable = tl_text_dup_printable(text);
    g_string_append_printf(out, "%s = \"%s\"\n", key, printable);
}

/* The user's own intervals, and the regions that take the most time. */
static void append_regions(GString *out, const TlAnalysis *analysis)
{
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    for (guint i = 0; i < analysis->regions->len; i++)
        g_ptr_array_add(regions, &g_array_index(analysis->regions, TlRegionTiming, i));
    g_ptr_array_sort(regions, compare_totals);
    for (guint i = 0, n_recorded = 0; i < regions->len; i++) {
        const TlRegionTiming *region = regions->pdata[i];
        const TlSpread *spread = &region->duration;
        g_autofree char *name = tl_rules_dup_name(&(TlEntity){ .recorded_name = region->name });
        if (region->interval == NULL && (spread->count == 0 || !can_be_named(name) || n_recorded++ >= MOST_REGIONS))
            continue;
        g_string_append_printf(out, "\n[%s %s]\n", region->interval != NULL ? "interval" : "region", name);
        if (region->interval != NULL) {
            append_text(out, "from", region->interval->from);
            append_text(out, "to", region->interval->to);
        }
        if (spread->count > 0)
            append_time(out, "max-duration", add_room(MAX(MAX(spread->max.ns, spread->open.ns), spread->most_ns)));
    }
}

/* Chains, queues and heaps. A trace may not show enough of one to decide a rule, so each is tried. */

static bool would_do(const TlAnalysis *analysis, const TlVerdict *verdict)
{
    return verdict->has_value && (verdict->outcome == TL_OUTCOME_PASS || tl_snapshot_lacks_events(analysis->snapshot));
}

static void append_chains(GString *out, const TlAnalysis *analysis)
{
    g_autoptr(GArray) chains = tl_chains_find(analysis->snapshot, analysis->range, NULL);
    for (guint i = 0; i < MIN(chains->len, MOST_CHAINS); i++) {
        g_autofree char *name = tl_chain_dup_name(&g_array_index(chains, TlChain, i), analysis->snapshot);
        g_autofree char *path = tl_text_dup_printable(name);
        TlRule rule = { "", .test = TL_RULE_LATENCY, .limit = TL_TIME_MAX, .path = path };
        rule.limit = add_room(tl_check_probe(analysis, &rule, TL_NO_ENTITY).value);
        TlVerdict verdict = tl_check_probe(analysis, &rule, TL_NO_ENTITY);
        if (!would_do(analysis, &verdict))
            continue;
        g_string_append_printf(out, "\n[chain %s]\n", path);
        append_time(out, "max-latency", rule.limit);
    }
}

/* The limit for all of @ids, or 0 if none would do. One above the capacity would say nothing. */
static int64_t find_level_limit(const TlAnalysis *analysis, TlEntityKind kind, const GPtrArray *ids)
{
    int64_t limit = 0;
    for (guint i = 0; i < ids->len; i++) {
        TlEntityId id = GPOINTER_TO_UINT(ids->pdata[i]);
        TlRule rule = { "", kind, TL_RULE_LEVEL, .limit = INT64_MAX, .unit = TL_UNIT_COUNT };
        int64_t peak = CLAMP(tl_check_probe(analysis, &rule, id).value, 0, TL_TIME_MAX);
        int64_t capacity = analysis->snapshot->entities[id].capacity;
        rule.limit = capacity > 0 && capacity >= peak ? MIN(add_room(peak), capacity) : add_room(peak);
        TlVerdict verdict = tl_check_probe(analysis, &rule, id);
        if (!would_do(analysis, &verdict))
            return 0;
        limit = MAX(limit, rule.limit);
    }
    return limit;
}

static void append_levels(GString *out, const TlAnalysis *analysis, TlEntityKind kind)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        g_autofree char *name = snapshot->entities[id].kind == kind ? tl_rules_dup_name(&snapshot->entities[id]) : NULL;
        if (name == NULL || !can_be_named(name))
            continue;
        GPtrArray *ids = g_hash_table_lookup(by_name, name);
        if (ids == NULL) {
            g_ptr_array_add(names, name);
            g_hash_table_insert(by_name, g_steal_pointer(&name), ids = g_ptr_array_new());
        }
        g_ptr_array_add(ids, GUINT_TO_POINTER(id));
    }
    for (guint i = 0, n_written = 0; i < names->len && n_written < MOST_LEVELS; i++) {
        int64_t limit = find_level_limit(analysis, kind, g_hash_table_lookup(by_name, names->pdata[i]));
        n_written += limit > 0;
        if (limit > 0)
            g_string_append_printf(out,
                                   kind == TL_ENTITY_HEAP ? "\n[heap %s]\nmax-used = %" PRId64 "B\n"
                                                          : "\n[queue %s]\nmax-level = %" PRId64 "\n",
                                   (const char *)names->pdata[i], limit);
    }
}

static int64_t find_free_stack(const TlAnalysis *analysis, TlEntityId task)
{
    static const TlRule rule = { "", TL_ENTITY_TASK, TL_RULE_STACK };
    if (tl_snapshot_next_lane(analysis->snapshot, task, TL_ENTITY_STACK_LANE, TL_NO_ENTITY) == TL_NO_ENTITY)
        return 0;
    return tl_check_probe(analysis, &rule, task).value;
}

static void free_subject(void *subject)
{
    g_free(((Subject *)subject)->name);
    g_free(subject);
}

char *tl_rules_propose(const TlAnalysis *analysis)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    const GArray *timings = analysis->timings;
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func(free_subject);
    TlCoverage coverage = tl_coverage_measure(snapshot, snapshot->range);
    g_autoptr(GHashTable) by_section = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        const TlEntity *entity = &snapshot->entities[timing->subject];
        g_autofree char *name = tl_rules_dup_name(entity);
        if (!can_be_named(name) || entity->flags & (TL_ENTITY_IS_IDLE | TL_ENTITY_IS_RECORDER))
            continue;
        char *section = g_strconcat(tl_rules_get_section(entity->kind), name, NULL);
        Subject *subject = g_hash_table_lookup(by_section, section);
        bool is_first = subject == NULL;
        if (is_first) {
            subject = g_memdup2(&(Subject){ entity->kind, g_steal_pointer(&name) }, sizeof *subject);
            g_ptr_array_add(subjects, subject);
        }
        g_hash_table_insert(by_section, section, subject);
        take_in(subject, &coverage, timing, is_first);
        int64_t free_stack = find_free_stack(analysis, timing->subject);
        subject->free_stack = is_first ? free_stack : MIN(subject->free_stack, free_stack);
    }

    GString *out = g_string_new(NULL);
    append_trace(out, snapshot, timings, analysis->findings);
    for (guint i = 0; i < subjects->len; i++)
        append_subject(out, snapshot, subjects->pdata[i]);
    append_regions(out, analysis);
    append_chains(out, analysis);
    append_levels(out, analysis, TL_ENTITY_QUEUE);
    append_levels(out, analysis, TL_ENTITY_HEAP);
    return g_string_free(out, FALSE);
}
