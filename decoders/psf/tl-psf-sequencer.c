#include "tl-psf-sequencer.h"

#include "tl-psf-clock.h"

#include <glib/gi18n.h>

typedef struct {
    bool has_counter;
    uint16_t counter;
    bool is_paused;        /* by a restart or by damage before one, until its next event */
    int64_t last_ns;       /* of its latest event, or of the pause */
    uint64_t resumed_task; /* from a seam, until its first event */
} Core;

struct TlPsfSequencer {
    TlDecoding *decoding;
    const TlPsfHeader *header;
    TlPsfInterpreter *interpreter;
    uint64_t frequency_hz;
    int64_t tick_ns;
    uint64_t most_whole_ticks; /* 0 unless a tick is whole nanoseconds, which spares each event a division */
    TlPsfClock clock;

    /* For several cores. The sorter is given ticks, since two of them can fall in one nanosecond. */
    TlSorter *sorter;
    TlSorterBounds order;

    bool has_events;
    int64_t shift_ticks; /* one cycle, if the first event would otherwise be before 0 */
    int64_t last_ns;
    Core cores[TL_PSF_MAX_CORES];
};

static void add_loss(TlPsfSequencer *self, unsigned core, int64_t end_ns, unsigned n_events)
{
    TlBuilder *builder = self->decoding->builder;
    TlRange range = { self->cores[core].last_ns, end_ns };
    tl_builder_add_loss(builder, tl_builder_get_cpu(builder, core), range, n_events);
    self->cores[core].is_paused = false;
}

G_GNUC_NO_INLINE static void mark_gap(TlPsfSequencer *self, const TlPsfRecord *record, int64_t time_ns, unsigned n_lost)
{
    if (n_lost > 0 && !record->follows_damage)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(record->offset),
                        _("The target dropped events because they could not be sent in time. Give the recorder a "
                          "larger buffer or a faster link, or record fewer kinds of event."));
    if (n_lost > 0 || record->follows_damage)
        tl_psf_interpreter_break(self->interpreter, record->core, self->last_ns);
    add_loss(self, record->core, time_ns, n_lost);
}

G_GNUC_NO_INLINE static void begin(TlPsfSequencer *self, int64_t ticks)
{
    self->has_events = true;
    self->tick_ns = tl_time_from_ticks(1, self->frequency_hz);
    self->most_whole_ticks = self->tick_ns * self->frequency_hz == 1000000000 ? TL_TIME_MAX / self->tick_ns : 0;
    self->shift_ticks = ticks < 0 ? self->clock.cycle : 0;
    self->last_ns = tl_time_from_ticks(ticks + self->shift_ticks, self->frequency_hz);
    for (size_t core = 0; core < self->header->n_cores; core++)
        self->cores[core].last_ns = self->last_ns;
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

/* All that an event goes through is one function where the compiler can see across files. */
__attribute__((flatten)) static void deliver(int64_t ticks, const void *held, void *data)
{
    TlPsfSequencer *self = data;
    const TlPsfRecord *record = held;
    Core *core = &self->cores[record->core];
    int64_t time_ns = get_time(self, ticks, record);
    unsigned n_lost =
        core->has_counter ? (record->counter - core->counter - 1U) & tl_psf_get_counter_mask(self->header) : 0;
    if (G_UNLIKELY(core->resumed_task != 0)) {
        tl_psf_seam_resume_task(self->interpreter, record->core, core->resumed_task, time_ns);
        core->resumed_task = 0;
    }
    if (G_UNLIKELY(n_lost > 0 || record->follows_damage || core->is_paused))
        mark_gap(self, record, time_ns, n_lost);
    core->has_counter = true;
    core->counter = record->counter;
    core->last_ns = self->last_ns = time_ns;
    tl_psf_interpreter_apply(self->interpreter, record, time_ns);
}

static void start_clock(TlPsfSequencer *self)
{
    /* The firmware worked out the length of an OS tick from the frequency that it knew. */
    uint64_t declared_hz = self->header->frequency_hz;
    tl_psf_clock_start(&self->clock, self->header, declared_hz != 0 ? declared_hz : self->frequency_hz);
}

TlPsfSequencer *tl_psf_sequencer_new(TlDecoding *decoding, const TlPsfHeader *header, uint64_t frequency_hz,
                                     TlPsfInterpreter *interpreter)
{
    TlPsfSequencer *self = g_new(TlPsfSequencer, 1);
    *self = (TlPsfSequencer){ decoding, header, interpreter, frequency_hz, .order = decoding->order };
    double slack_ticks = (double)self->order.slack_ns / 1e9 * (double)frequency_hz;
    if (self->order.slack_ns != INT64_MAX)
        self->order.slack_ns = slack_ticks < (double)TL_TIME_MAX ? (int64_t)slack_ticks : INT64_MAX;
    if (header->n_cores > 1)
        self->sorter = tl_sorter_new(&self->order, header->n_cores, deliver, self);
    start_clock(self);
    return self;
}

void tl_psf_sequencer_resume(TlPsfSequencer *self, const TlPsfSeam *seam)
{
    tl_psf_seam_set_clock(seam, &self->clock);
    for (unsigned i = 0; i < self->header->n_cores; i++)
        self->cores[i] = (Core){ seam->clock.seen_cores >> i & 1, seam->counters[i], .resumed_task = seam->tasks[i] };
}

void tl_psf_sequencer_free(TlPsfSequencer *self)
{
    g_clear_pointer(&self->sorter, tl_sorter_free);
    g_free(self);
}

static inline void report_lateness(TlPsfSequencer *self)
{
    if (G_UNLIKELY(self->order.lateness_ns > 0))
        self->decoding->order.lateness_ns = 1 + tl_time_from_ticks(self->order.lateness_ns, self->frequency_hz);
}

void tl_psf_sequencer_push(const TlPsfRecord *record, void *sequencer)
{
    TlPsfSequencer *self = sequencer;
    int64_t ticks = tl_psf_clock_unfold(&self->clock, record->core, record->timestamp);
    if (self->sorter == NULL) {
        deliver(ticks, record, self);
        return;
    }
    tl_sorter_push(self->sorter, record->core, ticks, record, tl_psf_record_get_used_size(record, self->header));
    report_lateness(self);
}

void tl_psf_sequencer_flush(TlPsfSequencer *self, unsigned damaged_cores)
{
    if (self->sorter != NULL)
        tl_sorter_flush(self->sorter);
    report_lateness(self);
    for (unsigned core = 0; self->has_events && core < self->header->n_cores; core++)
        self->cores[core].is_paused |= damaged_cores >> core & 1;
}

void tl_psf_sequencer_restart(TlPsfSequencer *self, uint64_t offset)
{
    start_clock(self);
    if (!self->has_events)
        return;
    tl_builder_warn(self->decoding->builder, TL_AT_BYTE(offset),
                    _("The recording was started again, and the time between is not recorded. If the target was "
                      "reset, do not measure across that gap: its length is not real."));
    for (unsigned i = 0; i < self->header->n_cores; i++) {
        Core *core = &self->cores[i];
        *core = (Core){ .is_paused = true, .last_ns = core->is_paused ? core->last_ns : self->last_ns };
        tl_psf_interpreter_break(self->interpreter, i, self->last_ns);
    }
}

void tl_psf_sequencer_finish(TlPsfSequencer *self)
{
    tl_psf_sequencer_flush(self, 0);
    for (unsigned core = 0; core < self->header->n_cores; core++)
        if (self->cores[core].is_paused)
            add_loss(self, core, self->last_ns, 0);
    tl_psf_interpreter_finish(self->interpreter, self->last_ns);
}
