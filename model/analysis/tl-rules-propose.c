/* Writes a first rules file from a trace that is known to be good. */
#include "tl-analysis-private.h"

#include "tl-evidence.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <string.h>

enum {
    FEWEST_PERIODS = 8,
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
    bool keeps_beat = periods->count >= FEWEST_PERIODS && timing->n_on_period == periods->count &&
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

static void free_subject(void *subject)
{
    g_free(((Subject *)subject)->name);
    g_free(subject);
}

char *tl_rules_propose(const TlSnapshot *snapshot, const GArray *timings, const GArray *findings)
{
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func(free_subject);
    TlCoverage coverage = tl_coverage_measure(snapshot, snapshot->range);
    g_autoptr(GHashTable) by_section = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < timings->len; i++) {
        const TlTiming *timing = &g_array_index(timings, TlTiming, i);
        const TlEntity *entity = &snapshot->entities[timing->subject];
        g_autofree char *name = tl_rules_dup_name(entity);
        if (name[0] == '\0' || strchr(name, '*') != NULL || entity->flags & (TL_ENTITY_IS_IDLE | TL_ENTITY_IS_RECORDER))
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
    }

    GString *out = g_string_new(NULL);
    append_trace(out, snapshot, timings, findings);
    for (guint i = 0; i < subjects->len; i++)
        append_subject(out, snapshot, subjects->pdata[i]);
    return g_string_free(out, FALSE);
}
