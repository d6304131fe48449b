#include "tl-psf-sequencer.h"

#include <glib/gi18n.h>
#include <math.h>

#define LEAST_EVENT_NS 1000.0 /* no recorder keeps up a faster pace */

enum {
    BURST_FACTOR = 16,   /* how much faster than usual events may come while they are being dropped */
    LEAST_HISTORY = 256, /* events, before a core has a usual pace */
    SILENCE_FACTOR = 16, /* how much longer than any before it a silence must be to pass for a loss */
    MOST_HIDDEN_TURNS = 4,
    LEAST_ENDING_HISTORY = 32,
    ENDING_FACTOR = 4, /* how much longer than any before it a silence at the end must be, where cores send apart */
};

typedef struct {
    bool has_counter;
    uint16_t counter;
    bool is_paused;        /* by a restart or by damage before one, until its next event */
    int64_t last_ns;       /* of its latest event, or of the pause */
    uint64_t resumed_task; /* from a seam, until its first event */
    int64_t first_ns, longest_step_ns;
    uint64_t n_counted;   /* events since `first_ns`, with the lost ones */
    int64_t sorted_ticks; /* of its latest record that has reached the sorter */
} Core;

struct TlPsfSequencer {
    TlDecoding *decoding;
    const TlPsfHeader *header;
    TlPsfInterpreter *interpreter;
    uint64_t frequency_hz;
    int64_t tick_ns;
    uint64_t most_whole_ticks; /* 0 unless a tick is whole nanoseconds, which spares each event a division */
    TlPsfTimekeeper *timekeeper;
    TlPsfCutter *cutter;

    /* For several cores. The sorter is given ticks, since two of them can fall in one nanosecond. */
    TlSorter *sorter;
    TlSorterBounds order;
    unsigned ending_cores, cut_cores; /* while it is flushed: see end_cores() */
    int64_t newest_ticks;
    uint64_t reported_disorder;

    bool has_events;
    int64_t shift_ticks; /* one cycle, if the first event would otherwise be before 0 */
    int64_t last_ns;
    int64_t seam_ticks[TL_PSF_MAX_CORES]; /* of each core's last event before the seam at which reading began */
    Core cores[TL_PSF_MAX_CORES];
};

static void add_loss(TlPsfSequencer *self, unsigned core, int64_t end_ns, unsigned n_events)
{
    TlBuilder *builder = self->decoding->builder;
    TlRange range = { self->cores[core].last_ns, end_ns };
    tl_builder_add_loss(builder, tl_builder_get_cpu(builder, core), range, n_events);
    self->cores[core].is_paused = false;
}

static unsigned count_lost(const TlPsfSequencer *self, const Core *core, const TlPsfRecord *record)
{
    return (record->counter - core->counter - 1U) & tl_psf_get_counter_mask(self->header);
}

/* How many events the core would have had from its latest to @time_ns, at its usual pace. */
static double expect_events(const Core *core, int64_t time_ns)
{
    return (double)core->n_counted * (double)(time_ns - core->last_ns) / (double)MAX(core->last_ns - core->first_ns, 1);
}

/* Whether the event counter may have wrapped unseen. With several cores it has only 12 bits, which a burst of lost
 * events can use up at the usual pace; with one core, only the recorder's top speed rules a wrap out. */
static bool may_hide_wrap(const TlPsfSequencer *self, const Core *core, int64_t time_ns, unsigned n_lost)
{
    double n_needed = n_lost + tl_psf_get_counter_mask(self->header) + 1.0;
    return (double)(time_ns - core->last_ns) >= n_needed * LEAST_EVENT_NS &&
           (self->header->n_cores > 1 || BURST_FACTOR * expect_events(core, time_ns) >= n_needed);
}

/* If the number of lost events is a multiple of the counter's range, the counter stays in sequence. Such a loss
 * shows as a silence that is unlike any before it, and about as long as those events would take. */
static bool is_whole_wraps(const TlPsfSequencer *self, const Core *core, int64_t time_ns)
{
    if (core->n_counted < LEAST_HISTORY || (time_ns - core->last_ns) / SILENCE_FACTOR < core->longest_step_ns ||
        tl_psf_timekeeper_is_tickless(self->timekeeper))
        return false;
    double n_wraps = expect_events(core, time_ns) / (tl_psf_get_counter_mask(self->header) + 1);
    double leeway = 0.02 + 8 * n_wraps / (double)core->n_counted; /* a short history gives a rough pace */
    return n_wraps > 0.5 && n_wraps < MOST_HIDDEN_TURNS + 0.5 && fabs(n_wraps - round(n_wraps)) < leeway;
}

G_GNUC_NO_INLINE static void note_longest_step(TlPsfSequencer *self, const TlPsfRecord *record, int64_t time_ns)
{
    Core *core = &self->cores[record->core];
    if (!is_whole_wraps(self, core, time_ns)) {
        core->longest_step_ns = time_ns - core->last_ns;
        return;
    }
    tl_builder_warn(self->decoding->builder, TL_AT_BYTE(record->offset),
                    _("A steady flow of events pauses for as long as whole turns of the event counter take, so that "
                      "many may have been dropped. The pause is marked as a gap."));
    tl_psf_interpreter_break(self->interpreter, record->core, self->last_ns);
    add_loss(self, record->core, time_ns, 0);
}

G_GNUC_NO_INLINE static void mark_gap(TlPsfSequencer *self, const TlPsfRecord *record, int64_t time_ns, unsigned n_lost)
{
    if (n_lost > 0 && !record->follows_damage)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(record->offset),
                        _("The target dropped events because they could not be sent in time. Give the recorder a "
                          "larger buffer or a faster connection, or record fewer kinds of event."));
    Core *core = &self->cores[record->core];
    if (n_lost > 0 && may_hide_wrap(self, core, time_ns, n_lost))
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
                         _("More events may have been lost than are counted: a gap is long enough for the event "
                           "counter to have wrapped."));
    if (n_lost > 0 || record->follows_damage)
        tl_psf_interpreter_break(self->interpreter, record->core, self->last_ns);
    if (n_lost > 0 || record->follows_damage || core->is_paused)
        add_loss(self, record->core, time_ns, n_lost);
}

G_GNUC_NO_INLINE static void begin(TlPsfSequencer *self, int64_t ticks)
{
    self->has_events = true;
    self->tick_ns = tl_time_from_ticks(1, self->frequency_hz);
    self->most_whole_ticks = self->tick_ns * self->frequency_hz == 1000000000 ? TL_TIME_MAX / self->tick_ns : 0;
    self->shift_ticks = ticks < 0 ? tl_psf_timekeeper_get_clock(self->timekeeper)->cycle : 0;
    self->last_ns = tl_time_from_ticks(ticks + self->shift_ticks, self->frequency_hz);
    for (size_t core = 0; core < self->header->n_cores; core++) {
        self->cores[core].last_ns = self->last_ns;
        self->cores[core].is_paused |=
            self->seam_ticks[core] > MAX(ticks, 0); /* the file before has some of its events */
    }
}

/* The start event names a task for every core, also for one that has no records here. The sorter has waited for each
 * core before it lets the first record go, and the input is read again if one turns up after all. */
static void drop_unread_cores(TlPsfSequencer *self)
{
    const TlPsfHeader *header = self->header;
    unsigned seen_cores = tl_psf_timekeeper_get_clock(self->timekeeper)->seen_cores;
    for (unsigned core = 0; header->has_stream_per_core && !header->is_dump && core < header->n_cores; core++) {
        if (seen_cores >> core & 1)
            continue;
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The recorder wrote a file for each core, and the events of a core are missing. Keep all "
                           "the files in one folder, under the names that the recorder gave them."));
        tl_psf_interpreter_break(self->interpreter, core, self->last_ns);
    }
}

static inline int64_t get_time(TlPsfSequencer *self, int64_t ticks, const TlPsfRecord *record)
{
    if (G_UNLIKELY(!self->has_events))
        begin(self, ticks);
    uint64_t shifted = MAX(ticks + self->shift_ticks, 0);
    int64_t time_ns = shifted < self->most_whole_ticks ? (int64_t)shifted * self->tick_ns
                                                       : tl_time_from_ticks(shifted, self->frequency_hz);
    if (G_LIKELY(time_ns >= self->last_ns))
        return time_ns;
    tl_builder_warn(self->decoding->builder, TL_AT_BYTE(record->offset),
                    _("An event after a restart is timed before the restart, and is shown at the restart instead."));
    return self->last_ns;
}

/* The first record of each core comes this way too. */
G_GNUC_NO_INLINE static void deliver_after_gap(TlPsfSequencer *self, const TlPsfRecord *record, int64_t time_ns)
{
    Core *core = &self->cores[record->core];
    unsigned n_lost = core->has_counter ? count_lost(self, core, record) : 0;
    tl_psf_seam_resume_task(self->interpreter, record->core, core->resumed_task, time_ns);
    bool is_first = core->n_counted == 0;
    /* What a ring has overwritten is missing only where another core's ring reaches further back. */
    if (!(is_first && self->header->is_dump && time_ns == core->last_ns))
        mark_gap(self, record, time_ns, n_lost);
    core->n_counted += 1 + (is_first ? 0 : n_lost);
    core->first_ns = is_first ? time_ns : core->first_ns;
    core->resumed_task = 0;
    core->has_counter = true;
    core->counter = record->counter;
    core->last_ns = self->last_ns = time_ns;
    tl_psf_interpreter_apply(self->interpreter, record, time_ns);
    if (is_first)
        drop_unread_cores(self);
}

/* All that an event goes through is one function where the compiler can see across files. */
__attribute__((flatten)) static void deliver(int64_t ticks, const void *held, void *data)
{
    TlPsfSequencer *self = data;
    const TlPsfRecord *record = held;
    Core *core = &self->cores[record->core];
    int64_t time_ns = get_time(self, ticks, record);
    if (G_UNLIKELY(record->follows_gap)) {
        deliver_after_gap(self, record, time_ns);
        return;
    }
    if (G_UNLIKELY(time_ns - core->last_ns > core->longest_step_ns))
        note_longest_step(self, record, time_ns);
    core->n_counted++;
    core->counter = record->counter;
    core->last_ns = self->last_ns = time_ns;
    tl_psf_interpreter_apply(self->interpreter, record, time_ns);
}

/* Where the cores send their events apart, those of one may end before another's. If its last ones are missing, nothing
 * is known of a core from there on. That is so if the input was cut, and is assumed after an unusual silence. */
G_GNUC_NO_INLINE static void end_cores(TlPsfSequencer *self, int64_t ticks)
{
    int64_t reach_ticks = self->header->has_stream_per_core
                              ? TL_TIME_MAX
                              : 2 * (int64_t)MIN(self->order.disorder_ns, (uint64_t)TL_TIME_MAX / 2);
    for (unsigned i = 0; i < self->header->n_cores; i++) {
        Core *core = &self->cores[i];
        if (!(self->ending_cores >> i & 1) || ticks <= MAX(core->sorted_ticks, self->newest_ticks - reach_ticks))
            continue;
        self->ending_cores &= ~(1U << i);
        int64_t silence_ns = tl_time_from_ticks(MAX(self->newest_ticks - core->sorted_ticks, 0), self->frequency_hz);
        bool is_unusual = core->n_counted >= LEAST_ENDING_HISTORY && silence_ns / ENDING_FACTOR > core->longest_step_ns;
        if (core->n_counted == 0 || !(self->cut_cores >> i & 1 || is_unusual))
            continue;
        tl_builder_warn(self->decoding->builder, TL_NOWHERE,
                        _("The events of one core end before those of another, and its last ones seem to be missing. "
                          "That time is marked as a gap."));
        tl_psf_interpreter_break(self->interpreter, i, self->last_ns);
        core->is_paused = true;
        core->last_ns = self->last_ns;
    }
}

static void deliver_sorted(int64_t ticks, const void *held, void *data)
{
    TlPsfSequencer *self = data;
    if (G_UNLIKELY(self->ending_cores != 0))
        end_cores(self, ticks);
    deliver(ticks, held, self);
}

static inline void report_lateness(TlPsfSequencer *self)
{
    if (G_UNLIKELY(self->order.disorder_ns > self->reported_disorder)) {
        self->reported_disorder = self->order.disorder_ns;
        self->decoding->order.disorder_ns = tl_time_from_ticks(self->order.disorder_ns, self->frequency_hz);
    }
    if (G_UNLIKELY(self->order.lateness_ns > 0))
        self->decoding->order.lateness_ns = 1 + tl_time_from_ticks(self->order.lateness_ns, self->frequency_hz);
}

static void sort(int64_t ticks, const void *timed, void *data)
{
    TlPsfSequencer *self = data;
    const TlPsfRecord *record = timed;
    self->cores[record->core].sorted_ticks = ticks;
    tl_sorter_push(self->sorter, record->core, ticks, record, tl_psf_record_get_used_size(record, self->header));
    report_lateness(self);
}

static void show_cutter_first(int64_t ticks, const void *timed, void *data)
{
    TlPsfSequencer *self = data;
    tl_psf_cutter_take(self->cutter, ticks, timed);
    (self->sorter != NULL ? sort : deliver)(ticks, timed, self);
}

TlPsfSequencer *tl_psf_sequencer_new(TlDecoding *decoding, const TlPsfHeader *header, uint64_t chosen_hz,
                                     TlPsfInterpreter *interpreter, TlPsfCutter *cutter)
{
    uint64_t frequency_hz = chosen_hz != 0 ? chosen_hz : header->frequency_hz;
    TlPsfSequencer *self = g_new(TlPsfSequencer, 1);
    *self = (TlPsfSequencer){ decoding, header, interpreter, frequency_hz, .cutter = cutter, .order = decoding->order };
    double slack_ticks = (double)self->order.slack_ns / 1e9 * (double)frequency_hz;
    if (self->order.slack_ns != INT64_MAX)
        self->order.slack_ns = slack_ticks < (double)TL_TIME_MAX ? (int64_t)slack_ticks : INT64_MAX;
    if (header->n_cores > 1)
        self->sorter = tl_sorter_new(&self->order, header->n_cores, deliver_sorted, self);
    TlPsfTimedFunc func = cutter != NULL ? show_cutter_first : self->sorter != NULL ? sort : deliver;
    self->timekeeper = tl_psf_timekeeper_new(decoding->builder, header, chosen_hz, func, self);
    tl_psf_timekeeper_start(self->timekeeper, !header->is_dump);
    return self;
}

/* Nothing is known of any core until its next record. */
static void pause_cores(TlPsfSequencer *self)
{
    for (unsigned i = 0; i < self->header->n_cores; i++) {
        Core *core = &self->cores[i];
        *core = (Core){ .is_paused = true, .last_ns = core->is_paused ? core->last_ns : self->last_ns };
        tl_psf_interpreter_break(self->interpreter, i, self->last_ns);
    }
}

void tl_psf_sequencer_resume(TlPsfSequencer *self, const TlPsfSeam *seam, uint64_t offset)
{
    tl_psf_seam_set_clock(seam, self->timekeeper);
    if (self->has_events) {
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(offset), tl_decoding_get_missing_files_text());
        self->shift_ticks = 0; /* a seam's clock includes it */
        pause_cores(self);
    }
    for (unsigned i = 0; i < self->header->n_cores; i++) {
        self->cores[i].has_counter = seam->clock.seen_cores >> i & 1;
        self->seam_ticks[i] = self->cores[i].has_counter ? seam->clock.cores[i].ticks : 0;
        self->cores[i].counter = seam->counters[i];
        self->cores[i].resumed_task = seam->tasks[i];
    }
}

void tl_psf_sequencer_free(TlPsfSequencer *self)
{
    g_clear_pointer(&self->sorter, tl_sorter_free);
    tl_psf_timekeeper_free(self->timekeeper);
    g_free(self);
}

TlPsfTimekeeper *tl_psf_sequencer_get_timekeeper(TlPsfSequencer *self)
{
    return self->timekeeper;
}

void tl_psf_sequencer_flush(TlPsfSequencer *self, unsigned damaged_cores, unsigned cut_cores)
{
    tl_psf_timekeeper_flush(self->timekeeper);
    self->newest_ticks = 0;
    for (unsigned core = 0; core < self->header->n_cores; core++)
        self->newest_ticks = MAX(self->newest_ticks, self->cores[core].sorted_ticks);
    self->cut_cores = cut_cores;
    self->ending_cores = self->header->is_dump || self->order.disorder_ns == 0 ? 0 : TL_PSF_ALL_CORES;
    if (self->sorter != NULL)
        tl_sorter_flush(self->sorter);
    self->ending_cores = 0;
    report_lateness(self);
    for (unsigned core = 0; self->has_events && core < self->header->n_cores; core++)
        self->cores[core].is_paused |= damaged_cores >> core & 1;
}

void tl_psf_sequencer_hold(TlPsfSequencer *self)
{
    self->order.slack_ns = INT64_MAX;
    self->order.max_held = SIZE_MAX;
}

void tl_psf_sequencer_restart(TlPsfSequencer *self, uint64_t offset)
{
    tl_psf_timekeeper_start(self->timekeeper, true);
    if (!self->has_events)
        return;
    tl_builder_warn(self->decoding->builder, TL_AT_BYTE(offset),
                    _("The recording was started again, and the time between is not recorded. If the target was "
                      "reset, do not measure across that gap: its length is not real."));
    pause_cores(self);
}

void tl_psf_sequencer_finish(TlPsfSequencer *self)
{
    tl_psf_sequencer_flush(self, 0, 0);
    tl_psf_timekeeper_finish(self->timekeeper);
    for (unsigned core = 0; core < self->header->n_cores; core++)
        if (self->cores[core].is_paused)
            add_loss(self, core, self->last_ns, 0);
    tl_psf_interpreter_finish(self->interpreter, self->last_ns);
}
