#include "tl-test-analysis.h"

#include "tl-intake.h"

#include <inttypes.h>

enum {
    MOST_PIECES = 40,
    MOST_EXACT_EVENTS = 1000, /* in a longer trace, percentiles and medians may lag until it is finished */
};

static void append_numbers(GString *out, const char *label, const int64_t *numbers, size_t size)
{
    g_string_append(out, label);
    for (size_t i = 0; i < size / sizeof *numbers; i++)
        g_string_append_printf(out, " %" PRId64, numbers[i]);
    g_string_append_c(out, '\n');
}

#define APPEND(out, label, ...)                                                                                        \
    append_numbers(out, label, (const int64_t[]){ __VA_ARGS__ }, sizeof(const int64_t[]){ __VA_ARGS__ })

static void append_sample(GString *out, const char *label, const TlSample *self)
{
    APPEND(out, label, self->metric, self->lane, self->ns, self->range.start_ns, self->range.end_ns, self->doubt);
}

static void append_spread(GString *out, const TlSpread *self)
{
    APPEND(out, "spread", self->count, self->mean_ns, self->p99_ns, self->most_ns, self->doubt);
    append_sample(out, "min", &self->min);
    append_sample(out, "max", &self->max);
    append_sample(out, "open", &self->open);
}

static void append_timing(GString *out, const TlTiming *self)
{
    APPEND(out, "timing", self->subject, self->n_instances, self->n_left_out, self->n_sequels, self->n_ran_on,
           self->n_activations, self->unfinished_ns, self->habit.period_ns, self->habit.single_items, self->period_ns,
           self->n_on_period);
    for (const TlSpread *each = self->spreads; each < self->spreads + TL_N_METRICS; each++)
        append_spread(out, each);
    for (guint i = 0; i < self->worst->len; i++)
        append_sample(out, "worst", &g_array_index(self->worst, TlSample, i));
}

static void append_region(GString *out, const TlRegionTiming *self)
{
    APPEND(out, self->name, self->entity, self->n_left_out, self->total_ns, self->total_self_ns, self->unfinished_ns);
    append_spread(out, &self->duration);
    append_spread(out, &self->self_time);
    for (guint i = 0; i < self->worst->len; i++)
        append_sample(out, "worst", &g_array_index(self->worst, TlSample, i));
    for (guint i = 0; i < self->shares->len; i++) {
        const TlRegionShare *share = &g_array_index(self->shares, TlRegionShare, i);
        APPEND(out, "share", share->task, share->count, share->total_ns, share->self_ns, share->min_ns);
        append_sample(out, "worst", &share->worst);
    }
}

static void append_finding(GString *out, const TlFinding *self)
{
    APPEND(out, self->summary, self->kind, self->count, self->range.start_ns, self->range.end_ns, self->weight);
    append_numbers(out, "places", (const void *)self->places->data, self->places->len * sizeof(TlRange));
}

static void append_verdict(GString *out, const TlVerdict *self)
{
    APPEND(out, self->rule->key, self->outcome, self->has_value, self->value, self->is_bound, self->n_misses,
           self->unsure.start_ns, self->unsure.end_ns, self->unsure_doubt);
    append_sample(out, self->reason != NULL ? self->reason : "at", &self->worst);
    for (guint i = 0; i < self->misses->len; i++)
        append_sample(out, "miss", &g_array_index(self->misses, TlSample, i));
}

char *tl_test_dump_analysis(const TlAnalysis *analysis)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < analysis->timings->len; i++)
        append_timing(out, &g_array_index(analysis->timings, TlTiming, i));
    for (guint i = 0; i < analysis->regions->len; i++)
        append_region(out, &g_array_index(analysis->regions, TlRegionTiming, i));
    for (guint i = 0; i < analysis->findings->len; i++)
        append_finding(out, &g_array_index(analysis->findings, TlFinding, i));
    for (guint i = 0; analysis->verdicts != NULL && i < analysis->verdicts->len; i++)
        append_verdict(out, &g_array_index(analysis->verdicts, TlVerdict, i));
    return g_string_free(out, FALSE);
}

static char *update(TlAnalyser *analyser, TlBuilder *builder, GArray *rules)
{
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
    g_autoptr(TlAnalysis) resumed = tl_analyser_update(analyser, snapshot, NULL);
    if (!snapshot->is_finished && snapshot->events.length > MOST_EXACT_EVENTS)
        return NULL;
    g_autoptr(TlAnalysis) whole = tl_analysis_new(snapshot, rules, NULL);
    g_autofree char *actual = tl_test_dump_analysis(resumed);
    g_autofree char *expected = tl_test_dump_analysis(whole);
    return tl_test_dup_difference(actual, expected);
}

char *tl_test_analyse_in_pieces(GBytes *bytes, GArray *rules, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(TlAnalyser) analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { .builder = builder, .order = { .slack_ns = 20000000, .max_held = 64 } };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    gint32 longest = (gint32)(2 * size / g_rand_int_range(random, 2, MOST_PIECES)) + 1;
    bool is_accepted = true;
    for (size_t offset = 0, length; offset < size && is_accepted; offset += length) {
        length = g_rand_int_range(random, 1, longest + 1);
        is_accepted = tl_intake_feed(intake, data + offset, MIN(length, size - offset), NULL);
        char *difference = update(analyser, builder, rules);
        if (difference != NULL)
            return difference;
    }
    if (is_accepted)
        tl_intake_finish(intake, NULL);
    tl_builder_finish(builder);
    return update(analyser, builder, rules);
}
