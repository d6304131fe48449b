#include "tl-series.h"

#include <string.h>

/* A word is a state in the low 4 bits and a duration in the high 28. A longer duration is preceded by one or two
 * EXTENSION words with its higher bits. Extensions of zero also pad a block that has no room for the next interval. */
enum {
    BLOCK_WORDS = 32,
    STATE_BITS = 4,
    DURATION_BITS = 28,
    EXTENSION = (1 << STATE_BITS) - 1,
};
G_STATIC_ASSERT((int)TL_N_STATES <= (int)EXTENSION);

/* Its sums lie just before it, so that a look at the start of a block seldom needs a second line of the cache. */
struct TlSeriesBlock {
    uint64_t n_before : 44; /* intervals */
    uint64_t n_sums : 4;
    uint64_t summed_states : 16;
    uint32_t words[BLOCK_WORDS];
    uint64_t values[]; /* one for each word, in the size that the series' kind needs */
};

typedef struct {
    int64_t start_ns;
    TlOffset block;
} BlockEntry;

static const uint8_t value_sizes[] = { [TL_SERIES_STATES] = 0, [TL_SERIES_LABELS] = 4, [TL_SERIES_NUMBERS] = 8 };

static inline int64_t get_value(const TlSeriesBlock *block, TlSeriesKind kind, unsigned word)
{
    if (kind == TL_SERIES_STATES)
        return 0;
    const void *values = block->values;
    return kind == TL_SERIES_LABELS ? ((const uint32_t *)values)[word] : ((const int64_t *)values)[word];
}

static inline void set_value(TlSeriesBlock *block, TlSeriesKind kind, unsigned word, int64_t value)
{
    void *values = block->values;
    if (kind == TL_SERIES_LABELS)
        ((uint32_t *)values)[word] = (uint32_t)value;
    else if (kind == TL_SERIES_NUMBERS)
        ((int64_t *)values)[word] = value;
}

static inline const uint64_t *get_sums(const TlSeriesBlock *block)
{
    return (const uint64_t *)block - block->n_sums;
}

static inline void unpack_sums(const TlSeriesBlock *block, uint64_t sums_ns[TL_N_STATES])
{
    const uint64_t *sum = get_sums(block);
    for (unsigned states = block->summed_states; states != 0; states &= states - 1)
        sums_ns[__builtin_ctz(states)] = *sum++;
}

static void clear_extremes(TlSeriesSummary *summary)
{
    summary->longest_ns = -1;
    summary->longest_label = 0;
    summary->min = INT64_MAX;
    summary->max = INT64_MIN;
}

static inline void note_extremes(TlSeriesSummary *summary, TlSeriesKind kind, unsigned state, int64_t value, int64_t ns)
{
    if (kind == TL_SERIES_LABELS) {
        if (ns > summary->longest_ns && value != 0 && state < TL_STATE_IDLE) {
            summary->longest_ns = ns;
            summary->longest_label = value;
        }
    } else if (kind == TL_SERIES_NUMBERS && state != TL_STATE_NONE) {
        summary->min = MIN(summary->min, value);
        summary->max = MAX(summary->max, value);
    }
}

/* Writing */

void tl_series_init(TlSeries *self, TlSeriesKind kind, unsigned initial_state)
{
    *self = (TlSeries){
        .latest = { .since_ns = TL_TIME_MIN, .state = initial_state },
        .n_words = BLOCK_WORDS,
        .kind = kind,
        .initial_state = initial_state,
    };
}

/* Brings @sums_ns up to the end of the last block, and returns the number of intervals up to there.
 * With a constant @kind, the loop has no test for it. */
G_ALWAYS_INLINE static inline uint64_t seal_block(TlSeries *self, TlSeriesKind kind, TlArena *arena,
                                                  uint64_t sums_ns[TL_N_STATES])
{
    TlSeriesBlock *block = self->last_block;
    for (unsigned i = self->n_words; i < BLOCK_WORDS; i++)
        block->words[i] = EXTENSION;

    TlSeriesSummary summary;
    clear_extremes(&summary);
    unpack_sums(block, sums_ns);
    uint64_t n_intervals = block->n_before;
    uint64_t ns = 0;
    for (unsigned i = 0; i < BLOCK_WORDS; i++) {
        unsigned state = block->words[i] & EXTENSION;
        ns = ns << DURATION_BITS | block->words[i] >> STATE_BITS;
        if (state == EXTENSION)
            continue;
        sums_ns[state] += ns;
        note_extremes(&summary, kind, state, get_value(block, kind, i), (int64_t)ns);
        n_intervals++;
        ns = 0;
    }

    if (kind == TL_SERIES_LABELS) {
        tl_peaks_append(&self->highs, arena, (TlPeak){ summary.longest_ns, summary.longest_label });
    } else if (kind == TL_SERIES_NUMBERS) {
        tl_peaks_append(&self->highs, arena, (TlPeak){ .key = summary.max });
        tl_peaks_append(&self->lows, arena, (TlPeak){ .key = ~summary.min });
    }
    return n_intervals;
}

static void begin_block(TlSeries *self, TlArena *arena, int64_t start_ns)
{
    uint64_t sums_ns[TL_N_STATES] = { 0 };
    uint64_t n_before = 1;
    if (self->last_block != NULL)
        n_before = self->kind == TL_SERIES_STATES   ? seal_block(self, TL_SERIES_STATES, arena, sums_ns)
                   : self->kind == TL_SERIES_LABELS ? seal_block(self, TL_SERIES_LABELS, arena, sums_ns)
                                                    : seal_block(self, TL_SERIES_NUMBERS, arena, sums_ns);
    else
        sums_ns[self->initial_state] = start_ns - TL_TIME_MIN;

    size_t n_sums = 0;
    unsigned summed_states = 0;
    for (unsigned state = 0; state < TL_N_STATES; state++) {
        if (sums_ns[state] != 0) {
            sums_ns[n_sums++] = sums_ns[state];
            summed_states |= 1U << state;
        }
    }
    size_t sums_size = n_sums * sizeof *sums_ns;
    void *memory = tl_arena_alloc(arena, sums_size + sizeof(TlSeriesBlock) + BLOCK_WORDS * value_sizes[self->kind]);
    TlSeriesBlock *block = mempcpy(memory, sums_ns, sums_size);
    block->n_before = n_before;
    block->n_sums = n_sums;
    block->summed_states = summed_states;

    BlockEntry *entry = tl_column_add(&self->blocks, BlockEntry, arena);
    entry->start_ns = start_ns;
    tl_offset_set(&entry->block, block);
    self->last_block = block;
    self->n_words = 0;
}

static inline void close_held(TlSeries *self, TlArena *arena)
{
    const TlSeriesStep *step = &self->held;
    if (step->since_ns == TL_TIME_MIN) /* the initial state needs no word */
        return;
    uint64_t ns = self->latest.since_ns - step->since_ns;
    unsigned n_extensions = (ns >> DURATION_BITS != 0) + (ns >> 2 * DURATION_BITS != 0);
    if (self->n_words + n_extensions >= BLOCK_WORDS)
        begin_block(self, arena, step->since_ns);

    TlSeriesBlock *block = self->last_block;
    for (; n_extensions > 0; n_extensions--)
        block->words[self->n_words++] = (uint32_t)(ns >> n_extensions * DURATION_BITS << STATE_BITS) | EXTENSION;
    set_value(block, self->kind, self->n_words, step->value);
    block->words[self->n_words++] = (uint32_t)(ns << STATE_BITS) | step->state;
}

G_GNUC_NO_INLINE static void add_step(TlSeries *self, TlArena *arena, int64_t time_ns, unsigned state, int64_t value,
                                      bool distinct)
{
    TlSeriesStep step = { time_ns, value, state, distinct };
    step.since_ns = MAX(CLAMP(step.since_ns, TL_TIME_MIN + 1, TL_TIME_MAX - 1), self->latest.since_ns);
    if (step.since_ns > self->latest.since_ns || self->latest.distinct) {
        if (self->has_held)
            close_held(self, arena);
        self->held = self->latest;
        self->has_held = true;
    } else if (!step.distinct && self->has_held && self->held.state == step.state && self->held.value == step.value) {
        step = self->held;
        self->has_held = false;
    }
    self->latest = step;
}

/* What add_step() comes to for nearly every step: time goes on, and a short interval goes into a block with room. */
static inline bool add_usual_step(TlSeries *self, int64_t time_ns, unsigned state, int64_t value, bool distinct)
{
    TlSeriesStep *held = &self->held;
    TlSeriesStep *latest = &self->latest;
    uint64_t ns = (uint64_t)latest->since_ns - (uint64_t)held->since_ns;
    unsigned word = self->n_words;
    if (time_ns <= latest->since_ns || time_ns >= TL_TIME_MAX || !self->has_held || word >= BLOCK_WORDS ||
        ns >> DURATION_BITS != 0)
        return false;
    self->last_block->words[word] = (uint32_t)(ns << STATE_BITS) | held->state;
    if (self->kind != TL_SERIES_STATES)
        set_value(self->last_block, self->kind, word, held->value);
    self->n_words = word + 1;
    /* Field by field: a wider load of what was just stored would stall. */
    held->since_ns = latest->since_ns;
    held->state = latest->state;
    held->distinct = latest->distinct;
    held->value = latest->value;
    *latest = (TlSeriesStep){ time_ns, value, state, distinct };
    return true;
}

void tl_series_set(TlSeries *self, TlArena *arena, int64_t time_ns, unsigned state, int64_t value)
{
    if ((self->latest.state != state || self->latest.value != value) &&
        !add_usual_step(self, time_ns, state, value, false))
        add_step(self, arena, time_ns, state, value, false);
}

void tl_series_push(TlSeries *self, TlArena *arena, int64_t time_ns, unsigned state, int64_t value)
{
    if (!add_usual_step(self, time_ns, state, value, true))
        add_step(self, arena, time_ns, state, value, true);
}

void tl_series_amend(TlSeries *self, unsigned state)
{
    if (tl_series_is_used(self))
        self->latest.state = state;
}

/* Reading */

static int64_t closed_until(const TlSeries *self)
{
    return self->has_held ? self->held.since_ns : self->latest.since_ns;
}

static inline int64_t block_start(const TlSeries *self, size_t block)
{
    return block < self->blocks.length ? tl_column_get(&self->blocks, BlockEntry, block)->start_ns : closed_until(self);
}

/* Reads the interval that starts where the cursor's ends, if the block has one more. */
static inline bool read_word(TlSeriesCursor *self)
{
    uint64_t ns = 0;
    while (self->word < self->n_words) {
        uint32_t word = self->block->words[self->word++];
        ns = ns << DURATION_BITS | word >> STATE_BITS;
        if (G_LIKELY((word & EXTENSION) != EXTENSION)) {
            self->interval.start_ns = self->interval.end_ns;
            self->interval.end_ns += (int64_t)ns;
            self->interval.state = word & EXTENSION;
            self->interval.value = get_value(self->block, self->series->kind, self->word - 1);
            return true;
        }
    }
    return false;
}

static inline void enter_block(TlSeriesCursor *self, size_t block)
{
    const TlSeries *series = self->series;
    const BlockEntry *entry = tl_column_get(&series->blocks, BlockEntry, block);
    self->block = tl_offset_get(&entry->block);
    self->next_block = block + 1;
    self->block_end_ns = block_start(series, block + 1);
    self->word = 0;
    self->n_words = self->next_block == series->blocks.length ? series->n_words : BLOCK_WORDS;
    self->index = self->block->n_before;
    unpack_sums(self->block, self->before_ns);
    self->interval.end_ns = entry->start_ns;
    read_word(self);
}

/* Reads the two intervals that are not in a block yet. */
static void read_open(TlSeriesCursor *self)
{
    const TlSeries *series = self->series;
    bool held = series->has_held && self->n_open_read == 0;
    const TlSeriesStep *step = held ? &series->held : &series->latest;
    self->interval =
        (TlInterval){ step->since_ns, held ? series->latest.since_ns : TL_TIME_MAX, step->value, step->state };
    self->n_open_read = held ? 1 : 2;
}

void tl_series_cursor_init(TlSeriesCursor *self, const TlSeries *series, int64_t time_ns)
{
    *self = (TlSeriesCursor){ .series = series, .block_end_ns = block_start(series, 0) };
    if (self->block_end_ns == TL_TIME_MIN)
        read_open(self);
    else
        self->interval = (TlInterval){ TL_TIME_MIN, self->block_end_ns, 0, series->initial_state };
    tl_series_cursor_advance(self, time_ns);
}

void tl_series_cursor_init_before(TlSeriesCursor *self, const TlSeries *series, int64_t time_ns)
{
    tl_series_cursor_init(self, series, time_ns - 1);
    if (self->interval.end_ns == time_ns)
        tl_series_cursor_next(self);
}

static inline bool step(TlSeriesCursor *self)
{
    if (self->n_open_read == 2)
        return false;
    self->before_ns[self->interval.state] += self->interval.end_ns - self->interval.start_ns;
    self->index++;
    if (read_word(self))
        return true;
    if (self->next_block < self->series->blocks.length)
        enter_block(self, self->next_block);
    else
        read_open(self);
    return true;
}

bool tl_series_cursor_next(TlSeriesCursor *self)
{
    return step(self);
}

void tl_series_cursor_resume(TlSeriesCursor *self, const TlSeries *series, TlSeriesPlace place)
{
    tl_series_cursor_init(self, series, place.index > 0 ? place.start_ns - 1 : TL_TIME_MIN);
    while (self->index < place.index && step(self))
        ;
}

static inline size_t count_blocks_until(const TlSeriesCursor *self, int64_t time_ns)
{
    const TlColumn *blocks = &self->series->blocks;
    size_t known = MAX(self->next_block, self->hinted_block);
    if (known == blocks->length || tl_column_get(blocks, BlockEntry, known)->start_ns > time_ns)
        return known;
    return tl_column_count_until(blocks, sizeof(BlockEntry), known, time_ns);
}

void tl_series_cursor_foresee(const TlSeriesCursor *self, int64_t *times_ns, size_t n_times, int64_t leeway_ns,
                              size_t *hints)
{
    const TlColumn *blocks = &self->series->blocks;
    double mean_ns = (double)(times_ns[n_times - 1] - times_ns[0]) / (double)n_times + 1;
    tl_column_count_until_each(blocks, sizeof(BlockEntry), self->next_block, times_ns, n_times,
                               0.75 * (double)leeway_ns / mean_ns, hints);
    for (size_t i = 0; i < n_times; i++) {
        if (hints[i] == self->next_block || hints[i] == blocks->length)
            continue;
        if (times_ns[i] - block_start(self->series, hints[i] - 1) > leeway_ns) /* it may have fallen short */
            hints[i] = tl_column_count_until(blocks, sizeof(BlockEntry), hints[i], times_ns[i]);
        int64_t start_ns = block_start(self->series, hints[i] - 1);
        times_ns[i] = times_ns[i] - start_ns <= leeway_ns ? start_ns : times_ns[i];
    }
    size_t usual_n_sums = self->block != NULL ? self->block->n_sums : 0; /* no later block has fewer */
    /* Real reads, since processors drop a prefetch that misses the TLB. The last block may still be being written. */
    for (size_t i = 0; i < n_times; i++) {
        if (hints[i] == self->next_block || hints[i] == blocks->length)
            continue;
        const BlockEntry *entry = tl_column_get(blocks, BlockEntry, hints[i] - 1);
        const TlSeriesBlock *block = tl_offset_get(&entry->block);
        const volatile uint32_t *words = block->words;
        size_t last = times_ns[i] == entry->start_ns ? 0 : BLOCK_WORDS - 1;
        (void)*((const volatile uint64_t *)block - usual_n_sums);
        (void)words[0];
        (void)words[last / 2];
        (void)words[last];
    }
}

/* Does what step() would, in registers, for as long as the block has plain words and intervals end by @time_ns. With a
 * @summary, it notes the extremes of those that it leaves, from @from_ns on. */
G_ALWAYS_INLINE static inline void run_through_block(TlSeriesCursor *self, int64_t time_ns, int64_t from_ns,
                                                     TlSeriesSummary *summary)
{
    TlSeriesKind kind = self->series->kind;
    const TlSeriesBlock *block = self->block;
    TlInterval now = self->interval;
    unsigned word = self->word;
    for (unsigned n_words = self->n_words; now.end_ns <= time_ns && word < n_words; word++) {
        uint32_t bits = block->words[word];
        if (G_UNLIKELY((bits & EXTENSION) == EXTENSION))
            break;
        self->before_ns[now.state] += now.end_ns - now.start_ns;
        if (summary != NULL) {
            note_extremes(summary, kind, now.state, now.value, now.end_ns - MAX(now.start_ns, from_ns));
            now.value = get_value(block, kind, word);
        }
        now.start_ns = now.end_ns;
        now.end_ns += bits >> STATE_BITS;
        now.state = bits & EXTENSION;
    }
    if (word == self->word)
        return;
    now.value = get_value(block, kind, word - 1);
    self->index += word - self->word;
    self->word = word;
    self->interval = now;
}

static inline void advance(TlSeriesCursor *self, int64_t time_ns)
{
    if (time_ns >= self->block_end_ns && self->next_block < self->series->blocks.length)
        enter_block(self, count_blocks_until(self, time_ns) - 1);
    do
        run_through_block(self, time_ns, 0, NULL);
    while (self->interval.end_ns <= time_ns && step(self));
}

void tl_series_cursor_advance(TlSeriesCursor *self, int64_t time_ns)
{
    advance(self, time_ns);
}

/* From the first interval of a block, takes in the whole blocks that end before @end_ns and moves past them. */
static void skip_whole_blocks(TlSeriesCursor *self, int64_t end_ns, TlSeriesSummary *summary)
{
    const TlSeries *series = self->series;
    size_t first = self->next_block - 1;
    size_t last = count_blocks_until(self, end_ns - 1) - 1;
    if (last == first)
        return;
    TlPeak high = tl_peaks_max(&series->highs, first, last);
    if (series->kind == TL_SERIES_LABELS) {
        note_extremes(summary, TL_SERIES_LABELS, TL_STATE_RUNNING, high.payload, high.key);
    } else {
        summary->max = MAX(summary->max, high.key);
        summary->min = MIN(summary->min, ~tl_peaks_max(&series->lows, first, last).key);
    }
    enter_block(self, last);
}

static void sweep_extremes(TlSeriesCursor *self, TlRange range, TlSeriesSummary *summary)
{
    const TlInterval *interval = &self->interval;
    for (;;) {
        run_through_block(self, range.end_ns - 1, range.start_ns, summary);
        int64_t ns = MIN(interval->end_ns, range.end_ns) - MAX(interval->start_ns, range.start_ns);
        note_extremes(summary, self->series->kind, interval->state, interval->value, ns);
        size_t block = self->next_block;
        if (interval->end_ns >= range.end_ns || !step(self))
            return;
        if (self->next_block != block)
            skip_whole_blocks(self, range.end_ns, summary);
    }
}

void tl_series_cursor_summarize(TlSeriesCursor *self, TlRange range, TlSeriesSummary *summary)
{
    uint64_t first_index = self->index;
    uint64_t at_start_ns[TL_N_STATES];
    memcpy(at_start_ns, self->before_ns, sizeof at_start_ns);
    at_start_ns[self->interval.state] += range.start_ns - self->interval.start_ns;

    clear_extremes(summary);
    if (self->series->kind == TL_SERIES_STATES)
        advance(self, range.end_ns - 1);
    else
        sweep_extremes(self, range, summary);

    for (unsigned state = 0; state < TL_N_STATES; state++)
        summary->times.ns[state] = (int64_t)(self->before_ns[state] - at_start_ns[state]);
    summary->times.ns[self->interval.state] += range.end_ns - self->interval.start_ns;
    summary->n_intervals = self->index - first_index + 1;
    self->hinted_block = 0;
}

TlInterval tl_series_at(const TlSeries *self, int64_t time_ns)
{
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, self, time_ns);
    return cursor.interval;
}

TlStateTimes tl_series_sum(const TlSeries *self, TlRange range)
{
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    tl_series_cursor_init(&cursor, self, range.start_ns);
    tl_series_cursor_summarize(&cursor, range, &summary);
    return summary.times;
}

/* Storing */

static uint64_t put_blocks(TlStore *store, const void *items, size_t first G_GNUC_UNUSED, size_t n_items,
                           const void *series)
{
    enum {
        AHEAD = 8 /* the blocks of one series lie far apart */
    };
    const BlockEntry *entries = items;
    g_autofree BlockEntry *copies = g_new(BlockEntry, n_items);
    size_t size = sizeof(TlSeriesBlock) + (size_t)BLOCK_WORDS * value_sizes[((const TlSeries *)series)->kind];
    for (size_t i = 0; i < n_items; i++) {
        const char *later = tl_offset_get(&entries[MIN(i + AHEAD, n_items - 1)].block);
        for (ptrdiff_t at = -32; at < (ptrdiff_t)size + 64; at += 64)
            __builtin_prefetch(later + at);
        const TlSeriesBlock *block = tl_offset_get(&entries[i].block);
        size_t sums_size = block->n_sums * sizeof(uint64_t);
        copies[i] =
            (BlockEntry){ entries[i].start_ns, tl_store_put(store, get_sums(block), sums_size + size) + sums_size };
    }
    uint64_t offset = tl_store_align(store);
    for (size_t i = 0; i < n_items; i++)
        copies[i].block -= offset + i * sizeof *copies + offsetof(BlockEntry, block);
    return tl_store_put(store, copies, n_items * sizeof *copies);
}

void tl_series_store(TlSeries *self, TlStore *store)
{
    if (!tl_store_is_saving(store))
        self->last_block = NULL;
    tl_column_store(&self->blocks, sizeof(BlockEntry), store, put_blocks, self);
    tl_peaks_store(&self->highs, store);
    tl_peaks_store(&self->lows, store);
}
