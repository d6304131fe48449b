#include "tl-recording.h"

#include "tl-test.h"

enum {
    LENGTH_NS = 160 * MS,
    SYSTICK_CYCLE_NS = 256 * TICK_NS,
    MOST_BURSTS = 3,
    FLOOD = 4096, /* lost messages: as many as a counter of 12 bits cannot show */
    SHORTEST_FLOOD_NS = 10 * MS,
};

const char *tl_spoiler_get_name(unsigned bit)
{
    static const char *const names[N_SPOILERS] = { "late",          "ring",    "drops",   "reset",    "early",
                                                   "wrap",          "systick", "16-bits", "no-ready", "no-calls",
                                                   "no-interrupts", "no-heap", "no-ticks" };
    return names[bit];
}

static TlSpoilers pick_spoilers(TlSpoilers possible, GRand *random)
{
    static const int counts[] = { 0, 0, 1, 1, 1, 1, 2, 2, 3, 4 };
    TlSpoilers spoilers = 0;
    for (int left = counts[tl_roll(random, 0, G_N_ELEMENTS(counts) - 1)]; left > 0;) {
        TlSpoilers one = possible & 1U << tl_roll(random, 0, N_SPOILERS - 1);
        if (one & SPOIL_TIMERS)
            spoilers &= ~SPOIL_TIMERS;
        spoilers |= one;
        left -= one != 0;
    }
    /* A narrow timer does its harm where events are missing. */
    if (spoilers & (SPOIL_SYSTICK | SPOIL_16_BITS) && tl_chance(random, 50))
        spoilers |= SPOIL_DROPS;
    /* A ring in memory drops nothing, and holds nothing from before a reset. */
    return spoilers & SPOIL_RING ? spoilers & ~(SPOIL_LATE | SPOIL_DROPS | SPOIL_RESET) : spoilers;
}

static void plan_world(TlRecording *self, GRand *random)
{
    TlWorld *world = &self->world;
    bool has_systick = self->spoilers & SPOIL_SYSTICK;
    world->kernel = self->writer->kernel;
    /* Such narrow timers belong to one core. */
    world->n_cpus = !(self->spoilers & (SPOIL_SYSTICK | SPOIL_16_BITS)) && tl_chance(random, 30) ? MOST_CPUS : 1;
    world->n_cpus = self->writer->has_one_cpu ? 1 : world->n_cpus;
    /* SysTick's timestamps count the kernel's ticks, so they are simply wrong while the scheduler is suspended. */
    world->kernel.can_hold_scheduler &= !has_systick;
    world->length_ns = LENGTH_NS + (has_systick ? SYSTICK_CYCLE_NS : 0);
    world->join_ns = self->spoilers & SPOIL_LATE ? tl_roll_time(random, 5 * MS, 60 * MS) : NEVER;
    world->reset_ns = self->spoilers & SPOIL_RESET ? tl_roll_time(random, 70 * MS, 100 * MS) : NEVER;
    self->wrap_ns = tl_roll_time(random, 10 * MS, LENGTH_NS - 10 * MS);
    tl_world_populate(world, random);
}

void tl_recording_add_words(TlRecording *self, const TlStep *step, TlSpoilers off_with, const char *text,
                            const int64_t *words, size_t n_words)
{
    TlRecord record = { step, off_with, words[0], n_words - 1, .text = text };
    g_assert(record.n_words <= MOST_WORDS);
    memcpy(record.words, words + 1, record.n_words * sizeof *words);
    if (!(self->spoilers & off_with))
        g_array_append_val(self->records, record);
}

static int64_t get_time(const TlRecording *self, guint index)
{
    return tl_recording_get(self, index)->step->time_ns;
}

static int get_buffer(const TlRecording *self, guint index)
{
    return self->writer->has_buffer_per_cpu ? tl_recording_get(self, index)->step->cpu : 0;
}

/* Takes out the records of @buffer, or of all if that is NOBODY, from the start of @range to before its end. */
static unsigned remove_records(TlRecording *self, int buffer, TlRange range)
{
    guint n_before = self->records->len;
    guint n_kept = 0;
    for (guint i = 0; i < n_before; i++)
        if ((buffer != NOBODY && get_buffer(self, i) != buffer) || get_time(self, i) < range.start_ns ||
            get_time(self, i) >= range.end_ns)
            *tl_recording_get(self, n_kept++) = *tl_recording_get(self, i);
    g_array_set_size(self->records, n_kept);
    return n_before - n_kept;
}

static int64_t find_join(const TlWorld *world)
{
    guint i = 0;
    while (g_array_index(world->steps, TlStep, i).kind != STEP_JOIN)
        i++;
    return g_array_index(world->steps, TlStep, i).time_ns;
}

/* A busier CPU's ring reaches less far back. */
static void wrap_rings(TlRecording *self, GRand *random)
{
    for (int buffer = 0; buffer < self->world.n_cpus; buffer++)
        remove_records(self, buffer, (TlRange){ 0, tl_roll_time(random, 5 * MS, 60 * MS) });
}

/* Until the later ring's first record, nobody knows what it has overwritten. */
static void note_uneven_rings(TlRecording *self)
{
    guint later = 0;
    while (later + 1 < self->records->len && get_buffer(self, later) == get_buffer(self, 0))
        later++;
    g_array_append_vals(self->gaps, &(TlRange){ get_time(self, 0) - 1, get_time(self, later) }, 1);
}

/* A loss shows only between two records of one buffer and one boot. Any other is a later start or an earlier stop. */
static void drop_burst(TlRecording *self, int buffer, TlRange range, bool is_flood)
{
    const TlStep *before = NULL;
    guint after = 0;
    unsigned n_lost = 0;
    for (; after < self->records->len; after++) {
        if (get_buffer(self, after) != buffer)
            continue;
        if (get_time(self, after) >= range.end_ns)
            break;
        if (get_time(self, after) < range.start_ns)
            before = tl_recording_get(self, after)->step;
        else
            n_lost += 1 + tl_recording_get(self, after)->n_lost_before;
    }
    if (before == NULL || after == self->records->len || n_lost == 0 ||
        tl_recording_get(self, after)->step->boot_ns != before->boot_ns)
        return;
    tl_recording_get(self, after)->n_lost_before += n_lost + (is_flood ? FLOOD : 0);
    g_array_append_vals(self->gaps, &(TlRange){ before->time_ns, get_time(self, after) }, 1);
    remove_records(self, buffer, range);
}

static void drop_bursts(TlRecording *self, GRand *random)
{
    for (int left = tl_roll(random, 1, MOST_BURSTS); left > 0; left--) {
        static const int64_t lengths_ns[] = { 40 * US, MS, 8 * MS, 30 * MS };
        int64_t most_ns = lengths_ns[tl_roll(random, 0, G_N_ELEMENTS(lengths_ns) - 1)];
        int64_t length_ns = tl_roll_time(random, most_ns / 8, most_ns);
        TlRange range = { get_time(self, tl_roll(random, 0, self->records->len - 1)) };
        if (self->spoilers & SPOIL_SYSTICK && left == 1) {
            range.start_ns = get_time(self, 0) + tl_roll_time(random, MS, 50 * MS);
            length_ns += SYSTICK_CYCLE_NS;
        }
        range.end_ns = range.start_ns + length_ns;
        int only = tl_roll(random, NOBODY, self->writer->has_buffer_per_cpu ? self->world.n_cpus - 1 : 0);
        bool is_flood = length_ns >= SHORTEST_FLOOD_NS && tl_chance(random, 30);
        for (int buffer = 0; buffer < self->world.n_cpus; buffer++)
            if (only == NOBODY || only == buffer)
                drop_burst(self, buffer, range, is_flood);
    }
    for (guint i = 0; i < self->records->len; i++)
        self->n_lost += tl_recording_get(self, i)->n_lost_before;
}

static void note_reset(TlRecording *self)
{
    for (guint i = 1; i < self->records->len; i++)
        if (tl_recording_get(self, i)->step->boot_ns != tl_recording_get(self, i - 1)->step->boot_ns)
            g_array_append_vals(self->gaps, &(TlRange){ get_time(self, i - 1), get_time(self, i) }, 1);
}

void tl_recording_init(TlRecording *self, const TlWriter *writer, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    *self = (TlRecording){
        .writer = writer,
        .spoilers = pick_spoilers(writer->spoilers, random) | writer->always_spoiled,
        .records = g_array_new(FALSE, FALSE, sizeof(TlRecord)),
        .gaps = g_array_new(FALSE, FALSE, sizeof(TlRange)),
    };
    plan_world(self, random);
    tl_world_run(&self->world, random);
    writer->describe(self);

    if (self->spoilers & SPOIL_LATE)
        remove_records(self, NOBODY, (TlRange){ 0, find_join(&self->world) });
    if (self->spoilers & SPOIL_RING)
        wrap_rings(self, random);
    if (self->spoilers & SPOIL_EARLY)
        remove_records(self, NOBODY, (TlRange){ self->world.length_ns - tl_roll_time(random, MS, 45 * MS), NEVER });
    /* After an early deadlock nothing may be left, and then there is no recording to judge. */
    if (self->records->len == 0)
        return;
    if (self->spoilers & SPOIL_DROPS)
        drop_bursts(self, random);
    if (self->spoilers & SPOIL_RING && writer->has_buffer_per_cpu && self->world.n_cpus > 1)
        note_uneven_rings(self);
    note_reset(self);
    self->range = (TlRange){ get_time(self, 0), get_time(self, self->records->len - 1) };
}

void tl_recording_clear(TlRecording *self)
{
    tl_world_clear(&self->world);
    g_array_unref(self->records);
    g_array_unref(self->gaps);
}

bool tl_recording_covers(const TlRecording *self, TlRange range)
{
    for (guint i = 0; i < self->gaps->len; i++) {
        const TlRange *gap = &g_array_index(self->gaps, TlRange, i);
        if (gap->start_ns < range.end_ns && range.start_ns < gap->end_ns)
            return false;
    }
    return self->range.start_ns <= range.start_ns && range.end_ns <= self->range.end_ns;
}

bool tl_recording_has_step(const TlRecording *self, TlStepKind kind)
{
    for (guint i = 0; i < self->records->len; i++)
        if (tl_recording_get(self, i)->step->kind == kind)
            return true;
    return false;
}

char *tl_save_file(const char *folder, const char *name, const void *data, size_t size)
{
    char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}
