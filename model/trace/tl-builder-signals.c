/* Makes counters of the numbers in the program's messages.
 *
 * A message that is only a number is a sample of its channel. One with words counts once its pattern has recurred, and
 * only if it looks like a measurement: its channel carries nothing else, or it names its numbers as in "speed=12". */
#include "tl-builder-private.h"

#include "tl-readings.h"

#include <glib/gi18n.h>

enum {
    FEWEST_REPEATS = 4,
    MOST_SIGNALS = 128,
    MOST_FROM_LOGS = 16,      /* of those: from channels that carry other messages too, or from no channel */
    MOST_LOG_PATTERNS = 1024, /* that are watched there */
};

typedef struct {
    int64_t time_ns;
    double values[TL_MOST_READINGS];
} Row;

/* The messages of one channel that differ only in their numbers. */
typedef struct {
    TlEntityId channel;
    const char *text;
    bool is_bare;
    size_t n_rows; /* stops counting at FEWEST_REPEATS */
    Row first_rows[FEWEST_REPEATS];
    TlEntityId counters[TL_MOST_READINGS];
} Pattern;

typedef struct {
    TlEntityId counter;
    const Pattern *pattern;
    const char *name; /* of the number, within its message */
} Signal;

struct TlSignals {
    GHashTable *patterns; /* a set */
    GHashTable *channels; /* to the pattern of all of a channel's messages so far, or NULL if they differ */
    size_t n_log_patterns, n_from_logs, length;
    Signal items[MOST_SIGNALS];
};

static guint hash_pattern(const void *pattern)
{
    return g_str_hash(((const Pattern *)pattern)->text) * 31 + ((const Pattern *)pattern)->channel;
}

static gboolean patterns_equal(const void *a, const void *b)
{
    const Pattern *first = a;
    const Pattern *second = b;
    return first->channel == second->channel && strcmp(first->text, second->text) == 0;
}

static TlSignals *get_signals(TlBuilder *self)
{
    if (self->signals == NULL) {
        self->signals = g_new0(TlSignals, 1);
        self->signals->patterns = g_hash_table_new_full(hash_pattern, patterns_equal, g_free, NULL);
        self->signals->channels = g_hash_table_new(NULL, NULL);
    }
    return self->signals;
}

void tl_signals_free(TlSignals *self)
{
    g_hash_table_unref(self->patterns);
    g_hash_table_unref(self->channels);
    g_free(self);
}

static bool has_channel_to_itself(const TlSignals *self, const Pattern *pattern)
{
    return g_hash_table_lookup(self->channels, GUINT_TO_POINTER(pattern->channel)) == pattern;
}

static bool are_all_named(const TlReadings *readings)
{
    for (size_t i = 0; i < readings->length; i++)
        if (!readings->items[i].is_named)
            return false;
    return true;
}

/* Returns NULL for one that is not worth watching. */
static Pattern *get_pattern(TlSignals *self, TlEntityId channel, const TlReadings *readings, bool is_first)
{
    Pattern *pattern = g_hash_table_lookup(self->patterns, &(Pattern){ channel, readings->pattern });
    if (pattern != NULL)
        return pattern;
    bool is_bare = tl_readings_is_bare(readings);
    if (channel == TL_NO_ENTITY || !(is_bare || is_first)) {
        if (!are_all_named(readings) || self->n_log_patterns == MOST_LOG_PATTERNS)
            return NULL;
        self->n_log_patterns++;
    }
    size_t size = strlen(readings->pattern) + 1;
    pattern = g_malloc(sizeof *pattern + size);
    *pattern = (Pattern){ channel, memcpy(pattern + 1, readings->pattern, size), is_bare };
    g_hash_table_add(self->patterns, pattern);
    return pattern;
}

static void add_counters(TlBuilder *self, Pattern *pattern, const TlReadings *readings)
{
    TlSignals *signals = self->signals;
    bool is_from_log = !pattern->is_bare && !has_channel_to_itself(signals, pattern);
    if (is_from_log && (!are_all_named(readings) || signals->n_from_logs + readings->length > MOST_FROM_LOGS))
        return;
    if (signals->length + readings->length > MOST_SIGNALS) {
        tl_builder_warn(self, TL_NOWHERE, _("The messages hold more than 128 signals; later ones are not plotted."));
        return;
    }
    signals->n_from_logs += is_from_log ? readings->length : 0;
    for (size_t i = 0; i < readings->length; i++) {
        TlSlice word = readings->items[i].name;
        g_autofree char *name = word.size > 0 ? g_strndup(word.data, word.size) : g_strdup_printf("%zu", i + 1);
        pattern->counters[i] = tl_builder_add_entity(self, TL_ENTITY_COUNTER, name);
        tl_builder_add_flags(self, pattern->counters[i], TL_ENTITY_IS_DERIVED);
        tl_builder_set_real(self, pattern->counters[i]); /* whole numbers may go on with fractions */
        signals->items[signals->length++] = (Signal){ pattern->counters[i], pattern, tl_builder_intern(self, name) };
    }
}

static void add_samples(TlBuilder *self, const Pattern *pattern, const Row *row)
{
    for (size_t i = 0; i < TL_MOST_READINGS && pattern->counters[i] != TL_NO_ENTITY; i++)
        tl_builder_add_sample(self, pattern->counters[i], row->time_ns, tl_real_pack(row->values[i]));
}

static void add_row(TlBuilder *self, Pattern *pattern, int64_t time_ns, const TlReadings *readings)
{
    Row row = { time_ns };
    for (size_t i = 0; i < readings->length; i++)
        row.values[i] = readings->items[i].value;
    size_t n_needed = pattern->is_bare ? 1 : FEWEST_REPEATS;
    if (pattern->n_rows == n_needed) {
        add_samples(self, pattern, &row);
        return;
    }
    pattern->first_rows[pattern->n_rows++] = row;
    if (pattern->n_rows < n_needed)
        return;
    add_counters(self, pattern, readings);
    for (size_t i = 0; i < n_needed; i++)
        add_samples(self, pattern, &pattern->first_rows[i]);
}

void tl_builder_fold_message(TlBuilder *self, const TlEvent *event)
{
    TlSignals *signals = get_signals(self);
    void *channel = GUINT_TO_POINTER(event->object);
    void *sole = NULL;
    bool is_first = channel != NULL && !g_hash_table_lookup_extended(signals->channels, channel, NULL, &sole);
    TlReadings readings;
    bool has_readings =
        !(event->manner & TL_MANNER_NOT_DECIMAL) && tl_readings_parse(&readings, event->text, event->text_size);
    Pattern *pattern = has_readings ? get_pattern(signals, event->object, &readings, is_first) : NULL;
    if (is_first || (sole != NULL && sole != pattern))
        g_hash_table_insert(signals->channels, channel, is_first ? pattern : NULL);
    if (pattern != NULL)
        add_row(self, pattern, event->time_ns, &readings);
}

void tl_builder_name_signals(TlBuilder *self)
{
    for (size_t i = 0; self->signals != NULL && i < self->signals->length; i++) {
        const Signal *signal = &self->signals->items[i];
        const Pattern *pattern = signal->pattern;
        if (pattern->channel == TL_NO_ENTITY)
            continue;
        const char *channel = self->entities[pattern->channel].recorded_name;
        bool is_alone =
            pattern->is_bare || (has_channel_to_itself(self->signals, pattern) && pattern->counters[1] == TL_NO_ENTITY);
        g_autofree char *name = is_alone ? g_strdup(channel) : g_strdup_printf("%s: %s", channel, signal->name);
        tl_builder_set_name(self, signal->counter, name);
    }
}
