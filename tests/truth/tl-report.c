#include "tl-report.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    UNSPOILED = N_SPOILERS,
    COMBINED,
    N_COLUMNS,
};

typedef struct {
    unsigned n_seeds[N_COLUMNS];
    uint32_t last_seed;
    int n_spoilers;
    char *simplest; /* the case with the fewest spoilers */
} Kind;

static int compare_keys(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void free_kind(void *kind)
{
    g_free(((Kind *)kind)->simplest);
    g_free(kind);
}

TlReport tl_report_new(bool tells_all)
{
    return (TlReport){ tells_all, g_tree_new_full(compare_keys, NULL, g_free, free_kind),
                       g_tree_new_full(compare_keys, NULL, g_free, g_free),
                       g_tree_new_full(compare_keys, NULL, g_free, g_free) };
}

void tl_report_clear(TlReport *self)
{
    g_tree_unref(self->kinds);
    g_tree_unref(self->outcomes);
    g_tree_unref(self->rules);
}

static unsigned get_column(TlSpoilers spoilers)
{
    return spoilers == 0 ? UNSPOILED : __builtin_popcount(spoilers) > 1 ? COMBINED : __builtin_ctz(spoilers);
}

static const char *get_column_name(unsigned column)
{
    return column == UNSPOILED ? "unspoiled" : column == COMBINED ? "combined" : tl_spoiler_get_name(column);
}

/* Takes @key. */
static void *get_row(GTree *tree, char *key, size_t size)
{
    void *row = g_tree_lookup(tree, key);
    if (row == NULL)
        g_tree_insert(tree, key, row = g_malloc0(size));
    else
        g_free(key);
    return row;
}

static TlOutcomeCounts *get_outcomes(const TlReport *self)
{
    const TlRecording *recording = self->recording;
    return get_row(self->outcomes,
                   g_strdup_printf("%s, %s", recording->writer->name, get_column_name(get_column(recording->spoilers))),
                   sizeof(TlOutcomeCounts));
}

void tl_report_begin(TlReport *self, uint32_t seed, const TlRecording *recording)
{
    self->seed = seed;
    self->recording = recording;
    self->is_seed_bad = false;
    self->recording_outcomes = get_outcomes(self);
}

void tl_report_count_outcome(TlReport *self, const char *rule, TlOutcome outcome)
{
    TlOutcomeCounts *of_rule = get_row(self->rules, g_strdup(rule), sizeof(TlOutcomeCounts));
    of_rule->n_verdicts[outcome]++;
    self->recording_outcomes->n_verdicts[outcome]++;
}

static char *dup_case(const TlReport *self, const char *details)
{
    const TlRecording *recording = self->recording;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "seed %" PRIu32 " (%s, %d CPU", self->seed, recording->writer->name, recording->world.n_cpus);
    for (unsigned bit = 0; bit < N_SPOILERS; bit++)
        if (recording->spoilers & 1U << bit)
            g_string_append_printf(out, ", %s", tl_spoiler_get_name(bit));
    g_string_append_printf(out, "): %s", details);
    return g_string_free(out, FALSE);
}

void tl_report_contradiction(TlReport *self, const char *fault, const char *of, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *details = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = dup_case(self, details);
    if (self->tells_all)
        printf("%s: %s: %s\n", fault, of, line);

    TlSpoilers spoilers = self->recording->spoilers;
    Kind *kind =
        get_row(self->kinds, g_strdup_printf("%s: %s, %s", fault, of, self->recording->writer->name), sizeof(Kind));
    self->n_bad_seeds += !self->is_seed_bad;
    self->is_seed_bad = true;
    kind->n_seeds[get_column(spoilers)] += kind->simplest == NULL || kind->last_seed != self->seed;
    kind->last_seed = self->seed;
    if (kind->simplest == NULL || __builtin_popcount(spoilers) < kind->n_spoilers) {
        g_free(kind->simplest);
        kind->simplest = g_steal_pointer(&line);
        kind->n_spoilers = __builtin_popcount(spoilers);
    }
}

static gboolean print_outcomes(void *key, void *value, void *data G_GNUC_UNUSED)
{
    const TlOutcomeCounts *row = value;
    printf("%-28s %10u %10u %12u\n", (const char *)key, row->n_verdicts[TL_OUTCOME_PASS],
           row->n_verdicts[TL_OUTCOME_FAIL], row->n_verdicts[TL_OUTCOME_UNDECIDED]);
    return FALSE;
}

static gboolean print_kind(void *key, void *value, void *data G_GNUC_UNUSED)
{
    const Kind *kind = value;
    printf("%s, in so many seeds:", (const char *)key);
    for (unsigned column = 0; column < N_COLUMNS; column++)
        if (kind->n_seeds[column] > 0)
            printf(" %s %u", get_column_name(column), kind->n_seeds[column]);
    printf("\n    %s\n", kind->simplest);
    return FALSE;
}

void tl_report_print(const TlReport *self)
{
    printf("%-28s %10s %10s %12s\n", "Verdicts", "pass", "fail", "cannot tell");
    g_tree_foreach(self->outcomes, print_outcomes, NULL);
    printf("\n");
    g_tree_foreach(self->rules, print_outcomes, NULL);
    printf("%" PRIu64 " exact samples and %" PRIu64 " bounds were held against the truth.\n\n", self->n_samples,
           self->n_bounds);
    g_tree_foreach(self->kinds, print_kind, NULL);
    printf("Seeds with a contradiction: %u.%s\n", self->n_bad_seeds,
           self->n_bad_seeds > 0 && !self->tells_all ? " For all about one, and its files: TL_TRUTH_SEED=N ./dev truth"
                                                     : "");
    fflush(stdout);
}
